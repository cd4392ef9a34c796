import socket
import sys
from datetime import timedelta

from sqlalchemy import delete, update

from myapp.database import utc_now
from myapp.serving.local import launching
from myapp.serving.models import Replica, Service
from myapp.serving.reaching import endpoint_of, read_log
from myapp.serving.traffic.models import GatewayReport
from myapp.workloads.api import router as workloads
from myapp.workloads.local.ports import free_port
from tests.harness import eventually, has_ended
from tests.routes import PROJECT, Routes
from tests.serving.local.conftest import ask
from tests.serving.rig import echo, process_at


def test_a_command_is_run_as_it_was_given_and_has_a_log_and_figures(yard):
    yard.start(count=2, **echo("$(PORT) costs $$5"))
    first, second = yard.reach("Ready", 2)

    assert first.address != second.address
    assert ask(first).text == ask(second).text == "$(PORT) costs $$5"
    with yard.database.read() as session:
        endpoint = endpoint_of(session.get(Replica, first.id))
    eventually(lambda: "listening" in read_log(yard.installation, endpoint), "the log")
    measured = eventually(lambda: (row := yard.rows()[0]).millicores is not None and row, "the figures")
    assert 2**20 < measured.memory_bytes < 2**28


def test_replicas_outlive_the_leader_and_a_killed_one_is_replaced(yard):
    yard.start(count=2, **echo("here"))
    kept, killed = yard.reach("Ready", 2)
    process = process_at(kept.address)

    yard.resign()
    process_at(killed.address).kill()
    yard.lead()

    (failed,) = yard.reach("Failed")
    assert (failed.id, failed.reason, failed.is_own_fault) == (killed.id, "Killed", False)
    assert "listening" in failed.log_tail
    same, new = yard.reach("Ready", 2)
    assert (same.id, process_at(same.address), ask(new).text) == (kept.id, process, "here")


def test_one_that_stops_answering_is_ended(yard, monkeypatch):
    monkeypatch.setattr(launching, "PROBE_SECONDS", 1)
    monkeypatch.setattr(launching, "PROBES_MISSED", 1)
    lingering = "import os, socket, time\nwith socket.create_server(('127.0.0.1', int(os.environ['PORT']))) as it:\n"
    lingering += "    while not it.accept()[0].recv(1): pass\ntime.sleep(3600)"
    yard.start(command=[sys.executable, "-S", "-c", lingering])
    host, port = yard.reach("Ready")[0].address.split(":")

    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(b"close your port")

    assert yard.reach("Failed")[0].cause == "It stopped answering that it is ready, and was ended."


def test_one_that_is_to_go_answers_until_every_gateway_has_let_go_of_it(yard):
    yard.start(count=2, drain_seconds=3600, **echo("here"))
    older, newer = yard.reach("Ready", 2)
    process = process_at(newer.address)
    with yard.database.write() as session:
        session.add(GatewayReport(gateway="busy", at=utc_now() + timedelta(hours=1)))
    try:
        yard.want(1)
        assert yard.reach("Draining")[0].id == newer.id
        yard.want(2)
        yard.reach("Ready", 2)  # which took the fleet several steps
        assert ask(newer).text == "here"

        with yard.database.write() as session:
            session.execute(update(GatewayReport).values(drained=[newer.id]))
        assert yard.reach("Stopped")[0].id == newer.id
        assert has_ended(process)
        assert ask(older).text == "here"
    finally:
        with yard.database.write() as session:
            session.execute(delete(GatewayReport))


def test_each_failure_in_a_series_doubles_the_pause(yard):
    yard.start(command=["sh", "-c", "echo no licence; exit 3"])
    first, second, third = yard.reach("Failed", 3)

    assert (first.cause, first.is_own_fault) == ("It exited with code 3, after printing “no licence”.", True)
    assert second.ended_at - first.ended_at >= timedelta(seconds=1)
    assert third.ended_at - second.ended_at >= timedelta(seconds=2)
    assert f"Replica `{first.name}` of revision 1 failed: it exited with code 3" in "\n".join(yard.story())


def test_the_failed_first_replica_of_a_rollout_gets_no_successor(yard):
    yard.create(command=["false"])
    yard.want(1, phase="Starting")
    yard.reach("Failed")

    assert len(yard.rows()) == 1  # a successor's row is written together with the failure


FAILURES = {
    "silent": ({"command": ["sleep", "3600"], "ready_seconds": 1}, "NotReady", "not ready within 1"),
    "unwell": (echo(status=503) | {"ready_path": "/health", "ready_seconds": 1}, "NotReady", "not ready within 1"),
    "brief": ({"command": ["true"]}, "EndedEarly", "ended before it was ready"),
    "absent": ({"command": ["no-such-program"]}, "ProgramNotFound", "no-such-program"),
    "image": ({"image": "nginx:1"}, "NoCommand", "this machine runs no images"),
    "huge": (echo() | {"resources": {"cpu": "100000"}}, "NeverFits", "asks for 100000 CPUs"),
    "greedy": (
        {
            "command": [sys.executable, "-c", "import time; x = b'x' * 2**27; time.sleep(3600)"],
            "resources": {"memory": "32Mi"},
        },
        "OutOfMemory",
        "limit of 32Mi",
    ),
}


def test_one_that_cannot_start_says_why_in_a_services_words(yard):
    for name, (fields, _, _) in FAILURES.items():
        yard.start(name, **fields)
    for name, (_, reason, words) in FAILURES.items():
        (row,) = yard.reach("Failed", name=name)
        yard.want(0, name)
        assert (row.reason, row.is_own_fault) == (reason, True), row.cause
        assert words in row.cause
        assert row.next_step
        assert not any(word in row.next_step.lower() for word in ("task", "the run", "start it again"))


def test_a_second_replica_waits_for_a_fixed_port_and_says_what_to_do(yard):
    yard.start(port=free_port("127.0.0.1", ()), **echo())
    yard.reach("Ready")
    yard.want(2)

    assert "listen on $PORT" in yard.waiting().next_step


def test_a_replica_is_no_workload_of_anybodys(yard):
    yard.start(**echo())
    (row,) = yard.reach("Ready")
    admin = Routes(yard.installation, workloads.endpoints)

    assert admin.do("GET", f"{PROJECT}/workloads", params={"everyone": True})["items"] == []
    for method, path in [("GET", ""), ("GET", "/log"), ("POST", "/stop"), ("DELETE", "")]:
        assert "no notebook" in admin.refusal(method, f"/workloads/{row.name}{path}", 404)["message"]


def test_a_replica_whose_row_has_gone_is_ended(yard):
    yard.start(**echo())
    process = process_at(yard.reach("Ready")[0].address)

    with yard.database.write() as session:
        session.execute(delete(Service))

    eventually(lambda: has_ended(process) and not yard.workloads(), "its end")
