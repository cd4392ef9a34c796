"""Reads and checks what a user submits, before anything is stored."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cubeyard.dsl.literals import escape, is_marked, unescape
from cubeyard.kubeflow import checked_texts, translated
from cubeyard.workflow.document import Document
from cubeyard.workflow.library import Library, effective_spec, referenced_templates
from cubeyard.workflow.normalizing import as_workflow, normalized
from cubeyard.workflow.problems import FieldPath, InvalidDocumentError, Problem
from cubeyard.workflow.scalars import unusable_character
from cubeyard.workflow.validation import validate
from myapp.projects.objects import OBJECT_KINDS

_RUNNABLE = ("Workflow", "CronWorkflow", "WorkflowTemplate", "ClusterWorkflowTemplate")
"""In a file that holds several of these kinds, the first kind is what the user means to run."""
_TEMPLATE_KINDS = ("WorkflowTemplate", "ClusterWorkflowTemplate")


@dataclass(frozen=True)
class Submission:
    documents: Sequence[Document]
    """Those of the workflow's file: one to run, and any that it refers to."""
    supplied: Sequence[Document] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sources:
    """A run's documents in normal form, each beside where it was written, for the checks that depend on the cluster."""

    main: Document
    workflow: dict[str, Any]
    templates: list[tuple[Document, dict[str, Any]]]
    """All that the Workflow may reach."""
    objects: list[Document]
    """The supplied ConfigMaps, Secrets and claims."""
    spec: Mapping[str, Any]
    """The Workflow's own over that of its `workflowTemplateRef`."""

    @property
    def parameters(self) -> dict[str, str]:
        declared = self.spec.get("arguments", {}).get("parameters", [])
        return {each["name"]: each["value"] for each in declared if "value" in each}

    @property
    def spec_path(self) -> FieldPath:
        return ("spec", "workflowSpec") if self.main.kind == "CronWorkflow" else ("spec",)

    @property
    def metadata_path(self) -> FieldPath:
        return ("spec", "workflowMetadata") if self.main.kind == "CronWorkflow" else ("metadata",)


@dataclass(frozen=True)
class Prepared:
    """Valid, but not yet vetted for the place where it shall run."""

    workflow: dict[str, Any]
    """As it was written, with the user's parameters."""
    library: list[dict[str, Any]]
    secrets: list[dict[str, Any]] = field(repr=False)
    parameters: dict[str, str]
    priority: int
    suspended: bool
    shutdown: str
    warnings: list[Problem]
    digest: str
    sources: Sources = field(repr=False)


def prepare(submission: Submission, stored_templates: Sequence[Mapping[str, Any]]) -> Prepared:
    """Raises InvalidDocumentError with every problem. Supplied objects hide the project's own of the same name."""
    documents, warnings, _ = translated(submission.documents)
    main = main_document(documents)
    others = [document for document in (*documents, *submission.supplied) if document is not main]
    own = [*others, main] if main.kind in _TEMPLATE_KINDS else others
    library = Library([*stored_templates, *own])
    literal = _takes_literal_values(main)
    texts = checked_texts(main.body, submission.parameters)
    given = {name: escape(value) if literal else value for name, value in texts.items()}
    problems = [*warnings, *validate(main, library, submitting=True, parameters=given)]
    for name, value in submission.parameters.items():
        if character := unusable_character(name + value):
            problems.append(Problem(f"The parameter {name!r} holds {character}.", "Pass binary data as an artifact."))
    for document in others:
        problems += problems_of_supplied(document, library)
    _refuse_errors(problems)

    workflow = _with_parameters(dict(as_workflow(main.body)), given)
    sources = sources_of(main, workflow, others, stored_templates)
    spec, values = sources.spec, sources.parameters
    objects = [document.body for document in sources.objects]
    request = [main.body, [document.body for document in others], dict(submission.parameters)]
    return Prepared(
        workflow=workflow,
        library=[*(body for _, body in sources.templates), *(body for body in objects if body["kind"] != "Secret")],
        secrets=[body for body in objects if body["kind"] == "Secret"],
        parameters={name: unescape(value) for name, value in values.items()} if literal else values,
        priority=spec.get("priority", 0),
        suspended=spec.get("suspend", False),
        shutdown=spec.get("shutdown", ""),
        warnings=list(dict.fromkeys(problems)),
        digest=hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest(),
        sources=sources,
    )


def sources_of(
    main: Document, workflow: Mapping[str, Any], others: Sequence[Document], stored: Sequence[Mapping[str, Any]]
) -> Sources:
    """Takes valid documents. `workflow` is the one that `main` starts."""
    own = [*others, main] if main.kind in _TEMPLATE_KINDS else others
    library = Library(map(normalized, [*stored, *(document.body for document in own)]))
    ready = normalized(workflow)
    written = {(each.kind, each.body["metadata"].get("name")): each for each in others}
    templates = []
    for template in referenced_templates(ready, library):
        key = (template["kind"], template["metadata"]["name"])
        templates.append((written.get(key) or Document(template, "/".join(key)), template))
    objects = [document for document in others if document.kind not in _TEMPLATE_KINDS]
    return Sources(main, ready, templates, objects, effective_spec(ready, library))


def main_document(documents: Sequence[Document]) -> Document:
    for kind in _RUNNABLE:
        candidates = [document for document in documents if document.kind == kind]
        if kind in _TEMPLATE_KINDS and len(candidates) > 1:
            candidates = [each for each in candidates if _has_entrypoint(each)] or candidates
        if len(candidates) > 1:
            message = f"The file holds {len(candidates)} documents of kind {kind}, and a run has one."
            raise InvalidDocumentError([located(candidates[1], Problem(message, "Give each a file of its own."))])
        if candidates:
            return candidates[0]
    first = documents[0]
    nothing = Problem("The file holds nothing to run.", f"Give one of these kinds: {', '.join(_RUNNABLE)}.")
    raise InvalidDocumentError(validate(first) or [located(first, nothing)])


def _takes_literal_values(document: Document) -> bool:
    metadata = document.body.get("metadata")
    annotations = metadata.get("annotations") if isinstance(metadata, dict) else None
    return isinstance(annotations, dict) and is_marked(annotations)


def _has_entrypoint(document: Document) -> bool:
    spec = document.body.get("spec")
    return isinstance(spec, dict) and "entrypoint" in spec


def problems_of_supplied(document: Document, library: Library) -> list[Problem]:
    if document.kind in _RUNNABLE and document.kind not in OBJECT_KINDS:
        message = f"A {document.kind} cannot be supplied to a run."
        return [located(document, Problem(message, f"Supply only: {', '.join(OBJECT_KINDS)}.", path=("kind",)))]
    errors = [problem for problem in validate(document, library) if problem.severity == "error"]
    if not errors and not (document.body.get("metadata") or {}).get("name"):
        message = f"The {document.kind} has no name, so nothing can refer to it."
        return [located(document, Problem(message, "Add metadata.name.", path=("metadata",)))]
    return errors


def _with_parameters(workflow: dict[str, Any], values: Mapping[str, str]) -> dict[str, Any]:
    workflow.pop("status", None)
    workflow["metadata"] = workflow.get("metadata") or {}
    if not values:
        return workflow
    arguments = workflow["spec"].get("arguments") or {}
    parameters = {each["name"]: each for each in arguments.get("parameters") or []}
    for name, value in values.items():
        parameters[name] = {**parameters.get(name, {"name": name}), "value": value}
        parameters[name].pop("valueFrom", None)
    arguments = {**arguments, "parameters": list(parameters.values())}
    return {**workflow, "spec": {**workflow["spec"], "arguments": arguments}}


def located(document: Document, problem: Problem) -> Problem:
    return replace(problem, file=document.file, line=document.line_of(problem.path))


def _refuse_errors(problems: list[Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InvalidDocumentError(dict.fromkeys(errors))
