"""Decides what a step or task comes to once its turn has come: one call, one for each item, or none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from cubeyard.workflow.expressions import ExpressionError, evaluate_when
from cubeyard.workflow.models import Arguments, WorkflowStep
from cubeyard.workflow.tags import find_tags
from myapp.engine.artifacts import follow, is_reference
from myapp.engine.diagnosis import Diagnosis, SetupError, excerpt
from myapp.engine.loops import is_loop, item_name, item_variable, items_of
from myapp.engine.scope import Scope
from myapp.engine.substitution import EVERYTHING, SIBLINGS, substitute

_LOOP_FIELDS = ("withItems", "withParam", "withSequence")
_READ_LATER = ("hooks", "inline")
"""These may refer to the step itself, or to steps of their own."""


@dataclass(frozen=True, slots=True)
class Member:
    suffix: str
    """What follows the step's name in the node's: `(0:a)` for an item, else nothing."""
    step: WorkflowStep
    absent: Mapping[str, str] = field(default_factory=dict)
    skipped: str = ""
    """Why it does not run."""
    fault: Diagnosis | None = None


@dataclass(frozen=True)
class Plan:
    members: list[Member]
    items: list[str] | None = None
    """None unless the step has become a loop."""


def plan(step: WorkflowStep, scope: Scope, stored_items: list[str] | None) -> Plan:
    """`when` is judged before the arguments are read, so a step that is skipped may name what was never produced."""
    when = substitute(step.get("when", ""), scope, SIBLINGS)
    looped = is_loop(step)
    try:
        skipped = "" if looped and "{{" in when else _why_skipped(when)
    except SetupError:
        if not looped:
            raise
        skipped = ""  # each item reports it
    absent: Mapping[str, str] = {}
    if not skipped:
        step, absent = _resolved(step, scope)
    if not looped:
        return Plan([Member("", step, absent, skipped)])
    try:
        items = items_of(step) if stored_items is None else stored_items
    except SetupError:
        if not skipped:
            raise
        items = []
    if not items:
        return Plan([Member("", step, skipped="Skipped, empty params")])
    if skipped:
        return Plan([Member(item_name(index, item), step, skipped=skipped) for index, item in enumerate(items)], items)
    body = {key: value for key, value in step.items() if key not in _LOOP_FIELDS}
    return Plan([_member(index, item, body, absent, scope) for index, item in enumerate(items)], items)


def resolve_arguments(arguments: Arguments, scope: Scope, required: frozenset[str]) -> tuple[Arguments, dict[str, str]]:
    """The arguments with their values, and those that were left out because they only read a skipped task."""
    absent, resolved = {}, Arguments()
    for parameter in arguments.get("parameters", []):
        value = parameter.get("value", "")
        tag = next(find_tags(value), None) if value.startswith("{{") else None
        if tag and tag.end == len(value) and not tag.is_expression and scope.look_up(tag.body) is None:
            absent[parameter["name"]] = tag.body
        else:
            resolved.setdefault("parameters", []).append(substitute(parameter, scope, required))
    for artifact in arguments.get("artifacts", []):
        if not is_reference(artifact):
            resolved.setdefault("artifacts", []).append(substitute(artifact, scope, required))
        elif found := follow({**artifact, "subPath": substitute(artifact.get("subPath", ""), scope)}, scope):
            resolved.setdefault("artifacts", []).append(found)
    return resolved, absent


def _resolved(step: WorkflowStep, scope: Scope) -> tuple[WorkflowStep, dict[str, str]]:
    arguments, absent = resolve_arguments(step.get("arguments", {}), scope, SIBLINGS)
    now = {key: value for key, value in step.items() if key not in (*_READ_LATER, "arguments")}
    resolved = cast(WorkflowStep, {**step, **substitute(now, scope, SIBLINGS), "arguments": arguments})
    if "inline" in step:
        resolved["inline"] = substitute(step["inline"], scope)
    return resolved, absent


def _member(index: int, item: str, body: dict[str, Any], absent: Mapping[str, str], scope: Scope) -> Member:
    scope = Scope({**scope.variables, "item": item_variable(item)}, f"{scope.seed} {index}", scope.now)
    filled = {key: substitute(value, scope, () if key in _READ_LATER else EVERYTHING) for key, value in body.items()}
    step, suffix = cast(WorkflowStep, filled), item_name(index, item)
    try:
        return Member(suffix, step, absent, _why_skipped(step.get("when", "")))
    except SetupError as error:
        return Member(suffix, step, fault=error.diagnosis)


def _why_skipped(when: str) -> str:
    try:
        return "" if not when or evaluate_when(when) else f"when '{excerpt(when, 1000)}' evaluated false"
    except ExpressionError as error:
        cause = f"its condition `{excerpt(when)}` is not valid: {str(error).rstrip('.')}"
        raise SetupError("BadCondition", cause, "Put quotes around tags that stand for text.") from None
