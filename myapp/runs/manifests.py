"""What each task was given to run. A Pod refers to Secrets by name, so none of their values is in it."""

from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import insert
from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.normalizing import normalized
from myapp.engine.actions import Pod, StartTask
from myapp.engine.engine import Turn
from myapp.errors import NotFoundError
from myapp.runs.documents import stored_document
from myapp.runs.models import Run, RunNode, TaskManifest

_FORMAT = 1
_LONGEST_TEXT = 64 * 1024
"""A wide loop would otherwise store its one large argument for each item."""


def record_manifests(session: Session, run_id: int, turn: Turn) -> None:
    """A task is queued once, whereas its start is asked for again after each restart."""
    queued = [each.node for each in turn.changes.transitions if each.step == "queued" and each.node]
    if not queued:
        return
    pods = {action.task_id: action.pod for action in turn.actions if isinstance(action, StartTask)}
    rows = [
        {"run_id": run_id, "node_number": node.number, "document": _document(pods[node.task_id])}
        for node in queued
        if node.task_id in pods
    ]
    if rows:
        session.connection().execute(insert(TaskManifest), rows)


def recorded_manifest(session: Session, node: RunNode) -> dict[str, Any] | None:
    found = session.get(TaskManifest, (node.run_id, node.number))
    return None if found is None else {key: value for key, value in found.document.items() if key != "format"}


def is_whole(manifest: object) -> bool:
    """Whether none of its texts was shortened."""
    if isinstance(manifest, dict | list):
        return all(map(is_whole, manifest.values() if isinstance(manifest, dict) else manifest))
    return not isinstance(manifest, str) or len(manifest) <= _LONGEST_TEXT


def pod_manifest(pod: Mapping[str, Any]) -> dict[str, Any]:
    """In kubectl's order. A list of pods leaves the kind out of its items."""
    metadata = {key: value for key, value in pod["metadata"].items() if key != "managedFields"}
    parts = {"metadata": metadata, "spec": pod["spec"], "status": pod.get("status") or {}}
    return {"apiVersion": "v1", "kind": "Pod", **{key: _shortened(value) for key, value in parts.items()}}


def written_template(session: Session, run: Run, node: RunNode) -> Mapping[str, Any]:
    """The node's template before its tags were filled in."""
    stored = stored_document(session, run)
    library = [normalized(each) for each in stored.library]
    reference = node.details.get("template_ref") or {}
    name = reference.get("template") or node.details.get("template_name")
    scope, _, holder = node.details.get("template_scope", "").partition("/")
    if reference:
        scope, holder = "cluster" if reference.get("clusterScope") else "namespaced", reference["name"]
    kind = {"cluster": "ClusterWorkflowTemplate", "namespaced": "WorkflowTemplate"}.get(scope)
    specs = [each["spec"] for each in library if (each["kind"], each["metadata"]["name"]) == (kind, holder)]
    for template in _templates(specs or [effective_spec(normalized(stored.workflow), Library(library))]):
        if name and template.get("name") == name:
            return template
    raise NotFoundError(f"{node.label} has no named template of its own. The Workflow shows how it was declared.")


def _templates(specs: list[Any]) -> Iterator[Mapping[str, Any]]:
    return (template for spec in specs for template in spec.get("templates", []))


def _document(pod: Pod) -> dict[str, Any]:
    parts = {"name": pod.name, "labels": dict(pod.labels), "annotations": dict(pod.annotations)}
    whole = {**parts, "template": pod.template, "volumes": pod.volumes}
    return {"format": _FORMAT, **{key: _shortened(value) for key, value in whole.items() if value}}


def _shortened(value: object) -> object:
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_shortened(each) for each in value]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value[:_LONGEST_TEXT]}… ({len(value) - _LONGEST_TEXT:,} more characters)"
    return value
