"""The objects that a workflow refers to by name, and how they are joined with it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from cubeyard.workflow.document import Document
from cubeyard.workflow.merging import strategic_merge
from cubeyard.workflow.models import ARTIFACT_LOCATIONS, TEMPLATE_TYPES, Template, WorkflowSpec
from cubeyard.workflow.problems import InvalidDocumentError, Problem

__all__ = ["Library", "effective_spec", "referenced_kind", "referenced_templates", "strategic_merge", "with_defaults"]


class Library:
    """WorkflowTemplates, ClusterWorkflowTemplates, ConfigMaps, Secrets and claims, by kind and name.

    Namespaces play no part. Of two documents with one kind and name, the later counts.
    Give Documents, not bare bodies, to have problems in them reported with their file and line.
    """

    def __init__(self, documents: Iterable[Mapping[str, Any] | Document] = ()) -> None:
        self._documents: dict[tuple[str, str], Document] = {}
        for given in documents:
            document = given if isinstance(given, Document) else Document(dict(given))
            metadata = document.body.get("metadata")
            if isinstance(metadata, Mapping) and isinstance(metadata.get("name"), str):
                self._documents[document.kind, metadata["name"]] = document

    def find(self, kind: str, name: str) -> dict[str, Any] | None:
        document = self.document(kind, name)
        return document.body if document else None

    def document(self, kind: str, name: str) -> Document | None:
        return self._documents.get((kind, name))

    def names(self, kind: str) -> list[str]:
        return [name for its_kind, name in self._documents if its_kind == kind]


def referenced_kind(reference: Mapping[str, Any]) -> str:
    """The kind of document that a `templateRef` or `workflowTemplateRef` names."""
    return "ClusterWorkflowTemplate" if reference.get("clusterScope") else "WorkflowTemplate"


def effective_spec(workflow: Mapping[str, Any], library: Library) -> WorkflowSpec:
    """The spec that runs: the workflow's own over that of its `workflowTemplateRef`. Takes normalized documents."""
    own = workflow["spec"]
    reference = own.get("workflowTemplateRef")
    if not reference:
        return cast(WorkflowSpec, own)
    kind = referenced_kind(reference)
    found = library.find(kind, reference["name"])
    if found is None:
        raise InvalidDocumentError([Problem(f"The {kind} {reference['name']!r} was not found.")])
    base = found["spec"]
    joined = strategic_merge(base, {field: value for field, value in own.items() if value not in ("", [])})
    if "suspend" not in own:
        joined.pop("suspend", None)
    if "hooks" in own:
        joined["hooks"] = {**base.get("hooks", {}), **own["hooks"]}
    if own.get("arguments"):
        joined["arguments"] = _with_own_arguments(joined["arguments"], own["arguments"])
    return cast(WorkflowSpec, joined)


def _with_own_arguments(merged: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """An argument that has its own value or place replaces the template's, where a merge would leave it with two."""
    arguments = dict(merged)
    if own.get("parameters"):
        given = {
            entry["name"]: entry for entry in own["parameters"] if entry.keys() & {"value", "default", "valueFrom"}
        }
        arguments["parameters"] = [given.get(entry["name"], entry) for entry in merged["parameters"]]
    if own.get("artifacts"):
        given = {entry["name"]: entry for entry in own["artifacts"]}
        arguments["artifacts"] = [
            given[entry["name"]]
            | {place: entry[place] for place in ARTIFACT_LOCATIONS if place in given[entry["name"]]}
            if entry["name"] in given
            else entry
            for entry in merged["artifacts"]
        ]
    return arguments


def with_defaults(template: Template, template_defaults: Template | None) -> Template:
    """`template` laid over the spec's `templateDefaults`, less the defaults for other types of template."""
    if not template_defaults:
        return template
    applicable = {
        field: value for field, value in template_defaults.items() if field in template or field not in TEMPLATE_TYPES
    }
    return cast(Template, strategic_merge(applicable, template))


def referenced_templates(workflow: Mapping[str, Any], library: Library) -> list[dict[str, Any]]:
    """Every WorkflowTemplate and ClusterWorkflowTemplate of the library that the workflow may reach."""
    reached: dict[tuple[str, str], dict[str, Any]] = {}
    pending = [workflow]
    while pending:
        for reference in _references(pending.pop().get("spec", {})):
            kind, name = referenced_kind(reference), reference.get("name", "")
            # A name that is computed at run time may turn out to be any.
            for candidate in library.names(kind) if "{{" in name else [name]:
                if (kind, candidate) not in reached and (found := library.find(kind, candidate)):
                    reached[kind, candidate] = found
                    pending.append(found)
    return list(reached.values())


def _references(spec: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    if reference := spec.get("workflowTemplateRef"):
        yield reference
    calls = list(spec.get("hooks", {}).values())
    templates = list(spec.get("templates", ()))
    while templates or calls:
        if templates:
            template = templates.pop()
            calls += template.get("dag", {}).get("tasks", ())
            calls += (step for group in template.get("steps", ()) for step in group)
            continue
        call = calls.pop()
        calls += call.get("hooks", {}).values()
        if "inline" in call:
            templates.append(call["inline"])
        if "templateRef" in call:
            yield call["templateRef"]
