import asyncio
import json
import os
import socket
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from myapp.web import websocket_protocol
from tests.harness import PATIENCE, eventually


def closing_of(connection):
    with pytest.raises(ConnectionClosed) as closed:
        connection.recv(PATIENCE)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def test_messages_keep_their_type_their_bytes_and_their_order(site, owner, base):
    messages = ["", b"", "训练 🙂", b"\x00\xff", b"abcde", os.urandom(9 * 2**20 + 3), *map(str, range(200))]
    with site.socket(f"{base}socket", owner.bearer, max_queue=None) as connection:
        for message in messages:
            connection.send(message)
        assert [connection.recv(PATIENCE) for _ in messages] == messages
        connection.send(["in ", "parts"])
        assert connection.recv(PATIENCE) == "in parts"


def test_the_upstream_may_send_more_at_once_than_a_client(site, owner, base):
    with site.socket(f"{base}socket", owner.bearer) as connection:
        connection.send("much")
        assert len(connection.recv(PATIENCE)) == 20 * 2**20
        connection.socket.sendall(b"\x82\xff" + (16 * 2**20 + 1).to_bytes(8))  # how a larger message begins
        assert closing_of(connection)[0] == 1009


@pytest.mark.parametrize(("offered", "chosen"), [(["first", "second"], "second"), (["first"], None), (None, None)])
def test_the_upstream_chooses_the_subprotocol(site, owner, base, upstream, offered, chosen):
    with site.socket(f"{base}a%2Fb;c/socket?x=%26", owner.bearer, subprotocols=offered) as connection:
        assert connection.subprotocol == chosen
    assert upstream.requests[-1].uri == f"{base}a%2Fb;c/socket?x=%26"
    assert upstream.requests[-1].headers["Host"] == f"127.0.0.1:{site.port}"


def test_the_upstreams_close_comes_after_its_last_message(site, owner, base):
    with site.socket(f"{base}socket", owner.bearer) as connection:
        connection.send("leave")
        assert connection.recv(PATIENCE) == "last words"
        assert closing_of(connection) == (4321, "re 好")


def test_the_clients_close_reaches_the_upstream(site, owner, base, upstream):
    with site.socket(f"{base}socket", owner.bearer) as connection:
        connection.close(4001, "done 好")
    eventually(lambda: (4001, "done 好") in upstream.ends.queue, "the close")


def test_a_break_on_either_side_is_no_clean_close_on_the_other(site, owner, base, upstream):
    with site.socket(f"{base}socket", owner.bearer) as connection:
        connection.socket.shutdown(socket.SHUT_RDWR)
        eventually(lambda: (None, None) in upstream.ends.queue, "the break")
    with site.socket(f"{base}socket", owner.bearer) as connection:
        connection.send("vanish")
        assert closing_of(connection)[0] == 1011


def test_a_refusal_by_the_upstream_is_told(site, owner, base):
    with pytest.raises(InvalidStatus) as refused:
        site.socket(f"{base}no-socket-here", owner.bearer)
    assert refused.value.response.status_code == 502
    assert "refused the WebSocket with the status 200" in json.loads(refused.value.response.body)["error"]["message"]


def test_a_quiet_socket_is_pinged(monkeypatch):
    monkeypatch.setattr(websocket_protocol, "KEEP_ALIVE_SECONDS", 0.01)
    ours, theirs = socket.socketpair()

    async def application(scope, receive, send):
        await send({"type": "websocket.accept"})
        while (await receive())["type"] != "websocket.disconnect":
            pass

    async def first_frame():
        transport, _ = await asyncio.get_running_loop().create_connection(asyncio.Protocol, sock=ours)
        scope = {"headers": [(b"sec-websocket-key", b"a2V5")]}
        protocol = websocket_protocol.CompleteWebSocket(transport, scope, application, None)
        serving = asyncio.create_task(protocol.run())
        reader, writer = await asyncio.open_connection(sock=theirs)
        with closing(transport), closing(writer):
            await reader.readuntil(b"\r\n\r\n")
            frame = await asyncio.wait_for(reader.readexactly(2), PATIENCE)
            protocol.feed_eof()
            await serving
        return frame

    assert asyncio.run(first_frame()) == Frame(Opcode.PING, b"").serialize(mask=False)
