"""What the templates of a Workflow ask for, and copies that ask for something else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from cubeyard.dsl.literals import TITLE, unescape
from cubeyard.workflow.gangs import gang_annotations
from cubeyard.workflow.library import Library, effective_spec, referenced_kind, with_defaults
from cubeyard.workflow.models import Template
from cubeyard.workflow.normalizing import normalized
from myapp.sizing.amounts import RESOURCES, Resource, quantity, read_amount

Obstacle = Literal["several_containers", "pod_level", "computed", "gang_roles"]
_Body = Mapping[str, Any]
_PROGRAMS = ("container", "script")
_MAY_SET_RESOURCES = re.compile(r"resources|^\s*\{\{")


@dataclass(frozen=True)
class Ask:
    """As in Kubernetes, a limit without a request is also the request."""

    request: int | None = None
    limit: int | None = None

    @property
    def ceiling(self) -> int | None:
        """What the task can count on before it is killed or slowed."""
        return self.limit or self.request

    def resized(self, request: int | None) -> "Ask":
        """A limit that equals the request follows it, a wider one only grows, and none is added."""
        if request is None or self.limit is None:
            return Ask(request or self.request, self.limit)
        return Ask(request, request if self.limit == self.request else max(self.limit, request))


@dataclass(frozen=True)
class DeclaredTask:
    template: str
    """As in `TaskUsage`. All items of a loop, and all calls of a template, share it and so one size."""
    title: str
    asks: Mapping[Resource, Ask]
    obstacle: Obstacle | None
    """Why writing its container's `resources` would not set its size."""
    is_gang: bool = False
    """Then `asks` is what each member asks for."""


def declared_tasks(workflow: _Body, library: Sequence[_Body]) -> dict[str, DeclaredTask]:
    """The templates that run containers. `library` holds what the Workflow refers to."""
    holders = [normalized(each) for each in library]
    spec = cast(_Body, effective_spec(normalized(workflow), Library(holders)))
    found = {}
    for key, own in (*_templates(spec), *_shared_templates(holders)):
        template = cast(_Body, with_defaults(cast(Template, own), spec.get("templateDefaults")))
        if any(field in template for field in (*_PROGRAMS, "containerSet")):
            found[key] = replace(_declared(key, template, spec), is_gang=bool(_gang_of(template)))
    return found


def with_asks(
    workflow: _Body, library: Sequence[_Body], asks: Mapping[tuple[str, Resource], Ask]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The documents that were given stay as they are."""
    copy, holders = deepcopy(dict(workflow)), [deepcopy(dict(each)) for each in library]
    places = [*_templates(copy["spec"]), *_shared_templates(holders)]
    if reference := copy["spec"].get("workflowTemplateRef"):
        base = Library(holders).find(referenced_kind(reference), reference["name"])
        places += _templates(base["spec"]) if base else ()
    for key, template in places:
        for resource in RESOURCES:
            if (ask := asks.get((key, resource))) and (field := _program_of(template)):
                template[field] = _asking(template[field] or {}, resource, ask)
    return copy, holders


def _asking(container: _Body, resource: Resource, ask: Ask) -> dict[str, Any]:
    """A new mapping, since a YAML anchor may have given several templates the same one."""
    resources = dict(container.get("resources") or {})
    for side, amount in (("requests", ask.request), ("limits", ask.limit)):
        if amount is not None:
            resources[side] = {**(resources.get(side) or {}), resource: quantity(resource, amount)}
    return {**container, "resources": resources}


def _templates(spec: _Body, prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    return ((prefix + each["name"], each) for each in spec.get("templates") or () if each and each.get("name"))


def _shared_templates(library: Sequence[_Body]) -> Iterator[tuple[str, dict[str, Any]]]:
    for holder in (each for each in library if each["kind"].endswith("WorkflowTemplate")):
        yield from _templates(holder["spec"], f"{holder['metadata'].get('name')}/")


def _program_of(template: _Body) -> str | None:
    return next((field for field in _PROGRAMS if field in template), None)


def _gang_of(template: _Body) -> dict[str, str]:
    return gang_annotations(template.get("annotations"))


def _declared(key: str, template: _Body, spec: _Body) -> DeclaredTask:
    title = unescape(template.get("annotations", {}).get(TITLE, "")) or key
    unknown = dict.fromkeys(RESOURCES, Ask())
    field = _program_of(template)
    if any(name.rpartition(".")[2] in RESOURCES for name in _gang_of(template)):
        return DeclaredTask(key, title, unknown, "gang_roles")
    if field is None or template.get("sidecars") or template.get("initContainers"):
        return DeclaredTask(key, title, unknown, "several_containers")
    for holder in (template, spec):
        if holder.get("podResources") or _MAY_SET_RESOURCES.search(holder.get("podSpecPatch", "")):
            return DeclaredTask(key, title, unknown, "pod_level")
    try:
        asks = {resource: _ask(resource, template[field].get("resources", {})) for resource in RESOURCES}
    except ValueError:
        return DeclaredTask(key, title, unknown, "computed")
    return DeclaredTask(key, title, asks, None)


def _ask(resource: Resource, resources: _Body) -> Ask:
    request, limit = (
        max(read_amount(resource, resources.get(side, {}).get(resource, 0)), 0) or None
        for side in ("requests", "limits")
    )
    return Ask(request or limit, limit)
