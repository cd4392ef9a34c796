"""Finds the template that a step, task or hook calls."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property

from cubeyard.workflow.library import Library, referenced_kind, with_defaults
from cubeyard.workflow.models import Template, WorkflowSpec, WorkflowStep
from myapp.engine.diagnosis import SetupError, excerpt

_QUOTE = r"""\\?['"]"""
_RESULT_READ = re.compile(
    rf"(?:tasks|steps)\??(?:\.([\w-]+)|\[{_QUOTE}([\w-]+){_QUOTE}\])\??\.outputs(?:\??\.|\[{_QUOTE})result"
)


@dataclass(frozen=True)
class Found:
    template: Template
    source: "Source"
    """Where the names that the template calls are looked up."""

    @cached_property
    def results_read(self) -> frozenset[str]:
        """The steps or tasks whose standard output the template refers to."""
        return frozenset(dotted or indexed for dotted, indexed in _RESULT_READ.findall(json.dumps(self.template)))


@dataclass(eq=False)
class Source:
    """The templates of one Workflow, WorkflowTemplate or ClusterWorkflowTemplate."""

    scope: str
    """Argo's `templateScope`."""
    templates: dict[str, Template]
    found: dict[str, Found] = field(default_factory=dict)


class Catalog:
    def __init__(self, workflow_name: str, spec: WorkflowSpec, library: Library) -> None:
        self._library = library
        self._defaults = spec.get("templateDefaults")
        self._sources: dict[tuple[str, str], Source] = {}
        self.own = _source(f"local/{workflow_name}", spec)

    def find(self, step: WorkflowStep, source: Source) -> Found:
        if "inline" in step:
            return Found(with_defaults(step["inline"], self._defaults), source)
        name = step.get("template", "")
        if reference := step.get("templateRef"):
            source, name = self._referenced(referenced_kind(reference), reference["name"]), reference["template"]
        if name not in source.found:
            if name not in source.templates:
                cause = f"{source.scope.partition('/')[2]} has no template `{excerpt(name)}`"
                raise SetupError("TemplateNotFound", cause, f"Use one of: {excerpt(', '.join(source.templates))}.")
            source.found[name] = Found(with_defaults(source.templates[name], self._defaults), source)
        return source.found[name]

    def _referenced(self, kind: str, name: str) -> Source:
        if (kind, name) not in self._sources:
            document = self._library.find(kind, name)
            if document is None:
                cause = f"there is no {kind} `{excerpt(name)}`"
                raise SetupError("TemplateNotFound", cause, "Pass its file with --with, or store it in the project.")
            reach = "cluster" if kind == "ClusterWorkflowTemplate" else "namespaced"
            self._sources[kind, name] = _source(f"{reach}/{name}", document["spec"])
        return self._sources[kind, name]


def _source(scope: str, spec: WorkflowSpec) -> Source:
    return Source(scope, {template.get("name", ""): template for template in spec.get("templates", [])})
