"""What becomes of requests when replicas, the database or the gateway itself go away."""

import asyncio
import socket
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlsplit

import pytest
from sqlalchemy import func, select, text

from myapp.database import utc_now
from myapp.errors import UnavailableError
from myapp.projects.models import Project
from myapp.serving.gateway import lanes
from myapp.serving.gateway.delivering import Delivery
from myapp.serving.gateway.lanes import Backend, Lane
from myapp.serving.gateway.routes import Route
from myapp.serving.gateway.visits import Visit
from myapp.serving.models import Replica, Revision, Service
from myapp.serving.traffic.draining import is_drained
from myapp.serving.traffic.models import GatewayReport
from tests.harness import PATIENCE, eventually
from tests.serving.gateway.stage import Served, Stage


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def await_waiting(stage, served, count=1):
    eventually(lambda: stage.metric(stage.urls[0], served, "requests_waiting") == count, "requests to be held")


@pytest.mark.parametrize("action", ["poison", "only-head", "hang-up"])
def test_a_request_whose_replica_dies_is_answered_by_another(stage, serve, action):
    served = serve()
    dying, healthy = served.replica(), served.replica()
    dying.action = action
    assert [served.ask(content="x").json()["port"] for _ in range(4)] == [healthy.port] * 4
    assert dying.requests
    load = stage.load_after(served.stable, 4)
    assert (load.requests, load.errors) == (4, 0)


@pytest.mark.parametrize(("server", "statuses"), [("cubeyard", {200}), ("plain", {200, 503})])
def test_what_a_model_server_declines_goes_to_one_other(serve, server, statuses):
    served = serve(server=server)
    stopping = served.replica()
    stopping.action = "503"
    assert served.ask().status_code == 503
    others = [served.replica(), served.replica()]
    assert {served.ask().status_code for _ in range(6)} == statuses
    assert served.ask("503").status_code == 503
    tries = [request for each in (stopping, *others) for request in each.requests if request.path == "/503"]
    assert len(tries) == (1 if server == "plain" else 2)


@pytest.mark.parametrize("is_tunnelled", [False, True])
def test_a_request_waits_for_the_replacement_of_the_only_replica(stage, serve, callers, is_tunnelled):
    served = serve()
    only = served.replica()
    only.action, only.is_dead_end = "poison", is_tunnelled
    asked = callers.submit(served.ask)
    eventually(lambda: stage.reread(served.stable).demanded_at, "the request to be held")
    replacement = served.replica()
    assert asked.result().json()["port"] == replacement.port


def test_a_request_at_a_replica_that_vanished_goes_on_once_its_end_is_known(stage, serve, callers):
    served = serve(timeout_seconds=3600)
    silent = served.replica()
    silent.action = "until-left"
    asked = callers.submit(served.ask)
    eventually(lambda: silent.requests, "the request")
    replacement = served.replica()
    stage.change(silent.row, phase="Failed")
    assert asked.result().json()["port"] == replacement.port


def test_a_poisonous_request_kills_two_replicas_at_most(serve):
    served = serve()
    replicas = [served.replica() for _ in range(3)]
    answer = served.ask("poison")
    assert (answer.status_code, "may be the cause" in answer.json()["error"]) == (502, True)
    assert sum(len(replica.requests) for replica in replicas) == 2
    assert served.ask().status_code == 200


def test_a_connection_that_is_closed_as_it_is_used_again_costs_no_request(stage, serve):
    served = serve()
    served.replica()
    canary = served.replica(served.revision("canary", percent=100))
    served.ask()
    canary.next_actions.append("hang-up")
    assert served.ask().json()["port"] == canary.port


@pytest.mark.parametrize(
    ("method", "headers", "status", "sent"),
    [("POST", {}, 502, 1), ("POST", {"Idempotency-Key": "1"}, 200, 2), ("PUT", {}, 200, 2)],
)
def test_a_plain_service_gets_a_request_twice_only_if_that_is_safe(serve, method, headers, status, sent):
    served = serve(server="plain")
    replica = served.replica()
    replica.next_actions.append("hang-up")
    assert served.ask("", method, headers=headers, content="x").status_code == status
    assert [request.body for request in replica.requests] == [b"x"] * sent


def test_any_request_goes_on_from_a_replica_that_refuses_connections(serve):
    served = serve(server="plain")
    served.replica().die()
    healthy = served.replica()
    assert {served.ask(content="x").json()["port"] for _ in range(4)} == {healthy.port}


def test_a_request_gives_up_on_replicas_that_are_slow_to_refuse_once_it_has_tried_each(monkeypatch):
    monkeypatch.setattr(lanes, "_ASIDE_SECONDS", (0, 0))  # each is back by the time that the next has failed
    service, dialled = Service(id=1, name="cut-off", project=Project(), limits={"wait_seconds": 0}), []
    route, lane = Route(service), Lane(Revision(number=1, role="stable", spec={"server": "plain"}, rollout={}), None)

    async def dial(number):
        dialled.append(number)
        assert len(dialled) < 10
        raise OSError("no route to host")

    lane.backends = [Backend(lane, partial(dial, number)) for number in range(3)]
    lane.backends[2].in_flight = 1
    route.update(service, [lane], None)
    visit = Visit({"type": "http", "raw_path": b"/serve/p/s/", "query_string": b"", "headers": []}, None, None)
    with pytest.raises(UnavailableError, match="no route to host"):
        asyncio.run(Delivery(visit, route, None, None).run())
    assert dialled == [0, 1, 2, 0]


def test_requests_wait_for_a_first_replica_and_count_as_load(stage, serve, callers):
    served = serve(max_in_flight=3)
    asked = [callers.submit(served.ask) for _ in range(3)]
    await_waiting(stage, served, 3)
    assert served.ask().json()["code"] == "overloaded"
    eventually(lambda: stage.reread(served.stable).demanded_at and stage.load(served.stable).busy_seconds, "the demand")
    served.replica()
    assert [each.result().status_code for each in asked] == [200] * 3


def test_a_wait_that_runs_out_says_why_and_is_no_error_of_the_revision(stage, serve):
    served = serve(name="starved", wait_seconds=0.05)
    stage.add(Replica(revision_id=served.stable.id, name="a", life="a", phase="Pending", cause="It waits for a GPU."))
    answer = served.ask()
    assert answer.status_code == 503
    assert answer.json()["error"] == "No replica of the service 'starved' was ready within 0.05 s. It waits for a GPU."
    assert stage.load_after(served.stable, 1).errors == 0


def test_a_failed_first_rollout_refuses_held_and_new_requests_with_its_cause(stage, serve, callers):
    served = serve(wait_seconds=3600)
    held = callers.submit(served.ask)
    await_waiting(stage, served)
    stage.change(served.stable, phase="Failed", cause="model.onnx is cut short.")
    for answer in (held.result(), served.ask()):
        assert (answer.status_code, answer.json()["error"].endswith("model.onnx is cut short.")) == (503, True)


def test_a_draining_replica_gets_nothing_new_and_is_drained_after_its_last_answer(stage, serve, callers):
    def drained(replica):
        with stage.database.read() as session:
            return is_drained(session, session.get(Replica, replica.row.id), utc_now())

    served = serve()
    busy = served.replica()
    asked = callers.submit(served.ask, "hold")
    eventually(lambda: busy.requests, "the request")
    idle, staying = served.replica(), served.replica()
    for replica in (busy, idle):
        stage.change(replica.row, phase="Draining", draining_at=utc_now())
    assert {served.ask().json()["port"] for _ in range(3)} == {staying.port}
    eventually(lambda: drained(idle), "the idle one to be drained")
    with stage.database.read() as session:
        assert not all(busy.row.id in each for each in session.scalars(select(GatewayReport.drained)))
    busy.gate.set()
    assert asked.result().status_code == 200
    eventually(lambda: drained(busy), "the busy one to be drained")


def test_a_gateway_serves_without_its_database_and_finishes_its_requests_when_stopped(
    tmp_path, migrated_database, callers
):
    def rename(prefix, to):
        with stage.database.write() as session:
            for table in ("service_key", "traffic_sample"):
                session.execute(text(f"ALTER TABLE {prefix}{table} RENAME TO {to}{table}"))

    with ExitStack() as stack:
        stage = Stage(stack, tmp_path, migrated_database)
        gateway = stage.start_gateway(drain_seconds=120)
        served = Served(stage, stack)
        replica = served.replica()
        assert served.ask().status_code == 200
        rename("", "away_")
        assert served.ask(key="makes it read").status_code == 401
        assert served.ask().status_code == stage.client.get(f"{gateway.url}/readyz").status_code == 200
        eventually(lambda: stage.metric(gateway.url, served, "requests_total") == 2, "a second to be counted")
        assert stage.client.get(f"{gateway.url}/metrics").status_code == 401
        rename("away_", "")
        assert stage.load_after(served.stable, 2).requests == 2

        asked = callers.submit(served.ask, "hold", headers={"Connection": "close"})
        eventually(lambda: len(replica.requests) == 3, "the request")
        gateway.terminate()
        eventually(lambda: not is_listening(gateway.url), "it to take no more connections")
        replica.gate.set()
        assert asked.result().status_code == 200
        stage.client.close()
        assert gateway.wait(PATIENCE) == 0
        assert stage.load(served.stable).requests == 3
        with stage.database.read() as session:
            assert session.scalar(select(func.count()).select_from(GatewayReport)) == 0
