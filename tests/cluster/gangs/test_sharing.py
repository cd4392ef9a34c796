"""Two gangs on one node, with the real scheduler, kubelet and controller: their turns, logs and use."""

import json
import uuid

import pytest
from sqlalchemy import select

from myapp.clusters.models import ClusterNode
from myapp.compute.kubernetes.resources import NODES
from tests.cluster.driving import AT_GATE
from tests.harness import eventually
from tests.monitoring.entries import MIB
from tests.monitoring.test_gangs import members

LINES = 200


@pytest.fixture
def slot(kubernetes):
    """A resource of which the node has three."""
    name, [node] = f"example.com/slot-{uuid.uuid4().hex[:8]}", kubernetes.api.list(NODES)

    def offer(count):
        change = {"status": {"capacity": {name: count}, "allocatable": {name: count}}}
        path = NODES.path(None, node["metadata"]["name"], "status")
        kubernetes.api.request("PATCH", path, body=change, content_type="merge-patch+json")

    offer("3")
    yield name
    offer(None)


def gang(slot, size, script):
    return f"""
    templates:
    - name: main
      annotations: {{cubeyard/gang: indexed, cubeyard/gang.worker.replicas: "{size}"}}
      container: {{IMAGE, resources: {{limits: {{{slot}: 1}}}}, command: [sh, -c, {json.dumps(script)}]}}
    """


def test_gangs_take_turns_whole_and_keep_their_members_logs_and_use_through_a_restart(platform, argo, slot, cli):
    def knows_the_slots():
        with platform.database.read() as session:
            return any(slot in each for each in session.scalars(select(ClusterNode.allocatable)))

    watch = platform.start_watch()
    cli.start("worker")
    eventually(knows_the_slots)
    hold = "head -c $((CUBEYARD_RANK * 40000000)) /dev/zero > /dev/shm/held"
    first = platform.submit(gang(slot, 2, f"{hold}; seq {LINES}; {AT_GATE}; seq {LINES + 1} {2 * LINES}"))
    platform.node(first, "main", "Running")
    second, impossible = platform.submit(gang(slot, 2, "true")), platform.submit(gang(slot, 4, "true"))

    assert (platform.finished(impossible).reason, platform.workflows(impossible)) == ("NeverFits", [])
    waiting = platform.until(second, lambda run: run.reason == "GangRoom")
    assert (waiting.phase, platform.made_for_gangs(second)) == ("Pending", [])
    assert f"it needs 2 × 1 {slot} at once, and the nodes have room for 1" in waiting.cause
    eventually(lambda: platform.log(first, "main").count("\n") == 2 * LINES, "the live log")

    def peaks():
        found = [each.memory_peak or 0 for each in members(platform.database)]
        return found and 0 < found[0] < found[1] - 25 * MIB

    eventually(peaks, "samples of both members")
    watch.kill()
    watch.wait()
    platform.open_gate(first)
    platform.start_watch()

    assert [platform.finished(uid).phase for uid in (first, second)] == ["Succeeded", "Succeeded"]
    numbers, merged = [str(n + 1) for n in range(2 * LINES)], platform.log(first, "main").splitlines()
    for rank in range(2):
        label = f"[rank {rank} worker-{rank}] "
        assert [line.removeprefix(label) for line in merged if line.startswith(label)] == numbers
        assert platform.member_log(first, f"worker-{rank}").split() == numbers
    assert [int(line.split()[-1]) > LINES for line in merged] == [False] * 2 * LINES + [True] * 2 * LINES
