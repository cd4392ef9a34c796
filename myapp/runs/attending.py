"""For subjects that carry out a suspend step of a run, such as a search or a deployment."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.dsl.literals import is_marked, unescape
from cubeyard.workflow.duties import FAILURE, duty_of
from myapp.accounts.actors import Actor, find_actor
from myapp.accounts.models import User
from myapp.database import utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError
from myapp.runs.models import Run, RunEvent, RunNode
from myapp.runs.retention.holds import lock_run
from myapp.runs.steering import answer_step
from myapp.runs.timeline import Entry, record

TaskKey = tuple[int, int]
"""The run's id and the node's number."""
_LONGEST_CAUSE = 2000


def awaits_answer(node: RunNode) -> bool:
    return node.finished_at is None and node.resume_with is None and not node.replaced


def locked_step(session: Session, key: TaskKey) -> RunNode | None:
    """With its run locked, if it still awaits its answer."""
    lock_run(session, key[0])
    node = session.get(RunNode, key, populate_existing=True)
    return node if node and awaits_answer(node) else None


def owner_of(session: Session, run: Run) -> Actor:
    if (actor := find_actor(session, User.id == run.creator_id) if run.creator_id else None) is None:
        raise ConflictError("Whoever started the run is no longer an active user.")
    return actor


def parameters_of(run: Run, node: RunNode) -> dict[str, str]:
    """As their user wrote them."""
    given = {each["name"]: str(each.get("value", "")) for each in node.details["inputs"]["parameters"]}
    return {name: unescape(text) for name, text in given.items()} if is_marked(run.annotations) else given


def once_key(run: Run, node: RunNode) -> str:
    """Stored with a step's effect, so that a repeated step finds it and has no second one."""
    return f"{run.uid}/{node.number}"


def is_told(session: Session, node: RunNode, message: str) -> bool:
    attempt = select(Run.attempt).filter_by(id=node.run_id).scalar_subquery()
    told = select(RunEvent.id).filter_by(run_id=node.run_id, node_id=node.node_id, attempt=attempt, message=message)
    return session.scalar(told.limit(1)) is not None


def report(session: Session, run: Run, node: RunNode, message: str, next_step: str | None = None) -> None:
    entry = Entry("reported", utc_now(), message, node_id=node.node_id, next_step=next_step)
    record(session, run.id, run.attempt, [entry])


def finish_step(session: Session, node: RunNode, offered: Mapping[str, str], message: str) -> None:
    """Gives it those of the outputs that it declares. Its run must be locked."""
    wanted = {each["name"]: each for each in node.details.get("outputs", {}).get("parameters", ())}
    if missing := [name for name, each in wanted.items() if name not in offered and "default" not in each["valueFrom"]]:
        fail_step(session, node, f"it has no output {missing[0]!r}. It has: {', '.join(offered)}")
    else:
        answer_step(session, node, {name: offered[name] for name in wanted if name in offered}, message)


def fail_step(session: Session, node: RunNode, cause: str) -> None:
    duty = duty_of(node.details["inputs"])
    assert duty
    answer_step(
        session, node, {FAILURE: duty.failure_prefix + excerpt(cause.strip().removesuffix("."), _LONGEST_CAUSE)}
    )
