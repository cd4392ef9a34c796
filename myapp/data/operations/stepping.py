"""The bridge: a step orders an operation, passes its news to the run's timeline, and ends as it does."""

import json
from collections.abc import Mapping
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.duties import duty_of
from myapp.data.operations.bridging import BRIDGES, Step
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.starting import start_operation
from myapp.data.operations.views import why_waiting
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.projects.access import require_project
from myapp.runs.attending import (
    TaskKey,
    finish_step,
    is_told,
    locked_step,
    once_key,
    owner_of,
    parameters_of,
    report,
)
from myapp.runs.models import Run, RunNode
from myapp.runs.step_arguments import given_of

_PERCENT_STEP = 25


def advance(installation: Installation, key: TaskKey) -> bool:
    with installation.database.read() as session:  # most looks find nothing new, and then lock nothing
        operation, node = _operation_of(session, key), session.get(RunNode, key)
        if node and operation and operation.phase in UNFINISHED and not _news(session, node, operation):
            return False
    with installation.database.write() as session:
        if (node := locked_step(session, key)) is None:
            return True
        run, duty = session.get_one(Run, node.run_id), duty_of(node.details["inputs"])
        assert duty
        begin, end = BRIDGES[duty]
        if (operation := _operation_of(session, key)) is None:
            actor, given = owner_of(session, run), given_of(parameters_of(run, node))
            project = require_project(session, actor, run.project.name, "developer")
            order = begin(Step(session, installation, actor, project, run, node, given))
            start_operation(
                session,
                actor,
                project,
                order.kind,
                order.arguments,
                title=order.title,
                target=order.target,
                once_key=once_key(run, node),
                step=key,
            )
            return False
        if operation.failure:
            raise ConflictError(_in_words(operation.failure))
        if operation.result is not None:
            outcome = end(operation.result)
            finish_step(session, node, outcome.outputs, f"{node.label} {outcome.message.removesuffix('.')}.")
            return True
        if news := _news(session, node, operation):
            report(session, run, node, *news)
        return False


def abandoned_operations(session: Session) -> list[Operation]:
    """Those whose step waits no longer, since its run was stopped or its time ran out."""
    waits = select(RunNode.number).join(Run, Run.id == RunNode.run_id)
    waits = waits.where(RunNode.run_id == Operation.run_id, RunNode.number == Operation.node_number)
    waits = waits.where(Run.finished_at.is_(None), RunNode.finished_at.is_(None), RunNode.replaced.is_(False))
    of_steps = select(Operation).where(Operation.phase.in_(UNFINISHED), Operation.node_number.is_not(None))
    return list(session.scalars(of_steps.where(~waits.exists())))


def _in_words(failure: Mapping[str, Any]) -> str:
    choices = (f"{each['label']}: {json.dumps(each['options'], ensure_ascii=False)}" for each in failure["choices"])
    offered = "; ".join(choices)
    return " ".join(filter(None, (failure["message"], failure["next_step"], offered and f"The options are: {offered}")))


def _operation_of(session: Session, key: TaskKey) -> Operation | None:
    return session.scalar(select(Operation).filter_by(run_id=key[0], node_number=key[1]))


def _news(session: Session, node: RunNode, operation: Operation) -> tuple[str, str | None] | None:
    """A message that the timeline lacks, and its next step."""
    next_step = None
    if waiting := why_waiting(session, operation):
        message, next_step = waiting.cause, waiting.next_step
    elif progress := operation.progress:
        done, total = progress["done"], progress["total"]
        percent = min(done * 100 // total, 99) // _PERCENT_STEP * _PERCENT_STEP if done and total else 0
        message = f"{progress['stage']}, {percent}% done." if percent else f"{progress['stage']}."
    elif operation.attempt > 1:
        message = f"Its process was stopped, so it began again (attempt {operation.attempt})."
    else:
        return None
    message = f"{node.label}: {message}"
    return None if is_told(session, node, message) else (message, next_step)
