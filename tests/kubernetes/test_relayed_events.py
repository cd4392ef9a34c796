"""The events that a pod has printed, on their way from its log to the timeline."""

from myapp.runs.kubernetes.mirroring import NodeMirror, TaskLogs
from myapp.runs.kubernetes.observing import PodState
from tests.engine.simulation import START, Simulation, dag
from tests.kubernetes.test_mirroring import Mirror


def test_they_are_noted_once_and_between_the_start_and_the_end():
    sizes, events, simulation = {}, ["one"], Simulation(dag("name: a, template: ok")).run()
    pods = {simulation[".a"].id: PodState("uid", "pod", ("main",), "node", START, START, None, False, False)}
    mirror = Mirror()
    mirror.nodes = NodeMirror("wf", simulation.state, mirror.graph, {}, TaskLogs(sizes.get, None, {"uid": events}.get))

    def told():
        transitions = mirror.show(simulation, pods).graph.changes.transitions
        return [each.detail or each.step for each in transitions if each.node.task_id]

    assert told() == told() == ["started", "one"]
    events.append("two")
    sizes["uid"] = {"main": 28}
    assert told() == ["started", "one", "two", "ended"]
