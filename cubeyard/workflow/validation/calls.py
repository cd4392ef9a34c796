"""What steps and DAG tasks have in common: a template to call, arguments, a loop and hooks."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cubeyard.workflow.limits import MAX_LOOP_ITEMS
from cubeyard.workflow.models import LifecycleHook, Sequence, WorkflowStep
from cubeyard.workflow.validation.catalog import Catalog, Found, Source
from cubeyard.workflow.validation.policies import as_integer, check_integer
from cubeyard.workflow.validation.references import Scope, check_expression, check_tags
from cubeyard.workflow.validation.report import Place, quote
from cubeyard.workflow.validation.values import check_arguments, check_inputs_supplied


@dataclass
class Call:
    """A step or a task, with the template that it runs if that is known."""

    at: Place
    step: WorkflowStep
    callee: Found | None

    @property
    def name(self) -> str:
        return self.step["name"]

    @property
    def loops(self) -> list[str]:
        return [loop for loop in ("withItems", "withParam", "withSequence") if self.step.get(loop, "") not in ("", [])]


def resolve_call(at: Place, step: WorkflowStep, source: Source, catalog: Catalog) -> Call:
    _check_one_target(at, step)
    if step.get("onExit"):
        catalog.named(at / "onExit", step["onExit"], source)
    resolve_hooks(at / "hooks", step.get("hooks", {}), source, catalog)
    return Call(at, step, catalog.callee(at, step, source))


def resolve_hooks(at: Place, hooks: Mapping[str, LifecycleHook], source: Source | None, catalog: Catalog) -> None:
    for name, hook in hooks.items():
        _check_one_target(at / name, hook)
        if source and (callee := catalog.callee(at / name, hook, source)):
            check_inputs_supplied(at / name, hook.get("arguments", {}), callee)


def check_hook_conditions(at: Place, hooks: Mapping[str, LifecycleHook], scope: Scope, *, required: bool) -> None:
    for name, hook in hooks.items():
        check_expression(at / name / "expression", hook.get("expression", ""), scope)
        if name != "exit" and not hook.get("expression"):
            fix = "Add expression: with the condition that starts it, or name the hook 'exit'."
            (at / name).report("error" if required else "warning", f"The hook {quote(name)} has no expression.", fix)


def check_call(call: Call, scope: Scope) -> Scope:
    """Returns the scope inside the call, which its inline template shares."""
    at, step = call.at, call.step
    _check_loop(call)
    scope = _with_items(scope, step)
    check_tags(at, step, scope, skip=("inline",))
    check_arguments(at / "arguments", step.get("arguments", {}))
    if call.callee:
        check_inputs_supplied(at, step.get("arguments", {}), call.callee)
    return scope


def _check_one_target(at: Place, call: Mapping[str, Any]) -> None:
    targets = [target for target in ("template", "templateRef", "inline") if call.get(target, "") != ""]
    if not targets:
        at.error(f"{at} names no template to run.", "Add template: or templateRef: to it.")
    elif len(targets) > 1:
        at.error(f"{at} has both {' and '.join(targets)}.", "Keep one.")


def _check_loop(call: Call) -> None:
    at, step, loops = call.at, call.step, call.loops
    if len(loops) > 1:
        (at / loops[1]).error(f"{quote(call.name)} has both {' and '.join(loops)}.", "Keep one loop.")
    for loop in loops:
        if loop == "withSequence":
            size = _sequence_size(at / loop, step["withSequence"])
        else:
            size = len(step["withItems"]) if loop == "withItems" else _literal_list_size(step["withParam"])
        if size > MAX_LOOP_ITEMS:
            message = f"The loop of {quote(call.name)} has {size:,} items, past the limit of {MAX_LOOP_ITEMS:,}."
            (at / loop).error(message, "Give each task a batch of items.")


def _sequence_size(at: Place, sequence: Sequence) -> int:
    """0 where it is known only at run time."""
    if "count" in sequence and "end" in sequence:
        at.error("withSequence has both count and end.", "Keep one.")
    check_integer(at / "count", sequence.get("count"), may_be_negative=True)
    check_integer(at / "start", sequence.get("start"), may_be_negative=True)
    check_integer(at / "end", sequence.get("end"), may_be_negative=True)
    start, end = as_integer(sequence.get("start", 0)), as_integer(sequence.get("end"))
    if start is not None and end is not None:
        return abs(end - start) + 1
    return as_integer(sequence.get("count")) or 0


def _literal_list_size(text: str) -> int:
    if text.count(",") < MAX_LOOP_ITEMS:
        return 0
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return 0  # the engine reports it once the tags are filled
    return len(items) if isinstance(items, list) else 0


def _with_items(scope: Scope, step: WorkflowStep) -> Scope:
    if step.get("withParam"):
        return scope.adding(["item"], open_prefixes=("item.",))
    if not step.get("withItems") and "withSequence" not in step:
        return scope
    names = {"item"}
    for item in step.get("withItems", []):
        if isinstance(item, dict):
            names.update(f"item.{key}" for key in item)
        elif isinstance(item, list):
            names.update(f"item.[{index}]" for index in range(len(item)))
    return scope.adding(names)
