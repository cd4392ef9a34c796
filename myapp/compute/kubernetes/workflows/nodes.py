"""From the nodes in Argo's status to the engine's, so that both backends fill the same tables."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from datetime import datetime, timedelta
from graphlib import TopologicalSorter
from typing import Any

from cubeyard.dsl.literals import node_title
from cubeyard.workflow.models import Outputs, Template
from myapp.engine.state import Memoization, Node, NodeType, Phase

Reported = dict[str, Any]
"""One value of `status.nodes`."""

_NEXT_PART = re.compile(r"[.(\[]")
_DIGITS = re.compile(r"([0-9]{1,18})")
_JUST_NOW = timedelta(seconds=2)


class ReportedNodes:
    def __init__(self, nodes: Mapping[str, Reported]) -> None:
        self.by_id = nodes
        self._ids = {node["name"]: node_id for node_id, node in nodes.items()}
        self.parents: dict[str, list[str]] = defaultdict(list)
        for node_id, node in nodes.items():
            for child in node.get("children") or ():
                self.parents[child].append(node_id)

    def owner_of(self, node: Reported) -> str | None:
        """Argo does not say, but a node's name is its owner's and then one more part, which may itself hold dots."""
        cuts = [found.start() for found in _NEXT_PART.finditer(node["name"])]
        return next(filter(None, (self._ids.get(node["name"][:cut]) for cut in reversed(cuts))), None)

    def newcomers(self, known: Container[str]) -> Iterator[Reported]:
        """In an order in which they could have been made: a map has none, and times have whole seconds."""
        new = {node_id: node for node_id, node in self.by_id.items() if node_id not in known}
        order = TopologicalSorter(
            {
                node_id: new.keys() & {self.owner_of(node), node.get("boundaryID"), *self.parents[node_id]}
                for node_id, node in new.items()
            }
        )
        order.prepare()
        while ready := order.get_ready():
            yield from sorted((new[node_id] for node_id in ready), key=_age_and_name)
            order.done(*ready)

    def first_sight(self, reported: Reported, templates: Mapping[str, Template], now: datetime) -> Node:
        """What never changes."""
        flags, boundary = reported.get("nodeFlag") or {}, self.by_id.get(reported.get("boundaryID", ""))
        shown = reported.get("displayName") or reported["name"]
        annotations = templates.get(reported.get("templateName", ""), {}).get("annotations", {})
        if boundary and not flags.get("hooked") and reported["type"] != NodeType.STEP_GROUP:
            _, bracket, suffix = reported["name"].removeprefix(boundary["name"]).partition("(")
            shown = node_title(annotations, bracket + suffix) or shown
        return Node(
            number=0,
            id=reported["id"],
            name=reported["name"],
            display_name=shown,
            type=NodeType(reported["type"]) if reported["type"] in set(NodeType) else NodeType.HTTP,  # a plug-in
            phase=Phase.PENDING,
            started_at=moment(reported.get("startedAt"), now),
            owner_id=self.owner_of(reported),
            boundary_id=boundary["id"] if boundary else None,
            template_name=reported.get("templateName"),
            template_ref=reported.get("templateRef"),
            template_scope=reported.get("templateScope", ""),
            hooked=flags.get("hooked", False),
            retried=flags.get("retried", False),
        )

    def changing_fields(self, reported: Reported) -> dict[str, Any]:
        """Those of `Node` that are taken over as they are."""
        memo = reported.get("memoizationStatus")
        return {
            "parents": self.parents[reported["id"]],
            "outbound": reported.get("outboundNodes") or [],
            "inputs": reported.get("inputs") or None,
            "outputs": _outputs(reported),
            "memoization": memo and Memoization(memo.get("cacheName", ""), memo.get("key", ""), memo.get("hit", False)),
        }


def moment(stamp: str | datetime | None, now: datetime, not_before: datetime | None = None) -> datetime:
    """Kubernetes cuts times to whole seconds. For what has only just happened, the time of hearing it is closer."""
    told = datetime.fromisoformat(stamp) if isinstance(stamp, str) else stamp
    best = now if told is None or now - told < _JUST_NOW else told
    return max(best, not_before or best)


def _outputs(reported: Reported) -> Outputs | None:
    """A waiting suspend step also takes the default of the input with its output's name."""
    outputs: Outputs | None = reported.get("outputs") or None
    if not outputs or reported["type"] != NodeType.SUSPEND or "parameters" not in outputs:
        return outputs
    inputs = (reported.get("inputs") or {}).get("parameters", [])
    defaults = {each["name"]: {"default": each["default"]} for each in inputs if "default" in each}
    parameters: list[Any] = [
        {**each, "valueFrom": {**defaults.get(each["name"], {}), **each["valueFrom"]}} if "valueFrom" in each else each
        for each in outputs["parameters"]
    ]
    return {**outputs, "parameters": parameters}


def _age_and_name(node: Reported) -> tuple[str, list[str]]:
    """Item 2 comes before item 10."""
    return node.get("startedAt") or "", [part.zfill(18) for part in _DIGITS.split(node["name"])]
