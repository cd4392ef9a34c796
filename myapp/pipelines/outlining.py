"""The tasks that a Workflow or a graph declares, as nodes and edges."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from cubeyard.dsl.literals import TITLE, unescape
from cubeyard.dsl.names import JOB_TEMPLATE_ANNOTATION, LOOP_ANNOTATION
from cubeyard.workflow.depends import task_depends
from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.models import Template, WorkflowStep
from cubeyard.workflow.normalizing import as_workflow, normalized
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.engine.catalog import Catalog, Found, Source
from myapp.engine.diagnosis import SetupError
from myapp.engine.execution import DISPLAY_NAME
from myapp.engine.loops import is_loop
from myapp.pipelines.content import Content
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.naming import TASK_ANNOTATION, task_name
from myapp.pipelines.views import Outline, OutlineEdge, OutlineNode
from myapp.templates.spec import TemplateRef, TemplateSpec

MAX_NODES = 5000
MAX_EDGES = 50_000
_MAX_DEPTH = 20
_KFP_DISPLAY_NAME = "pipelines.kubeflow.org/task_display_name"
_JOB_TEMPLATE = re.compile(r"(builtin|shared|project)/(.+)@([1-9][0-9]{0,8})")
_TYPES: dict[str, Literal["DAG", "Steps", "Suspend", "HTTP"]] = {
    "dag": "DAG",
    "steps": "Steps",
    "suspend": "Suspend",
    "http": "HTTP",
}


def version_outline(content: Content, stored_templates: Sequence[Mapping[str, Any]] = ()) -> Outline:
    if content.graph is not None:
        return _graph_outline(content.graph, content.specs)
    return workflow_outline(content.require_workflow(), [*stored_templates, *content.library])


def workflow_outline(document: Mapping[str, Any], documents: Iterable[Mapping[str, Any]]) -> Outline:
    """A template that calls itself is not unfolded again, and one that cannot be found shows as a task."""
    workflow, library = normalized(as_workflow(document)), Library(map(normalized, [*documents, document]))
    spec = workflow["spec"]
    with suppress(InvalidDocumentError):
        spec = effective_spec(workflow, library)
    walk = _Walk(Catalog("", spec, library))
    entry: WorkflowStep = {"name": spec.get("entrypoint", ""), "template": spec.get("entrypoint", "")}
    found = walk.find(entry, walk.catalog.own)
    if "dag" in found.template or "steps" in found.template:
        walk.add_members(found, "", ())
    elif found.template:
        walk.add("", entry, found.source, None, ())
    if handler := spec.get("onExit"):
        walk.add(".onExit", {"name": "onExit", "template": handler}, walk.catalog.own, None, ())
    return walk.outline


def _graph_outline(graph: PipelineGraph, specs: Mapping[TemplateRef, TemplateSpec]) -> Outline:
    tasks = {task.id: task for task in graph.tasks}
    names = {each: task_name(each) for each in tasks}
    nodes = [
        OutlineNode(
            id=f".{names[task.id]}",
            name=names[task.id],
            title=task.name,
            parent=None,
            type="Suspend" if task.template in specs and specs[task.template].kind != "container" else "Pod",
            template=names[task.id],
            loop=task.loop is not None,
            conditional=task.condition is not None,
            skipped=task.skip,
            task=task.id,
            job_template=task.template,
        )
        for task in tasks.values()
    ]
    pairs = [(each, task.id) for task in tasks.values() for each in task.upstream() if each in tasks]
    edges = [OutlineEdge(source=f".{names[one]}", target=f".{names[other]}") for one, other in pairs[:MAX_EDGES]]
    return Outline(nodes=nodes, edges=edges, truncated=len(pairs) > MAX_EDGES)


class _Walk:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.outline = Outline(nodes=[], edges=[], truncated=False)

    def find(self, step: WorkflowStep, source: Source) -> Found:
        try:
            return self.catalog.find(step, source)
        except SetupError:
            return Found({}, source)

    def add(self, path: str, step: WorkflowStep, source: Source, parent: str | None, around: tuple[Found, ...]) -> bool:
        if len(self.outline.nodes) >= MAX_NODES or len(around) > _MAX_DEPTH:
            self.outline.truncated = True
            return False
        found, calls = self.find(step, source), [step]
        if LOOP_ANNOTATION in found.template.get("annotations", {}) and found.template.get("dag", {}).get("tasks"):
            calls.append(found.template["dag"]["tasks"][0])
            found = self.find(calls[-1], found.source)
        self.outline.nodes.append(_node(path, parent, calls, found.template))
        if not any(found is each for each in around):
            self.add_members(found, path, around)
        return True

    def add_members(self, found: Found, path: str, around: tuple[Found, ...]) -> None:
        added: dict[str, list[str]] = {}
        for member, step, before in _members(found.template):
            if not self.add(path + member, step, found.source, path or None, (*around, found)):
                break
            added[member] = before
        edges = self.outline.edges
        for one, other in ((each, member) for member, before in added.items() for each in before if each in added):
            if len(edges) >= MAX_EDGES:
                self.outline.truncated = True
                break
            edges.append(OutlineEdge(source=path + one, target=path + other))


def _members(template: Template) -> Iterator[tuple[str, WorkflowStep, list[str]]]:
    """Each with what it adds to the node's name, and the same of those that it follows."""
    tasks = {task["name"]: task for task in template.get("dag", {}).get("tasks", [])}
    for name, task in tasks.items():
        before: list[str] = []
        with suppress(ValueError):  # a `depends` that is computed at run time
            before = [f".{each}" for each in task_depends(task, tasks).tasks]
        yield f".{name}", task, before
    before = []
    for index, group in enumerate(template.get("steps", [])):
        names = [f"[{index}].{step['name']}" for step in group]
        yield from ((name, step, before) for name, step in zip(names, group, strict=True))
        before = names or before


def _node(path: str, parent: str | None, calls: list[WorkflowStep], template: Template) -> OutlineNode:
    step, own = calls[0], template.get("annotations", {})
    chosen = own.get(DISPLAY_NAME) or template.get("metadata", {}).get("annotations", {}).get(_KFP_DISPLAY_NAME, "")
    ref = _JOB_TEMPLATE.fullmatch(own.get(JOB_TEMPLATE_ANNOTATION, ""))
    skipped = step.get("when") == "false"
    kind = next((kind for field, kind in _TYPES.items() if field in template), None)
    return OutlineNode(
        id=path,
        name=step["name"],
        title=unescape(own.get(TITLE, "")) or (chosen if "{{" not in chosen else "") or step["name"],
        parent=parent,
        type="Pod" if kind is None or (skipped and ref) else kind,
        template=template.get("name") or step.get("template") or step.get("templateRef", {}).get("template", ""),
        loop=any(map(is_loop, calls)),
        conditional=not skipped and any(each.get("when") for each in calls),
        skipped=skipped,
        task=own.get(TASK_ANNOTATION),
        job_template=ref and TemplateRef.model_validate({"scope": ref[1], "name": ref[2], "version": ref[3]}),
    )
