"""From stored rows to views."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session, object_session

from cubeyard.dsl.literals import is_marked, unescape
from myapp.clusters.models import KUBERNETES, ResourceGroup
from myapp.engine.artifacts import stored_key
from myapp.runs.artifacts import is_downloadable
from myapp.runs.models import Run, RunEvent, RunNode
from myapp.runs.queueing.models import WAITS_FOR_GROUP, WAITS_FOR_PROJECT, RunPlacement
from myapp.runs.queueing.places import place_of
from myapp.runs.submitting import Submitted
from myapp.runs.views import EventView, ListedRun, MetricView, NodeSummary, NodeView, RunSummary, RunView, SubmittedRun

_EXPLANATION = ("phase", "message", "reason", "cause", "next_step")
_RUN_COLUMNS = (
    *_EXPLANATION,
    *("name", "cause_node_id", "attempt", "suspended", "shutdown", "trace_id", "labels", "priority"),
    *("display_name", "created_at", "started_at", "finished_at"),
)
_NODE_COLUMNS = (
    *_EXPLANATION,
    *("number", "attempt", "replaced", "name", "display_name", "label", "type", "owner_id", "finished_at"),
)


def run_summary(run: Run) -> RunSummary:
    return RunSummary(**_run_fields(run))


def listed_run(run: Run, metrics: list[MetricView]) -> ListedRun:
    return ListedRun(**_run_fields(run), metrics=metrics)


def run_view(session: Session, run: Run) -> RunView:
    origin = session.scalar(select(Run.uid).filter_by(id=run.resubmitted_from_id)) if run.resubmitted_from_id else None
    more = {"parameters": run.parameters, "annotations": run.annotations, "outputs": _values(run.outputs or {})}
    admitted_to = select(ResourceGroup.name).join(RunPlacement).where(RunPlacement.run_id == run.id)
    group = session.scalar(admitted_to) if run.cluster.kind == KUBERNETES else None
    return RunView.model_validate({**_run_fields(run), **more, "resubmitted_from": origin, "group": group})


def submitted_view(session: Session, submitted: Submitted) -> SubmittedRun:
    return SubmittedRun(run=run_view(session, submitted.run), warnings=submitted.warnings, created=submitted.created)


def node_summary(node: RunNode) -> NodeSummary:
    return NodeSummary(**_node_fields(node))


def node_view(run: Run, node: RunNode) -> NodeView:
    values = {side: _values(node.details.get(side, {})) for side in ("inputs", "outputs")}
    if is_marked(run.annotations):
        for parameter in values["inputs"]["parameters"]:
            parameter["value"] = parameter["value"] and unescape(parameter["value"])
    return NodeView.model_validate({**_node_fields(node), **values, "template_ref": node.details.get("template_ref")})


def event_view(event: RunEvent) -> EventView:
    return EventView.model_validate(event, from_attributes=True)


def _run_fields(run: Run) -> dict[str, Any]:
    return {
        **{name: getattr(run, name) for name in _RUN_COLUMNS},
        "id": run.uid,
        "project": run.project.name,
        "cluster": run.cluster.name,
        "creator": run.creator.username if run.creator else None,
        "experiment": run.experiment.name if run.experiment else None,
        "progress": {"ended": run.ended_task_count, "total": run.task_count},
        **(_place_in_queue(run) if run.reason in (WAITS_FOR_GROUP, WAITS_FOR_PROJECT) else {}),
    }


def _place_in_queue(run: Run) -> dict[str, Any]:
    """The stored cause leaves the place out, or each admission would rewrite every waiting run."""
    session = object_session(run)
    if not (session and run.cause and (place := place_of(session, run.id))):
        return {}
    why = run.cause.partition(": ")[2]
    return {"queue": place, "cause": f"The run is number {place.place} of {place.length} in the queue: {why}"}


def _node_fields(node: RunNode) -> dict[str, Any]:
    details = node.details
    sizes = details.get("logs", {})
    return {
        **{name: getattr(node, name) for name in _NODE_COLUMNS},
        "id": node.node_id,
        "template": details.get("template_name") or details.get("template_ref", {}).get("template"),
        "boundary_id": details.get("boundary_id"),
        "parents": details.get("parents", []),
        "hook": details.get("hooked", False),
        "cached": details.get("memoization", {}).get("hit", False),
        "logs": [{"container": name, "size": size if node.finished_at else None} for name, size in sizes.items()],
        "gang": details.get("gang"),
        "artifacts": [one["name"] for one in details.get("outputs", {}).get("artifacts", []) if is_downloadable(one)],
        "created_at": node.started_at,
        "started_at": node.running_at,
    }


def _values(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "parameters": [
            {
                "name": one["name"],
                "value": one.get("value"),
                "default": one.get("valueFrom", {}).get("default", one.get("default")),
                "enum": one.get("enum", []),
                "description": one.get("description", ""),
            }
            for one in values.get("parameters", [])
        ],
        "artifacts": [
            {
                "name": one["name"],
                "path": one.get("path"),
                "key": stored_key(one),
                "url": one.get("http", {}).get("url"),
                "archive": next((kind for kind in ("none", "tar", "zip") if kind in one.get("archive", {})), None),
                "downloadable": is_downloadable(one),
            }
            for one in values.get("artifacts", [])
        ],
        "result": values.get("result"),
        "exit_code": values.get("exitCode"),
    }
