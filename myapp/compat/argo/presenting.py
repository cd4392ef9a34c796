"""A run as the Workflow that Argo Server would return."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.models.kinds import API_VERSION
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.shapes import Shape, entry_shape, field_shape, shape_of_kind
from myapp.compat.argo import labels
from myapp.compat.argo.dialect import Json
from myapp.engine.state import NodeType, Phase
from myapp.engine.values import timestamp
from myapp.runs.documents import workflow_with_status
from myapp.runs.models import Run, RunNode

_EPOCH = datetime.fromtimestamp(0, UTC)


def served(body: Mapping[str, Any]) -> Json:
    """A file may spell a value or a quantity as a number, where clients' models take only text."""
    return dict(_with_quantities_as_text(normalized(body), shape_of_kind(body.get("kind"))))


def shown_phase(phase: str) -> str:
    """Hera's `wait` takes Pending for an end, and a run may be queued for hours."""
    return str(Phase.RUNNING) if phase == Phase.PENDING else phase


def workflow_metadata(run: Run) -> Json:
    derived = {labels.PHASE: shown_phase(run.workflow_phase), labels.COMPLETED: "true" if run.finished_at else "false"}
    own = {name: value for name, value in run.labels.items() if name not in labels.DERIVED}
    return {
        "name": run.name,
        "namespace": run.project.name,
        "uid": run.uid,
        "resourceVersion": str(1 + run.revision + run.wanted_revision),
        "creationTimestamp": timestamp(run.created_at),
        "labels": own | derived | ({labels.CREATOR: run.creator.username} if run.creator else {}),
    }


def workflow_of(session: Session, run: Run) -> Json:
    stored = workflow_with_status(session, run)
    status = {"startedAt": timestamp(run.created_at), **stored.pop("status"), "phase": shown_phase(run.workflow_phase)}
    if run.cause and run.phase == Phase.PENDING:
        status.setdefault("message", run.cause)
    _add_supplied_values(session, run, status.get("nodes", {}))
    return served({**stored, "metadata": stored["metadata"] | workflow_metadata(run)}) | {"status": status}


def list_of(kind: str, items: Sequence[Json], cursor: int | None) -> Json:
    metadata = {} if cursor is None else {"continue": str(cursor)}
    return {"apiVersion": API_VERSION, "kind": f"{kind}List", "metadata": metadata, "items": items}


def with_warnings(body: Json, warnings: Iterable[str]) -> Json:
    if conditions := [{"type": "SpecWarning", "status": "True", "message": each} for each in warnings]:
        status = body.get("status", {})
        return body | {"status": status | {"conditions": [*status.get("conditions", ()), *conditions]}}
    return body


def version_at(changed: datetime) -> str:
    return str((changed - _EPOCH) // timedelta(microseconds=1))


def only_fields(body: Json, fields: str) -> Json:
    """`fields` lists dotted paths to keep, or after a leading `-`, to leave out. Lists add nothing to a path."""
    paths = [path.split(".") for path in fields.removeprefix("-").split(",")]
    return dict(_pruned(body, paths, keep=not fields.startswith("-"))) if fields else body


def _with_quantities_as_text(value: Any, shape: Shape) -> Any:
    if isinstance(value, list):
        return [_with_quantities_as_text(each, entry_shape(shape)) for each in value]
    if isinstance(value, dict):
        return {key: _with_quantities_as_text(each, field_shape(shape, key)) for key, each in value.items()}
    return str(value) if shape == "quantity" else value


def _pruned(value: Any, paths: list[list[str]], *, keep: bool) -> Any:
    if isinstance(value, list):
        return [_pruned(each, paths, keep=keep) for each in value]
    if not isinstance(value, dict):
        return value
    result = {}
    for key, child in value.items():
        below = [path[1:] for path in paths if path[0] == key]
        if below and all(below):
            result[key] = _pruned(child, below, keep=keep)
        elif bool(below) == keep:
            result[key] = child
    return result


def _add_supplied_values(session: Session, run: Run, nodes: Json) -> None:
    if not any(node["type"] == NodeType.SUSPEND and node["phase"] == Phase.RUNNING for node in nodes.values()):
        return
    waiting = select(RunNode.node_id, RunNode.supplied).filter_by(run_id=run.id, replaced=False, finished_at=None)
    for node_id, values in session.execute(waiting):
        for parameter in nodes.get(node_id, {}).get("outputs", {}).get("parameters", []):
            if values and parameter["name"] in values:
                parameter["value"] = values[parameter["name"]]
                del parameter["valueFrom"]
