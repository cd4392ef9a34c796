"""The templates that a document can reach, in itself and in the library."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cubeyard.workflow.library import Library, referenced_kind
from cubeyard.workflow.models import TEMPLATE_TYPES, Template, WorkflowSpec, WorkflowStep
from cubeyard.workflow.validation.names import is_computed
from cubeyard.workflow.validation.report import Origin, Place, quote
from cubeyard.workflow.validation.structure import checked_body


@dataclass(eq=False)
class Source:
    """A spec, whose templates call each other by name."""

    at: Place
    spec: WorkflowSpec
    label: str = "this document"
    templates: list["Found"] = field(init=False)
    by_name: dict[str, "Found"] = field(init=False)

    def __post_init__(self) -> None:
        entries = enumerate(self.spec.get("templates", []))
        self.templates = [Found(self, self.at / "templates" / index, template) for index, template in entries]
        self.by_name = {found.template.get("name", ""): found for found in reversed(self.templates)}


@dataclass(eq=False)
class Found:
    """A template and where it stands."""

    source: Source
    at: Place
    template: Template

    @property
    def label(self) -> str:
        return f"template {quote(self.template['name'])}" if "name" in self.template else "the inline template"

    @property
    def type(self) -> str:
        return next((name for name in TEMPLATE_TYPES if name in self.template), "")

    def calls(self) -> Iterator[tuple[Place, WorkflowStep]]:
        for index, task in enumerate(self.template["dag"]["tasks"] if "dag" in self.template else []):
            yield self.at / "dag" / "tasks" / index, task
        for group_index, group in enumerate(self.template.get("steps", [])):
            for index, step in enumerate(group):
                yield self.at / "steps" / group_index / index, step


class Catalog:
    """Finds the template that a call names, and reports it if there is none."""

    def __init__(self, library: Library, *, submitting: bool) -> None:
        self._library = library
        self._submitting = submitting
        self._sources: dict[tuple[str, str], Source] = {}
        self._seen: set[Found] = set()
        self.reached: list[Found] = []
        """Each named template found so far."""
        self.is_complete = True
        """False once a call leads to a template that cannot be known now."""

    def reach(self, found: Found) -> Found:
        if found not in self._seen:
            self._seen.add(found)
            self.reached.append(found)
        return found

    def callee(self, at: Place, call: Mapping[str, Any], source: Source) -> Found | None:
        """The template of a step, a task or a hook."""
        if "inline" in call:
            return Found(source, at / "inline", call["inline"])
        if "templateRef" in call:
            at, reference = at / "templateRef", call["templateRef"]
            other = self.source(at, reference)
            return self.named(at / "template", reference["template"], other) if other else None
        return self.named(at / "template", call["template"], source) if call.get("template") else None

    def named(self, at: Place, name: str, source: Source) -> Found | None:
        if name in source.by_name:
            return self.reach(source.by_name[name])
        self.is_complete = False
        if not is_computed(name):
            fix = at.suggest(name, source.by_name, "Add it under templates, or name one that exists.")
            at.error(f"There is no template {quote(name)} in {source.label}.", fix)
        return None

    def source(self, at: Place, reference: Mapping[str, Any]) -> Source | None:
        kind, name = referenced_kind(reference), reference["name"]
        if (kind, name) in self._sources:
            return self._sources[kind, name]
        document = self._library.document(kind, name)
        if document is None:
            self.is_complete = False
            if not is_computed(name):
                self._report_absent(at / "name", kind, name)
            return None
        label = f"the {kind} {quote(name)}"
        origin = Origin(at.origin.report, document, "" if document.source else f"In {label}: ")
        source = self._sources[kind, name] = Source(Place(origin, ("spec",)), checked_body(origin)["spec"], label)
        return source

    def _report_absent(self, at: Place, kind: str, name: str) -> None:
        is_cluster_scope = kind == "ClusterWorkflowTemplate"
        other_kind = referenced_kind({"clusterScope": not is_cluster_scope})
        if self._library.document(other_kind, name):
            fix = f"It is a {other_kind}: set clusterScope to {str(not is_cluster_scope).lower()}."
        else:
            fix = at.suggest(name, self._library.names(kind), "Store it first, or supply its file with --with.")
        if self._submitting or not name:
            at.error(f"The {kind} {quote(name)} was not found.", fix)
        else:
            at.warning(f"The {kind} {quote(name)} was not supplied, so this use of it is not checked.", fix)
