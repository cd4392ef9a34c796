"""The one spelling of a document that the engine reads."""

import json
from collections.abc import Mapping
from typing import Any, cast

from cubeyard.workflow.models import API_VERSION, Workflow
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.scalars import number_text
from cubeyard.workflow.shapes import ListOf, MapOf, Shape, Struct, entry_shape, field_shape, shape_of_kind

_PLURALS = {
    "Synchronization": {"mutex": "mutexes", "semaphore": "semaphores"},
    "CronWorkflowSpec": {"schedule": "schedules"},
}
_ORIGIN_LABELS = {
    "WorkflowTemplate": "workflows.argoproj.io/workflow-template",
    "ClusterWorkflowTemplate": "workflows.argoproj.io/cluster-workflow-template",
    "CronWorkflow": "workflows.argoproj.io/cron-workflow",
}


def normalized(body: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with Argo 4's plural fields, parameter values as text, and no nulls outside loop items."""
    return cast(dict[str, Any], _normalized(dict(body), shape_of_kind(body.get("kind"))))


def as_workflow(body: Mapping[str, Any]) -> Workflow:
    """The Workflow that submitting this document starts. Raises InvalidDocumentError for a kind that does not run."""
    kind = body.get("kind")
    if kind == "Workflow":
        return cast(Workflow, body)
    if not isinstance(kind, str) or kind not in _ORIGIN_LABELS:
        raise InvalidDocumentError([Problem(f"A {kind} cannot be run.", "Give a Workflow, or a template of one.")])
    own, spec = body.get("metadata") or {}, body["spec"]
    inherited = own
    if kind == "CronWorkflow":
        inherited, spec = spec.get("workflowMetadata") or {}, spec["workflowSpec"]
    name = own.get("name") or (own.get("generateName") or "").rstrip("-") or "workflow"
    metadata = {"generateName": f"{name}-", "labels": {_ORIGIN_LABELS[kind]: name, **(inherited.get("labels") or {})}}
    if inherited.get("annotations"):
        metadata["annotations"] = dict(inherited["annotations"])
    if own.get("namespace"):
        metadata["namespace"] = own["namespace"]
    return cast(Workflow, {"apiVersion": API_VERSION, "kind": "Workflow", "metadata": metadata, "spec": spec})


def _normalized(value: object, shape: Shape) -> object:
    if shape == "any-string":
        return _as_text(value)
    if isinstance(value, list):
        inner = entry_shape(shape)
        return [_normalized(_null_entry(inner) if entry is None else entry, inner) for entry in value]
    if not isinstance(value, dict):
        return value
    if not isinstance(shape, Struct):
        blank = "" if shape == MapOf("str") else None
        return {
            key: _normalized(blank if child is None else child, field_shape(shape, key)) for key, child in value.items()
        }
    fields: dict[str, Any] = {
        key: _normalized(child, field_shape(shape, key)) for key, child in value.items() if child is not None
    }
    for singular, plural in _PLURALS.get(shape.name, {}).items():
        if (only := fields.pop(singular, None)) and only not in fields.get(plural, []):
            fields[plural] = [*fields.get(plural, []), only]
    return fields


def _null_entry(shape: Shape) -> object:
    """A null in a list keeps its place as an empty value, as it does in Argo."""
    if isinstance(shape, Struct):
        return {}
    if isinstance(shape, ListOf):
        return []
    return "" if shape in ("str", "any-string") else None


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return number_text(value)
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
