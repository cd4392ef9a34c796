"""Steps and DAG templates: their order, and who may read whose outputs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, cast

from cubeyard.workflow.depends import Depends, Term, task_depends
from cubeyard.workflow.models import DAGTask
from cubeyard.workflow.validation.calls import Call, check_call, check_hook_conditions
from cubeyard.workflow.validation.catalog import Found
from cubeyard.workflow.validation.graphs import Graph, cycle_text, order_and_cycles, unrelated
from cubeyard.workflow.validation.names import NODE_NAME, check_names, is_computed
from cubeyard.workflow.validation.references import Scope, check_tags, node_fields
from cubeyard.workflow.validation.report import Place, quote

Inlines = Iterator[tuple[Found, Scope]]
"""Each inline template with the scope around it. The caller checks it before taking the next."""


class _Reading(NamedTuple):
    """A tag in `reader` that reads a field of the step or task `node`."""

    reader: Call
    at: Place
    node: str
    field: str


def with_nodes(scope: Scope, root: str, calls: list[Call]) -> Scope:
    fields_of = cache(node_fields)
    nodes: dict[str, Collection[str] | None] = {}
    for call in calls:
        collects = bool(call.step.get("withItems") or call.step.get("withParam"))
        nodes[f"{root}.{call.name}"] = fields_of(call.callee, collects=collects) if call.callee else None
    has_computed_name = any(is_computed(call.name) for call in calls)
    inner = replace(scope, nodes=scope.nodes.new_child(nodes), observer=None)
    return inner.adding((), open_prefixes=(f"{root}.",) if has_computed_name else ())


def check_steps(calls: list[Call], scope: Scope) -> Inlines:
    check_names(((call.at, call.name) for call in calls), "step", NODE_NAME, allow_tags=True)
    readings: list[_Reading] = []
    yield from _check_calls(calls, scope, readings)
    by_name = {call.name: call for call in reversed(calls)}
    for reader, at, node, field in readings:
        if node not in by_name:
            continue
        read_at, own_at = by_name[node].at.path[-2:], reader.at.path[-2:]
        has_exit_hook = "exit" in reader.step.get("hooks", {}) or reader.step.get("onExit")
        if read_at[:1] < own_at[:1] or (read_at == own_at and (field == "status" or has_exit_hook)):
            continue
        message = f"Step {quote(reader.name)} reads {field} of step {quote(node)}, which has not ended by then."
        # Argo lets a step read one that is listed before it in the same group, though they run side by side.
        at.report("warning" if read_at < own_at else "error", message, f"Run {quote(node)} in an earlier group.")


def check_dag(found: Found, calls: list[Call], scope: Scope) -> Inlines:
    at = found.at / "dag"
    by_name = {call.name: call for call in reversed(calls)}
    if not calls:
        (at / "tasks").error(f"The DAG of {found.label} has no tasks.", "Add one.")
    check_names(((call.at, call.name) for call in calls), "task", NODE_NAME, allow_tags=True)
    _check_one_style(calls)
    _check_target(at / "target", found.template["dag"].get("target", ""), by_name, scope)
    waits = [(call.name, _dependencies(call, by_name)) for call in calls]
    graph = {name: parents or () for name, parents in waits}
    order, cycles = order_and_cycles(graph)
    for cycle in cycles:
        message = f"Tasks wait for each other in a cycle: {cycle_text(cycle)}."
        _depends_place(by_name[cycle[0]]).error(message, "Remove one of these dependencies.")
    readings: list[_Reading] = []
    yield from _check_calls(calls, scope, readings)
    if not cycles:
        undecided = {name for name, parents in waits if parents is None}
        for name in order if undecided else ():
            if not undecided.isdisjoint(graph[name]):
                undecided.add(name)
        decidable = [each for each in readings if each.node in by_name and each.reader.name not in undecided]
        _check_ancestry(decidable, graph, order, by_name)


def _check_calls(calls: list[Call], scope: Scope, readings: list[_Reading]) -> Inlines:
    def observe(reader: Call, at: Place, node: str, field: str) -> None:
        readings.append(_Reading(reader, at, node, field))

    for call in calls:
        inner = check_call(call, replace(scope, observer=partial(observe, call)))
        is_step = call.at.path[-3] == "steps"
        check_hook_conditions(call.at / "hooks", call.step.get("hooks", {}), inner, required=is_step)
        if call.callee and "inline" in call.step:
            yield call.callee, inner


def _depends_place(call: Call) -> Place:
    return call.at / ("depends" if call.step.get("depends") else "dependencies")


def _check_one_style(calls: list[Call]) -> None:
    uses_depends = any(call.step.get("depends") for call in calls)
    for call in calls:
        at, task, name = call.at, call.step, quote(call.name)
        if call.name[:1].isdigit() and (uses_depends or task.get("dependencies")):
            (at / "name").error(f"The task name {name} starts with a digit.", "Start it with a letter.")
        if uses_depends and task.get("dependencies"):
            message = f"Task {name} uses dependencies in a DAG that also uses depends."
            (at / "dependencies").error(message, "Write it as depends: 'a && b'.")
        if uses_depends and "continueOn" in task:
            fix = f"In the tasks that follow it, write depends: {quote(f'{call.name} || {call.name}.Failed')}."
            (at / "continueOn").error(f"Task {name} uses continueOn in a DAG that uses depends.", fix)


def _check_target(at: Place, target: str, by_name: Mapping[str, Call], scope: Scope) -> None:
    check_tags(at, target, scope)
    for name in () if is_computed(target) else target.split():
        if name not in by_name:
            at.error(f"The target {quote(name)} is not a task.", at.suggest(name, by_name, "Name a task of this DAG."))


def _dependencies(call: Call, by_name: Mapping[str, Call]) -> list[str] | None:
    """The tasks that this one waits for, or None if that cannot be told."""
    at, task = _depends_place(call), cast(DAGTask, call.step)
    if is_computed(task.get("depends", "")) or any(map(is_computed, task.get("dependencies", []))):
        return None
    try:
        depends = task_depends(task, {})
    except ValueError as error:
        message = f"The depends of task {quote(call.name)} is not valid: {error}."
        at.error(message, "Write it like 'a && (b.Succeeded || !c.Failed)'.")
        return None
    unknown = [name for name in depends.tasks if name not in by_name]
    for name in unknown:
        fix = at.suggest(name, by_name, "Name a task of this DAG.")
        at.error(f"Task {quote(call.name)} waits for {quote(name)}, which is not a task.", fix)
    _check_loop_results(at, depends, by_name)
    return [name for name in depends.tasks if name in by_name]


def _check_loop_results(at: Place, depends: Depends, by_name: Mapping[str, Call]) -> None:
    for term in depends.postfix:
        if isinstance(term, Term) and term.results[0] in ("AnySucceeded", "AllFailed"):
            looped = by_name.get(term.task)
            if looped and not looped.loops:
                message = f"{term.results[0]} applies to a loop, but task {quote(term.task)} has none."
                at.error(message, "Use Succeeded or Failed.")


def _check_ancestry(readings: list[_Reading], graph: Graph, order: list[str], by_name: Mapping[str, Call]) -> None:
    asked = defaultdict(set)
    for reading in readings:
        asked[reading.reader.name].add(reading.node)
    strangers = unrelated(graph, order, asked)
    for reader, at, node, field in readings:
        within = at.path[len(reader.at.path) :]
        if (reader.name, node) not in strangers or (node == reader.name and within[0] == "hooks"):
            continue
        # Argo refuses only these two forms. It runs any other, which then fails if the value is not there yet.
        refused = _starts_with_task(reader, within, node) or (field == "status" and "hooks" not in by_name[node].step)
        message = f"Task {quote(reader.name)} reads {field} of task {quote(node)}, but does not depend on it."
        fix = "Remove the tag." if node == reader.name else f"Add {quote(node)} to its depends or dependencies."
        at.report("error" if refused else "warning", message, fix)


def _starts_with_task(reader: Call, within: tuple[str | int, ...], node: str) -> bool:
    match within:
        case ("arguments", "parameters", int(index), "value"):
            text = reader.step["arguments"]["parameters"][index]["value"]
        case ("arguments", "artifacts", int(index), "from"):
            text = reader.step["arguments"]["artifacts"][index]["from"]
        case _:
            return False
    return text.startswith(f"{{{{tasks.{node}.")
