"""The changes to a status that Argo's own command makes to resume a step or retry a Workflow."""

from collections.abc import Mapping
from datetime import datetime

from cubeyard.workflow.duties import FAILURE
from myapp.compute.kubernetes.workflows.nodes import ReportedNodes
from myapp.compute.kubernetes.workflows.packing import Status
from myapp.engine.state import NodeType, Phase
from myapp.engine.suspension import supply
from myapp.engine.values import timestamp

Approvals = Mapping[str, Mapping[str, str]]
"""The values for each suspend step that is to go on, by node id."""

_OF_THE_ENDED_ATTEMPT = ("phase", "message", "finishedAt", "conditions", "persistentVolumeClaims", "synchronization")


def awaits_resuming(status: Status, node_id: str) -> bool:
    node = status["nodes"].get(node_id, {})
    return bool(node.get("type") == NodeType.SUSPEND and node.get("phase") == Phase.RUNNING)


def resumed(status: Status, approvals: Approvals, now: datetime) -> Status:
    nodes, outputs = dict(status["nodes"]), dict(status.get("outputs") or {})
    reported = ReportedNodes(status["nodes"])
    for node_id, values in approvals.items():
        if not awaits_resuming(status, node_id):
            continue
        if FAILURE in values:
            ending = {"phase": Phase.FAILED, "message": values[FAILURE], "finishedAt": timestamp(now)}
            nodes[node_id] = {**nodes[node_id], **ending}
            continue
        given = supply(reported.changing_fields(nodes[node_id])["outputs"], values)
        nodes[node_id] = {**nodes[node_id], "phase": Phase.SUCCEEDED, "finishedAt": timestamp(now)}
        nodes[node_id] |= {"outputs": given} if given else {}
        for parameter in given.get("parameters", []):
            if name := parameter.get("globalName"):
                others = [each for each in outputs.get("parameters", []) if each["name"] != name]
                outputs["parameters"] = [*others, {"name": name, "value": parameter["value"]}]
    return {**status, "nodes": nodes, **({"outputs": outputs} if outputs else {})}


def reopened(status: Status, kept: Mapping[str, bool], now: datetime) -> Status:
    """`kept` names the nodes that stay, and says of each whether it stays ended. The controller makes the rest anew."""
    nodes = {}
    for node_id, old in status["nodes"].items():
        if node_id not in kept:
            continue
        node = {**old, "children": [each for each in old.get("children", ()) if each in kept]}
        if not kept[node_id]:
            node = {key: node[key] for key in node.keys() - {"message", "finishedAt", "outputs", "outboundNodes"}}
            node |= {"phase": Phase.RUNNING, "startedAt": timestamp(now)}
        nodes[node_id] = node
    fresh = {key: value for key, value in status.items() if key not in _OF_THE_ENDED_ATTEMPT}
    if stored := fresh.get("storedWorkflowTemplateSpec"):
        fresh["storedWorkflowTemplateSpec"] = {key: stored[key] for key in stored.keys() - {"shutdown", "suspend"}}
    results = {key: done for key, done in (status.get("taskResultsCompletionStatus") or {}).items() if kept.get(key)}
    return fresh | {"nodes": nodes, "startedAt": timestamp(now), "taskResultsCompletionStatus": results}
