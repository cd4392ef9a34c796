import http.client
from collections import Counter
from contextlib import closing, suppress
from threading import Thread
from urllib.parse import urlsplit

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_sockets

from myapp.projects.models import Project
from myapp.serving.gateway.lanes import Lane
from myapp.serving.gateway.routes import Route
from myapp.serving.gateway.shadowing import MOST_COPIES
from myapp.serving.models import Revision, Service
from tests.harness import PATIENCE, eventually


def revisions_answering(served, count, **options):
    answers = [served.ask(**options) for _ in range(count)]
    assert {answer.status_code for answer in answers} == {200}
    return Counter(int(answer.headers["x-cubeyard-revision"]) for answer in answers)


@pytest.mark.parametrize("percents", [[20], [0.1], [100], [0], [33.3, 5, 50], [25, 25, 25, 25]])
def test_each_canary_has_its_share_at_every_moment_however_often_the_table_is_read(percents):
    service = Service(id=1, project=Project(), limits={})
    spec = {"server": "plain"}
    revisions = [
        Revision(id=number, number=number, role="canary", spec=spec, rollout={"percent": percent})
        for number, percent in enumerate(percents)
    ]
    route, lanes, chosen = Route(service), [Lane(revision, None) for revision in revisions], Counter()
    for sent in range(1, 5001):
        if sent % 3 == 1:
            route.update(service, lanes, None)
        chosen[route.canary_for([])] += 1
        assert all(abs(chosen[lane] - sent * lane.percent / 100) <= 1 for lane in lanes)


def test_a_canary_gets_its_share_and_whatever_carries_its_header(stage, serve):
    served = serve()
    served.replica()
    canary = served.revision("canary", percent=20, header={"name": "X-Group", "value": "beta"})
    served.replica(canary)
    assert revisions_answering(served, 50, headers={"X-Group": "other"}) == {1: 40, 2: 10}
    assert revisions_answering(served, 5, headers={"x-group": "beta"}) == {2: 5}
    assert stage.load_after(canary, 15).requests == 15


def test_a_canary_that_has_no_replica_or_crashes_loses_nothing_and_is_blamed(stage, serve):
    served = serve()
    served.replica()
    canary = served.revision("canary", percent=50)
    assert revisions_answering(served, 4) == {1: 4}
    eventually(lambda: stage.reread(canary).demanded_at, "a replica to be asked for")
    served.replica(canary).action = "poison"
    assert revisions_answering(served, 10) == {1: 10}
    assert stage.load_after(canary, 1).error_percent == 100
    assert stage.load_after(served.stable, 14).errors == 0


def test_the_least_busy_replica_of_the_stable_and_the_next_revision_is_chosen(serve, callers):
    served = serve()
    old, new = served.replica(), served.replica(served.revision("next"))
    assert revisions_answering(served, 6) == {1: 3, 2: 3}
    slow = callers.submit(served.ask, "hold")
    eventually(lambda: len(old.requests + new.requests) == 7, "the slow request")
    assert revisions_answering(served, 6) == {2 if len(old.requests) == 4 else 1: 6}
    old.gate.set(), new.gate.set()
    assert slow.result().status_code == 200


def test_connections_to_a_replica_are_used_again(serve):
    served = serve()
    served.replica()
    assert len({served.ask(content="x").json()["peer"] for _ in range(5)}) == 1


@pytest.mark.parametrize("action", ["500", "poison", "hold"])
def test_a_shadow_gets_copies_and_nothing_of_it_reaches_the_caller(stage, serve, action):
    served = serve(timeout_seconds=PATIENCE)
    served.replica()
    revision = served.revision("shadow", percent=50)
    shadow = served.replica(revision)
    shadow.action = action
    assert revisions_answering(served, 4, content=b"row") == {1: 4}
    copy = eventually(lambda: shadow.requests, "a copy")[0]
    assert (copy.body, copy.headers["x-cubeyard-shadow"]) == (b"row", "true")
    shadow.gate.set()
    load = stage.load_after(revision, 2)
    assert (load.requests, bool(load.errors)) == (2, action != "hold")


def test_a_slow_shadow_holds_only_so_many_copies(stage, serve):
    served = serve(timeout_seconds=PATIENCE)
    served.replica()
    revision = served.revision("shadow", percent=100)
    served.replica(revision).action = "hold"
    assert revisions_answering(served, MOST_COPIES + 3) == {1: MOST_COPIES + 3}
    assert stage.load_after(revision, 3).shed == 3


@pytest.mark.parametrize("through", [0, 1], ids=["gateway", "web"])
def test_events_are_passed_on_as_they_come(stage, serve, through):
    served = serve()
    replica = served.replica()
    with stage.client.stream("POST", f"{stage.urls[through]}{served.path}events", headers=served.headers()) as answer:
        lines = filter(None, answer.iter_lines())
        assert next(lines) == "data: first"
        replica.gate.set()
        assert list(lines) == ["data: last"]


def test_an_answer_that_breaks_off_does_not_pass_for_whole(stage, serve):
    served = serve(server="plain")
    served.replica()
    with pytest.raises(httpx.RemoteProtocolError):
        served.ask("raw", params={"say": "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart"})
    assert stage.load_after(served.stable, 1).errors == 1


def test_the_work_ends_when_the_caller_leaves(serve):
    served = serve(timeout_seconds=3600)
    replica = served.replica()
    with closing(http.client.HTTPConnection(urlsplit(served.url).netloc)) as connection:
        connection.request("POST", f"{served.path}until-left", b"x", served.headers())
        eventually(lambda: replica.requests, "the request")
    assert replica.departures.get(timeout=PATIENCE) == "/until-left"


def test_a_caller_who_stops_reading_loses_its_place_and_is_no_error_of_the_revision(stage, serve):
    served = serve(timeout_seconds=3600)
    replica = served.replica()
    with stage.client.stream("GET", f"{served.url}endless", headers=served.headers()) as answer:
        stage.change(served.row, limits={"timeout_seconds": 0.05})
        parts = answer.iter_raw()
        with suppress(httpx.RemoteProtocolError):
            while answer.num_bytes_downloaded < 2**26:  # past the wait that began under the old limit
                next(parts)
        assert replica.departures.get(timeout=PATIENCE) == "/endless"
    assert stage.load_after(served.stable, 1).errors == 0


def test_a_plain_service_may_speak_websocket(serve):
    def shout(socket):
        for message in socket:
            socket.send(f"{message.upper()} {socket.request.headers.get('Authorization')}")

    served = serve(server="plain")
    served.replica().die()
    url = served.url.replace("http", "ws", 1)
    with serve_sockets(shout, "127.0.0.1", 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        served.replica_at(server.socket.getsockname()[1])
        with connect(url, additional_headers=served.headers(), open_timeout=PATIENCE, proxy=None) as socket:
            socket.send("hello")
            assert socket.recv(PATIENCE) == "HELLO None"
    with pytest.raises(InvalidStatus, match="401"):
        connect(url, open_timeout=PATIENCE, proxy=None)
