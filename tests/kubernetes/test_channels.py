"""The WebSocket to a pod, over real TLS, on the event loop of a command and on that of `web`."""

import asyncio
import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvloop
from websockets.server import ServerProtocol

from myapp.compute.kubernetes.client import Endpoint
from myapp.compute.kubernetes.executing import Command, execute
from tests.clusters.kubeconfigs import self_signed
from tests.harness import PATIENCE

PIECES = 100  # more than a connection queues before it stops reading
EXITED = {"details": {"causes": [{"reason": "ExitCode", "message": "7"}]}}


def answer_and_hang_up(listener, tls, reader_is_behind):
    protocol = ServerProtocol(subprotocols=["v4.channel.k8s.io"])
    with tls.wrap_socket(listener.accept()[0], server_side=True) as connection:

        def send(*messages):
            for message in messages:
                protocol.send_binary(message)
            connection.sendall(b"".join(protocol.data_to_send()))

        while not (requests := protocol.events_received()):
            protocol.receive_data(connection.recv())
        protocol.send_response(protocol.accept(requests[0]))
        send(*[b"\x01early"] * PIECES)
        assert reader_is_behind.wait(PATIENCE)
        send(*[b"\x01late"] * PIECES, b"\x03" + json.dumps(EXITED).encode())


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def test_output_that_ends_while_its_reader_is_behind_arrives_whole(run, tmp_path):
    certificate, key = self_signed("cluster")
    (pem := tmp_path / "server.pem").write_bytes(certificate + key)
    theirs, reader_is_behind = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), threading.Event()
    theirs.load_cert_chain(pem)
    ours = ssl.create_default_context(cadata=certificate.decode())

    async def read(port, answered):
        endpoint = Endpoint(f"https://127.0.0.1:{port}", ours, lambda: None, server_name="cluster")
        async with execute(endpoint, Command("team", "pod", "main", ["flood"], tty=False, stdin="none")) as execution:
            output = execution.output()
            first = await anext(output)
            reader_is_behind.set()
            await asyncio.wrap_future(answered)
            for _ in range(10):  # the loop takes what the socket holds, and then its end
                await asyncio.sleep(0.001)
            return first[1] + b"".join([data async for _, data in output]), execution.exit_code

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        listener.settimeout(PATIENCE)
        answered = threads.submit(answer_and_hang_up, listener, theirs, reader_is_behind)
        assert run(read(listener.getsockname()[1], answered)) == (b"early" * PIECES + b"late" * PIECES, 7)
