"""Whatever happens to a service under steady load, each request gets its own right answer."""

import json
import socket
from contextlib import closing

from myapp.home import open_home
from myapp.serving.models import Replica
from myapp.settings import Settings
from tests.harness import PATIENCE, eventually, has_ended
from tests.serving.rig import echo, process_at
from tests.serving.samples import corrupt_onnx
from tests.serving.under_load.callers import Callers, by_revision

TWO = {"min_replicas": 2, "max_replicas": 2}
ASKS_FIRST = "import socket; socket.create_connection({address}).recv(1)"
"""A replica goes on starting when the test closes its connection."""


def assert_all_right(callers, factors):
    """`factors` are by revision."""
    assert callers.lost == []
    assert by_revision(callers.answers).keys() == factors.keys()
    for answer in callers.answers:
        assert json.loads(answer.text)["outputs"][0]["data"] == [answer.number * factors[answer.revision]] * 4


def ends_with(served, callers, number, replicas):
    """Once the others' replicas have gone, this revision alone answers."""
    served.until(lambda: [each["revision"] for each in served.replicas(ended=False)] == [number] * replicas)
    assert by_revision(callers.more()).keys() == {number}


def process_of(server, replica):
    with closing(open_home(Settings(home=server.cli.home))) as installation, installation.database.read() as session:
        return process_at(session.get_one(Replica, replica["id"]).address)


def test_a_rolling_update_and_its_rollback(rig):
    served = rig.serve("rolling", model="times@1", scaling=TWO)
    with Callers(served, infers=True) as callers:
        callers.more()
        served.rolled_out(served.deploy(model="times@2"))
        ends_with(served, callers, 2, 2)
        served.do("POST", "/rollback", json={})
        served.rolled_out(3)
        ends_with(served, callers, 3, 2)
    assert_all_right(callers, {1: 1, 2: 2, 3: 1})

    replicas = served.replicas()
    assert sorted(each["phase"] for each in replicas) == ["Ready"] * 2 + ["Stopped"] * 4
    for number in (1, 2):
        gone = sorted(each["ended_at"] for each in replicas if each["revision"] == number)
        ready = sorted(each["ready_at"] for each in replicas if each["revision"] == number + 1)
        assert ready[0] < gone[0] < ready[1] < gone[1]


def test_killed_replicas_even_the_last(rig, server):
    served = rig.serve("killed", model="times@2", scaling=TWO)
    first, second = (process_of(server, each) for each in served.replicas("Ready"))
    with Callers(served, infers=True, pause=0) as callers:
        callers.more()
        first.kill()
        served.until(lambda: served.replicas("Failed"), "the loss to be seen")
        callers.more()
        second.kill()
        served.until(lambda: len(served.replicas("Failed")) == len(served.replicas("Ready")) == 2, "two new ones")
        callers.more()
    assert_all_right(callers, {1: 2})
    assert served.view()["state"] == "Ready"


def test_a_scale_from_zero(rig):
    served = rig.serve("sleepy", model="times@2", scaling={"min_replicas": 0, "idle_seconds": 1})
    served.in_state("ScaledToZero")
    served.until(lambda: not served.replicas(ended=False), "the last replica to end")
    with Callers(served, infers=True, threads=16) as callers:
        callers.more(200)
    assert_all_right(callers, {1: 2})
    assert "from 0 to 1 replica: a request came." in served.story()


def test_a_corrupt_model_fails_its_rollout(rig, tmp_path):
    corrupt = rig.register("corrupt", corrupt_onnx(tmp_path / "model.onnx"))
    served = rig.serve("steady", model="times@2")
    with Callers(served, infers=True) as callers:
        failed = served.rolled_out(served.deploy(model=corrupt), "Failed")
        ends_with(served, callers, 1, 1)
    assert_all_right(callers, {1: 2})
    assert failed["cause"].startswith("Revision 2 (corrupt@1) could not start.")
    assert served.view()["state"] == "Ready"


def test_a_rollout_without_room_says_so_and_goes_on_when_the_service_is_scaled_down(rig):
    served = rig.serve("cramped", **echo("old"), resources={"cpu": "40"}, scaling=TWO)
    with Callers(served) as callers:
        served.deploy(**echo("new"))
        served.until(lambda: served.revision(2)["reason"] == "NoRoomToSurge", "the reason")
        assert [each["revision"] for each in served.replicas("Ready")] == [1, 1]
        served.change(scaling={"min_replicas": 1, "max_replicas": 1})
        assert served.rolled_out(2)["reason"] is None
        ends_with(served, callers, 2, 1)
    assert callers.lost == []


def test_a_leader_killed_in_the_middle_of_a_rollout(rig, server):
    served = rig.serve("leaderless", **echo("old"), scaling=TWO)
    with Callers(served) as callers, socket.create_server(("127.0.0.1", 0)) as gate:
        gate.settimeout(PATIENCE)
        new = echo("new")
        new["command"][-1] = ASKS_FIRST.format(address=gate.getsockname()) + new["command"][-1]
        served.deploy(**new)
        gate.accept()[0].close()
        second, _ = gate.accept()
        assert [each["revision"] for each in served.replicas(ended=False)] == [2, 2, 1]
        leader = server.child("watch")
        leader.kill()
        eventually(lambda: has_ended(leader), "the leader to die")
        served.until(lambda: by_revision(callers.more()).keys() == {1, 2}, "both revisions to answer")
        second.close()
        served.rolled_out(2)
        ends_with(served, callers, 2, 2)
    assert callers.lost == []
    assert {(each.revision, each.text) for each in callers.answers} == {(1, "old"), (2, "new")}
    assert sorted(each["phase"] for each in served.replicas()) == ["Ready"] * 2 + ["Stopped"] * 2
