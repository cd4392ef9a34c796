"""A status in Argo's form is read back into the nodes that the engine would have stored."""

import base64
import gzip
import json
import random

import brotli
import pytest
import zstandard

from myapp.compute.kubernetes.workflows.nodes import ReportedNodes
from myapp.compute.kubernetes.workflows.packing import packed_if_large, unpacked_status
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.graph import Graph
from myapp.engine.state import RunState
from myapp.engine.status import workflow_status
from myapp.runs.kubernetes.mirroring import NodeMirror, Sighting, TaskLogs
from myapp.runs.kubernetes.observing import PodState
from tests.engine.simulation import START, Simulation, dag, do, steps
from tests.engine.test_random_dags import random_tasks, simulation_of

AWKWARD = steps(
    "name: a, template: inner, withItems: ['x.y', 'x', 'z[0]'], hooks: {exit: {template: ok}}",
    "name: b, template: set",
    spec="onExit: ok,",
    templates="""{name: inner, retryStrategy: {limit: 1}, dag: {tasks: [{name: t, template: ok, withItems: [1.5]}]}},
        {name: set, containerSet: {containers: [{name: main, image: i, command: [c]}]}}""",
)


class Mirror:
    def __init__(self, sizes=lambda uid: {"main": 3}):
        self.graph = Graph("wf", state := RunState(), lambda _: None)
        self.nodes = NodeMirror("wf", state, self.graph, {}, TaskLogs(sizes, lambda *_: b""))

    def show(self, simulation, pods=None):
        nodes = json.loads(json.dumps(workflow_status(simulation.state).get("nodes", {})))
        for node in nodes.values():
            node.pop("hostNodeName", None)
        shuffled = dict(random.Random(0).sample(list(nodes.items()), len(nodes)))
        seen = Sighting(ReportedNodes(shuffled), simulation.now, bool(simulation.state.finished_at), pods or {})
        self.nodes.add_newcomers(seen)
        self.nodes.follow(seen)
        return self


def facts(nodes):
    return {node.name: (node.type, node.phase, node.owner_id, node.boundary_id, set(node.parents)) for node in nodes}


def assert_mirrored(simulation):
    mirror = Mirror()
    while not simulation.state.finished_at:
        mirror.show(simulation.run(seconds=2))
    assert facts(mirror.graph) == facts(simulation.state.nodes)
    for node in mirror.graph:
        assert all(mirror.graph[each].number < node.number for each in filter(None, (node.owner_id, *node.parents)))
    ends = [each.node.id for each in mirror.graph.changes.transitions if each.step == "ended"]
    assert sorted(ends) == sorted(node.id for node in mirror.graph)
    return mirror


def test_owners_are_found_whatever_the_items_hold():
    assert_mirrored(Simulation(AWKWARD))


def test_random_dags_are_mirrored_as_they_go():
    for seed in range(60):
        chance = random.Random(seed)
        mirror = assert_mirrored(simulation_of(random_tasks(chance), chance, 0))
        if (root := mirror.graph["wf"]).unsuccessful:
            assert (mirror.graph[root.culprit_id].type, mirror.graph[root.culprit_id].unsuccessful) == ("Pod", True)


def test_a_failure_that_the_dag_went_on_from_is_not_blamed():
    tasks = (
        "name: a, template: bad",
        "name: b, template: ok, depends: a.Failed",
        f"name: c, {do('exit=2', 'takes=9')}",
    )
    graph = assert_mirrored(Simulation(dag(*tasks))).graph
    assert graph[graph["wf"].culprit_id].name == "wf.c"


def test_a_task_and_what_holds_it_end_only_when_its_log_is_whole():
    sizes, simulation = {}, Simulation(dag("name: a, template: ok")).run()
    pods = {simulation[".a"].id: PodState("uid", "pod", ("main",), "node", START, START, None, False, False)}
    mirror = Mirror(sizes.get).show(simulation, pods)
    assert [node.phase for node in mirror.graph] == ["Running", "Running"]
    sizes["uid"] = {"main": 7}
    assert [(node.phase, node.logs) for node in mirror.show(simulation, pods).graph] == [
        ("Succeeded", {}),
        ("Succeeded", {"main": 7}),
    ]


def test_a_task_that_is_offloaded_while_its_log_is_awaited_holds_nothing_up():
    simulation = Simulation(dag("name: a, template: ok")).run()
    pods = {simulation[".a"].id: PodState("uid", "pod", ("main",), "node", START, START, None, False, False)}
    nodes = Mirror(lambda _: None).show(simulation, pods).nodes
    assert nodes.held_until
    nodes.follow(Sighting(ReportedNodes({}), simulation.now, completed=True))
    assert nodes.held_until is None


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress, brotli.compress])
def test_each_of_the_controllers_compressions_is_read(compress):
    nodes = {"wf": {"name": "训练"}}
    packed = base64.b64encode(compress(json.dumps(nodes).encode())).decode()
    assert unpacked_status({"status": {"compressedNodes": packed}}) == {"nodes": nodes}


def test_only_large_nodes_are_written_back_compressed():
    small, large = ({"phase": "Running", "nodes": {"wf": {"message": "x" * size}}} for size in (10, 600_000))
    assert packed_if_large(small) == small
    assert packed_if_large(large).keys() == {"phase", "compressedNodes"}
    assert unpacked_status({"status": packed_if_large(large)}) == large


def test_no_member_of_a_gang_is_shown_as_running_once_its_workflow_is_gone():
    members = [{"rank": rank, "name": "", "phase": phase} for rank, phase in enumerate(("Succeeded", "Running"))]
    mirror = Mirror().show(Simulation(dag(f"name: a, {do('takes=9')}")).run(seconds=2))
    [task] = (node for node in mirror.graph if node.type == "Pod")
    task.gang = {"framework": "indexed", "members": members}

    mirror.nodes.end_the_rest(START, Diagnosis("WorkflowDeleted", "", ""))

    assert [each["phase"] for each in task.gang["members"]] == ["Succeeded", "Stopped"]
