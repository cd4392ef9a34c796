"""Between the engine's state and the rows that store it."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any, cast

from sqlalchemy import Table, bindparam, insert, select, update
from sqlalchemy.orm import Session

from cubeyard.dsl.names import BLOCK_SUFFIX, LOOP_SUFFIX
from cubeyard.workflow.models import Outputs
from myapp.engine.diagnosis import Diagnosis, excerpt
from myapp.engine.state import Memoization, Node, NodeType, Phase, RunState
from myapp.runs.models import Run, RunNode

_DETAILS = (
    "boundary_id",
    "culprit_id",
    "parents",
    "outbound",
    "template_name",
    "template_ref",
    "template_scope",
    "inputs",
    "outputs",
    "hooked",
    "retried",
    "address",
    "logs",
    "reported",
    "loop_items",
    "usage",
    "gang",
)
"""The keys of `RunNode.details`, beside `memoization` and `host`. Renaming one needs a migration."""
_LABEL_DEPTH = 3

_NODES = cast(Table, RunNode.__table__)
_INSERT_NODE = insert(_NODES)
_UPDATE_NODE = update(_NODES).where(_NODES.c.run_id == bindparam("of_run"), _NODES.c.number == bindparam("of_number"))


def load_state(session: Session, run: Run) -> RunState:
    rows = session.execute(select(_NODES).filter_by(run_id=run.id, replaced=False).order_by(_NODES.c.number))
    return RunState(
        phase=Phase(run.workflow_phase),
        message=run.message,
        started_at=run.started_at,
        finished_at=run.finished_at,
        outputs=cast(Outputs, run.outputs or {}),
        parameters=run.parameters,
        attempt=run.attempt,
        suspended=run.suspended,
        shutdown=run.shutdown,
        shutdown_at=run.shutdown_at,
        nodes=[_node_from(row) for row in rows],
        next_number=run.next_node_number,
    )


def insert_nodes(
    session: Session, run_id: int, revision: int, attempt: int, nodes: Iterable[Node], label: Callable[[Node], str]
) -> None:
    rows = [
        {
            "run_id": run_id,
            "number": node.number,
            "node_id": node.id,
            "attempt": attempt,
            "replaced": False,
            "name": node.name,
            "display_name": node.display_name,
            "label": label(node),
            "type": str(node.type),
            "owner_id": node.owner_id,
            "started_at": node.started_at,
            **_changing(node, revision),
        }
        for node in nodes
    ]
    if rows:
        session.connection().execute(_INSERT_NODE, rows)


def update_nodes(session: Session, run_id: int, revision: int, nodes: Iterable[Node], **columns: object) -> None:
    if rows := [{"of_run": run_id, "of_number": node.number, **_changing(node, revision), **columns} for node in nodes]:
        session.connection().execute(_UPDATE_NODE, rows)


def label_of(node: Node, node_by_id: Callable[[str], Node], workflow_name: str) -> str:
    """`train`, `tune(2).train`, and for the entry point its template's name."""
    names: list[str] = []
    while len(names) < _LABEL_DEPTH and node.boundary_id:
        names.append(excerpt(node.display_name, 80))
        node = node_by_id(node.boundary_id)
        while node.boundary_id and _is_scaffolding(node):
            node = node_by_id(node.boundary_id)
    if node.boundary_id is None and (not names or node.name != workflow_name):
        rest = node.display_name.removeprefix(workflow_name)
        if rest == node.display_name or rest.startswith("."):
            names.append(rest.removeprefix("."))
        else:
            names.append(f"{node.template_name}{rest}")
    return ".".join(reversed(names))


def _is_scaffolding(boundary: Node) -> bool:
    """The DAG that a compiler puts around a loop or a branch adds nothing to a label."""
    return (boundary.template_name or "").endswith((LOOP_SUFFIX, BLOCK_SUFFIX))


def _changing(node: Node, revision: int) -> dict[str, Any]:
    details = {name: value for name in _DETAILS if (value := getattr(node, name))}
    if node.host is not None:
        details["host"] = node.host
    if node.memoization:
        details["memoization"] = asdict(node.memoization)
    diagnosis = node.diagnosis
    return {
        "revision": revision,
        "phase": str(node.phase),
        "message": node.message,
        "reason": diagnosis and diagnosis.reason,
        "cause": diagnosis and diagnosis.cause,
        "next_step": diagnosis and diagnosis.next_step,
        "task_id": node.task_id,
        "running_at": node.running_at,
        "finished_at": node.finished_at,
        "details": details,
    }


def _node_from(row: Any) -> Node:
    memoization = row.details.get("memoization")
    return Node(
        number=row.number,
        id=row.node_id,
        name=row.name,
        display_name=row.display_name,
        type=NodeType(row.type),
        phase=Phase(row.phase),
        message=row.message,
        diagnosis=Diagnosis(row.reason, row.cause, row.next_step) if row.reason else None,
        owner_id=row.owner_id,
        task_id=row.task_id,
        host=row.details.get("host"),
        started_at=row.started_at,
        running_at=row.running_at,
        finished_at=row.finished_at,
        memoization=Memoization(**memoization) if memoization else None,
        **{name: row.details[name] for name in _DETAILS if name in row.details},
    )
