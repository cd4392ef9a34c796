"""Rewrites a Workflow's spec so that its pods land on a group's nodes, with the accelerators that they ask for."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cubeyard.dsl.names import ACCELERATOR_MODEL
from cubeyard.workflow.gangs import gang_annotations
from myapp.compute.capacity import GPU
from myapp.compute.kubernetes.accelerators import Accelerators, device_resources, is_device, matching_models
from myapp.compute.kubernetes.policy.groups import group_annotations

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


@dataclass(frozen=True)
class Placement:
    node_selector: Mapping[str, str]
    tolerations: Sequence[Mapping[str, Any]]
    accelerators: Accelerators
    parallelism: int | None = None
    may_leave: bool = False
    """The user's own value of one of the selector's labels counts."""
    node_labels: Sequence[Mapping[str, str]] = field(default=())
    """Of the cluster's nodes, to find how they spell a model."""


def place(spec: Mapping[str, Any], placement: Placement) -> dict[str, Any]:
    """Gives a copy."""
    placed = copy.deepcopy(dict(spec))
    if placement.parallelism:
        placed["parallelism"] = min(placement.parallelism, placed.get("parallelism") or placement.parallelism)
    # Under a `workflowTemplateRef`, a list of the Workflow's would hide that of its template, which is placed too.
    _confine(placed, placement, always="workflowTemplateRef" not in placed)
    for_the_guard = group_annotations(placement.node_selector, placement.tolerations)
    placed.setdefault("podMetadata", {}).setdefault("annotations", {}).update(for_the_guard)
    defaults = placed.get("templateDefaults") or {}
    for template in (*_templates(placed), defaults):
        # Argo takes the template's selector or tolerations in place of the spec's, so each that exists needs ours.
        _confine(template, placement, always=False)
        if template is not defaults:
            _ask_for_model(template, defaults, placed, placement)
    for template in (*_templates(placed), defaults):
        for container in _containers(template):
            if container.get("resources"):
                container["resources"] = device_resources(container["resources"], placement.accelerators)
    return placed


def admits_node(
    selector: Mapping[str, str],
    tolerations: Sequence[Mapping[str, Any]],
    labels: Mapping[str, str],
    taints: Sequence[Mapping[str, str]],
) -> bool:
    barring = (taint for taint in taints if taint["effect"] != "PreferNoSchedule")
    return selector.items() <= labels.items() and all(any(_tolerates(one, t) for one in tolerations) for t in barring)


def _tolerates(toleration: Mapping[str, Any], taint: Mapping[str, str]) -> bool:
    if any(toleration.get(name) not in (None, "", taint[name]) for name in ("key", "effect")):
        return False
    return bool(toleration.get("operator") == "Exists" or (toleration.get("value") or "") == taint["value"])


def _templates(spec: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    pending = list(spec.get("templates", ()))
    while pending:
        yield (template := pending.pop())
        calls = (*template.get("dag", {}).get("tasks", ()), *(one for row in template.get("steps", ()) for one in row))
        pending += (call["inline"] for call in calls if "inline" in call)


def _containers(template: Mapping[str, Any]) -> list[dict[str, Any]]:
    own = [template[kind] for kind in ("container", "script") if kind in template]
    members = template.get("containerSet", {}).get("containers", ())
    return [*own, *members, *template.get("initContainers", ()), *template.get("sidecars", ())]


def _confine(holder: dict[str, Any], placement: Placement, *, always: bool) -> None:
    if placement.node_selector and (always or holder.get("nodeSelector")):
        selector = holder.get("nodeSelector", {})
        holder["nodeSelector"] = {**selector, **placement.node_selector, **(selector if placement.may_leave else {})}
    if placement.tolerations and (always or holder.get("tolerations")):
        own = holder.get("tolerations", [])
        holder["tolerations"] = [*own, *(dict(each) for each in placement.tolerations if each not in own)]


def _ask_for_model(
    template: dict[str, Any], defaults: Mapping[str, Any], spec: Mapping[str, Any], placement: Placement
) -> None:
    annotations = {**defaults.get("annotations", {}), **template.get("annotations", {})}
    model = annotations.get(ACCELERATOR_MODEL)
    if not model or not _containers(template):
        return
    sides = (
        container.get("resources", {}).get(side, {})
        for container in (*_containers(template), *_containers(defaults))
        for side in ("limits", "requests")
    )
    devices = {name for side in sides for name in side if is_device(name)}
    if not devices and any(name.endswith(".gpu") for name in gang_annotations(annotations)):
        devices = {GPU}
    known = devices & placement.accelerators.keys()
    for label in sorted({placement.accelerators[name].model_label or "" for name in known} - {""}):
        offered = (labels[label] for labels in placement.node_labels if label in labels)
        # A node that an autoscaler has yet to make can only be asked for by its exact label.
        values = matching_models(model, offered) or [model if "{{" in model else _as_label(model)]
        affinity = copy.deepcopy(template.get("affinity") or defaults.get("affinity") or spec.get("affinity") or {})
        required = affinity.setdefault("nodeAffinity", {}).setdefault(_REQUIRED, {})
        required["nodeSelectorTerms"] = required.get("nodeSelectorTerms") or [{}]
        for term in required["nodeSelectorTerms"]:
            term.setdefault("matchExpressions", []).append({"key": label, "operator": "In", "values": values})
        template["affinity"] = affinity


def _as_label(model: str) -> str:
    return re.sub(r"[^-\w.]+", "-", model, flags=re.ASCII)[:63].strip("-_.")
