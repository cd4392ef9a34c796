"""What changed between two versions, subject by subject and field by field."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from cubeyard.workflow.normalizing import as_workflow
from cubeyard.workflow.writing import to_yaml
from myapp.pipelines.content import Content
from myapp.pipelines.graph import FileValue, GraphTask, OutputValue, ParameterValue, PipelineGraph, TextValue, Value
from myapp.pipelines.views import PipelineChange

_Kind = Literal["task", "parameter", "variable", "template", "pipeline"]


class _Field(NamedTuple):
    meaning: object
    """What is compared. It names tasks by id, so that renaming one changes only that one."""
    text: str


class _Subject(NamedTuple):
    name: str
    fields: Mapping[str, _Field]


def changes_between(old: Content, new: Content) -> list[PipelineChange]:
    """Between a graph and an upload, the Workflows are compared."""
    as_graphs = old.graph is not None and new.graph is not None
    before, after = (dict(_subjects(each, as_graph=as_graphs)) for each in (old, new))
    changes = []
    for kind, key in {**after, **before}:
        was, now = before.get((kind, key)), after.get((kind, key))
        subject = now or was
        assert subject
        about = {"subject": kind, "name": subject.name, "task": key if kind == "task" else None}
        found: list[tuple[str, str, _Field | None, _Field | None]] = []
        if was and now:
            pairs = ((field, was.fields.get(field), now.fields.get(field)) for field in {**now.fields, **was.fields})
            found += [("changed", field, a, b) for field, a, b in pairs if (a and a.meaning) != (b and b.meaning)]
        else:
            found.append(("added" if now else "removed", "", None, None))
        changes += [
            PipelineChange.model_validate(
                {**about, "kind": change, "field": field, "before": a and a.text, "after": b and b.text}
            )
            for change, field, a, b in found
        ]
    return changes


def moved_tasks(old: Content, new: Content) -> list[str]:
    if old.graph is None or new.graph is None:
        return []
    places = {task.id: task.position for task in old.graph.tasks}
    return [task.id for task in new.graph.tasks if places.get(task.id, task.position) != task.position]


def _subjects(content: Content, *, as_graph: bool) -> Iterator[tuple[tuple[_Kind, str], _Subject]]:
    for parameter in content.parameters:
        yield (
            ("parameter", parameter.name),
            _Subject(parameter.name, _plain(parameter.model_dump(exclude_defaults=True))),
        )
    if content.graph is not None and as_graph:
        yield from _graph_subjects(content.graph)
        return
    workflow = as_workflow(content.workflow) if content.workflow else None
    spec: dict[str, Any] = {**workflow["spec"], "metadata": workflow.get("metadata")} if workflow else {}
    for template in spec.pop("templates", None) or []:
        yield ("template", template["name"]), _Subject(template["name"], _plain(template))
    spec["arguments"] = (spec.get("arguments") or {}).get("artifacts")
    others = {f"{each['kind']}/{(each.get('metadata') or {}).get('name')}": each for each in content.library}
    yield ("pipeline", ""), _Subject("", _plain(spec | others))


def _graph_subjects(graph: PipelineGraph) -> Iterator[tuple[tuple[_Kind, str], _Subject]]:
    yield ("pipeline", ""), _Subject("", _plain({"parallelism": graph.parallelism}))
    for variable in graph.environment:
        yield ("variable", variable.name), _Subject(variable.name, _plain({"value": variable.value}))
    names = {task.id: task.name for task in graph.tasks}
    for task in graph.tasks:
        yield ("task", task.id), _Subject(task.name, _task_fields(task, names))


def _task_fields(task: GraphTask, names: Mapping[str, str]) -> dict[str, _Field]:
    ref = task.template
    mounts = (f"{each.claim}/{each.sub_path} at {each.path}{', read-only' * each.read_only}" for each in task.mounts)
    settings = {
        "name": task.name,
        "template": f"{ref.scope}/{ref.name} v{ref.version}",
        **{f"resources.{name}": amount or None for name, amount in task.resources},
        "mounts": "\n".join(mounts) or None,
        **task.model_dump(include={"retries", "timeout_seconds", "cache", "skip"}),
        "condition.operator": task.condition and task.condition.operator,
        "loop.parallelism": task.loop and task.loop.parallelism,
    }
    fields = _plain(settings) | {field: _Field(value, _in_words(value, names)) for field, value in task.values()}
    if task.after:
        fields["after"] = _Field(set(task.after), ", ".join(names.get(each, each) for each in task.after))
    return fields


def _in_words(value: Value, names: Mapping[str, str]) -> str:
    match value:
        case TextValue():
            return value.text
        case ParameterValue():
            return f"parameter {value.name}"
        case OutputValue():
            return f"{names.get(value.task, value.task)} / {value.output}"
        case FileValue():
            return value.path
    return "item"


def _plain(fields: Mapping[str, Any]) -> dict[str, _Field]:
    return {name: _Field(value, _as_text(name, value)) for name, value in fields.items() if value is not None}


def _as_text(name: str, value: object) -> str:
    if isinstance(value, dict | list):
        return to_yaml(value if isinstance(value, dict) else {name: value})
    return value if isinstance(value, str) else json.dumps(value)
