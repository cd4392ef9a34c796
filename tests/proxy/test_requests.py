import asyncio
import hashlib
import http.client
import json
import socket
import time
from contextlib import closing

import httpx
import pytest

from myapp.proxy.forwarding import BadGatewayError, Upstream, forward_request
from tests.harness import PATIENCE, eventually
from tests.proxy.upstream import BLOCK


def exactly(site, owner, target, headers=None):
    """httpx would tidy the address."""
    with closing(http.client.HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE)) as connection:
        connection.request("GET", target, headers=owner.bearer | (headers or {}))
        return json.load(connection.getresponse())


@pytest.mark.parametrize("rest", ["", "a%2Fb/%e8%ae%ad%20%25;v=1//x/../y?q=%26+%2B&&flag&q=", "%00%ff/?a=?"])
def test_the_path_and_the_query_arrive_as_they_were_sent(site, owner, base, rest):
    assert exactly(site, owner, base + rest)["uri"] == base + rest
    assert exactly(site, owner, site.workload(owner, kind="rooted") + rest)["uri"] == f"/{rest}"


def test_the_base_path_gets_its_slash(owner, base):
    answer = owner.script.post(base.rstrip("/") + "?a=1")
    assert (answer.status_code, answer.headers["location"]) == (308, f"{base}?a=1")


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
@pytest.mark.parametrize("body", [b"", BLOCK], ids=["empty", "full"])
def test_every_method_carries_its_body(owner, base, method, body):
    told = owner.script.request(method, base, content=body).json()
    assert (told["method"], told["sha256"]) == (method, hashlib.sha256(body).hexdigest())


def test_answers_without_a_body_keep_their_headers(owner, base):
    head = owner.script.head(base)
    assert (head.status_code, head.content) == (200, b"")
    assert int(head.headers["content-length"]) > 0
    etag = owner.script.get(base).headers["etag"]
    assert owner.script.get(base, headers={"If-None-Match": etag}).status_code == 304


def test_an_upload_streams_and_may_exceed_the_limit_of_the_api(owner, base, upstream):
    def blocks():
        before = upstream.received
        yield BLOCK
        eventually(lambda: upstream.received > before, "the first block, before the others are sent")
        yield from [BLOCK] * 600

    assert owner.script.put(base, content=blocks()).json()["sha256"] == hashlib.sha256(BLOCK * 601).hexdigest()


def test_a_client_that_does_not_read_holds_the_upstream_back_and_leaving_ends_the_stream(owner, base, upstream):
    def has_stalled():
        before = upstream.sent
        time.sleep(0.3)
        assert upstream.sent < 2**27
        return upstream.sent == before

    upstream.sent = 0
    with owner.script.stream("GET", f"{base}flood") as answer:
        blocks = answer.iter_raw(len(BLOCK))
        assert next(blocks) == BLOCK
        eventually(has_stalled, "the upstream to wait")
        held_at = upstream.sent
        while upstream.sent == held_at:
            assert next(blocks) == BLOCK
    assert upstream.ends.get(timeout=PATIENCE) == "stream closed"


def test_headers_of_one_connection_go_no_further(site, owner, base, upstream):
    hops = {"Connection": "X-Hop, Authorization", "X-Hop": "1", "TE": "trailers", "Proxy-Authorization": "x"}
    assert exactly(site, owner, base, hops | {"X-Kept": "1"})["method"] == "GET"
    assert {"X-Kept"} == {"X-Kept", "X-Hop", "Te", "Proxy-Authorization"} & set(upstream.requests[-1].headers)
    said = (
        "HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 200 OK\r\nConnection: X-Hop\r\nX-Hop: 1\r\nKeep-Alive: 5\r\n\r\nto the end"
    )
    answer = owner.script.get(f"{base}raw", params={"say": said})
    assert answer.text == "to the end"
    assert not {"x-hop", "keep-alive"} & set(answer.headers)


def test_a_connection_is_used_again_until_the_upstream_closes_it(owner, base, upstream):
    ports = {owner.script.get(base).json()["port"] for _ in range(10)}
    assert len(ports) <= 2
    upstream.drop_connections()
    assert owner.script.post(base, content="x").json()["port"] not in ports


@pytest.mark.parametrize(("method", "tries"), [("GET", 2), ("POST", 1)])
def test_only_a_harmless_request_is_repeated_when_a_used_connection_dies(owner, base, upstream, method, tries):
    owner.script.get(base)
    answer = owner.script.request(method, f"{base}raw")
    assert (answer.status_code, answer.json()["error"]["code"]) == (502, "bad_gateway")
    assert answer.json()["error"]["message"] == "The test server closed the connection without an answer."
    assert sum(request.path.endswith("raw") for request in upstream.requests) == tries


@pytest.mark.parametrize("said", ["SSH-2.0\r\n\r\n", "HTTP/1.1 200 OK\r\nX-Cut"])
def test_what_is_not_http_is_a_bad_gateway(owner, base, said):
    answer = owner.script.get(f"{base}raw", params={"say": said})
    assert answer.status_code == 502
    assert "not whole and valid HTTP" in answer.text


@pytest.mark.parametrize("rest", ["Content-Length: 9\r\n\r\npart", "Transfer-Encoding: chunked\r\n\r\n4\r\npart\r\n"])
def test_an_answer_that_breaks_off_does_not_pass_for_whole(owner, base, rest):
    with pytest.raises(httpx.RemoteProtocolError):
        owner.script.get(f"{base}raw", params={"say": f"HTTP/1.1 200 OK\r\n{rest}"})


def test_a_server_that_is_gone_is_named_as_the_cause(site, owner):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        answer = owner.script.get(site.workload(owner, port=closed.getsockname()[1]))
    assert answer.status_code == 503
    assert "connection refused" in answer.json()["error"]["message"]


def test_forwarding_needs_only_a_socket_and_gives_up_on_a_silent_server():
    ours, theirs = socket.socketpair()
    ours.setblocking(False)

    async def dial():
        return ours

    async def wait(*_):
        await asyncio.Future()

    upstream, scope = Upstream("The model", dial, answer_seconds=0.05), {"method": "GET", "headers": []}
    with theirs:
        with pytest.raises(BadGatewayError, match=r"The model did not answer within 0.05 s") as raised:
            asyncio.run(forward_request(upstream, b"/v1", [(b"host", b"model")], scope, wait, wait))
        assert raised.value.status == 504
        assert theirs.makefile("rb").read() == b"GET /v1 HTTP/1.1\r\nhost: model\r\n\r\n"


def test_the_metrics_count_all_workloads_as_one_route(site, owner, base):
    owner.script.get(base)
    metrics = site.admin.script.get("/metrics").text
    assert 'route="/open/{workload}/{rest}"' in metrics
    assert base not in metrics
