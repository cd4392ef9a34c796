"""Puts a run's transitions into words. No other code words an event of the engine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from sqlalchemy import Table, insert
from sqlalchemy.orm import Session

from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.graph import Transition
from myapp.engine.state import TASK_TYPES, UNSUCCESSFUL, Node, NodeType, Phase, RunState
from myapp.engine.values import in_words
from myapp.runs.milestones import STEPS, Milestone, announce
from myapp.runs.models import EventLevel, RunEvent
from myapp.wake import CHANGES

Label = Callable[[Node], str]

_INSERT_EVENT = insert(cast(Table, RunEvent.__table__))
_WORKERS = TASK_TYPES | {NodeType.CONTAINER}
_UNEXPLAINED = Diagnosis("Failed", "", "Read its log.")


@dataclass(frozen=True, slots=True)
class Entry:
    type: str
    at: datetime
    message: str
    level: EventLevel = "info"
    node_id: str | None = None
    reason: str | None = None
    next_step: str | None = None


def record(session: Session, run_id: int, attempt: int, entries: Iterable[Entry]) -> None:
    told = list(entries)
    rows = [
        {"run_id": run_id, "attempt": attempt, **{name: getattr(entry, name) for name in Entry.__slots__}}
        for entry in told
    ]
    if rows:
        session.connection().execute(_INSERT_EVENT, rows)
    for entry in told:
        if entry.node_id is None and entry.type in STEPS:
            announce(session, Milestone(run_id, attempt, STEPS[entry.type], entry.at))
    notify_after_commit(session, CHANGES)


def entry_for(transition: Transition, state: RunState, label: Label, culprit: Node | None) -> Entry | None:
    """None for what would only repeat another line, such as a group that ends because its last task did."""
    node, step, at = transition.node, transition.step, transition.at
    node_id = node.id if node else None
    subject = label(node) if node else "The run"
    if step == "warning":
        return Entry(step, at, transition.detail, "warning", node_id)
    if step == "reported":
        return Entry(step, at, f"{subject}: {transition.detail}", node_id=node_id)
    if step == "waiting" and (why := transition.diagnosis):
        return Entry(step, at, waiting_sentence(subject, why), "info", node_id, why.reason, why.next_step)
    if node is None:
        return _run_ended(state, label, culprit) if step == "ended" else Entry(step, at, "The run started.")
    if step == "ended":
        return _node_ended(node, subject)
    if step == "started" and node.type not in _WORKERS:
        return None
    words = {
        "queued": "is queued",
        "granted": f"was granted {transition.detail}",
        "staged": f"has its inputs: {transition.detail}",
        "started": f"started with {size} members"
        if node.gang and (size := len(node.gang["members"])) > 1
        else "started",
        "ready": f"is ready at {transition.detail}",
    }
    return Entry(step, at, f"{subject} {words[step]}.", node_id=node_id)


def waiting_sentence(subject: str, why: Diagnosis) -> str:
    return f"{subject} is waiting: {why.cause}."


def failure_of(state: RunState, label: Label, culprit: Node | None) -> Diagnosis:
    """Why the run failed, with a whole sentence as the cause."""
    why = state.diagnosis or _UNEXPLAINED
    cause = why.cause or (culprit.message if culprit else state.message) or "no cause was given"
    if why.reason == "Stopped":
        return Diagnosis(why.reason, f"{cause[0].upper()}{cause[1:]}.", why.next_step)
    return Diagnosis(why.reason, f"{label(culprit) if culprit else 'The run'} failed: {cause}.", why.next_step)


def _run_ended(state: RunState, label: Label, culprit: Node | None) -> Entry:
    assert state.finished_at
    took = f" after {in_words(state.finished_at - state.started_at)}" if state.started_at else ""
    if state.phase not in UNSUCCESSFUL:
        return Entry("ended", state.finished_at, f"The run succeeded{took}.")
    why = failure_of(state, label, culprit)
    message = f"The run ended as {state.phase}{took}. {why.cause}"
    return Entry("ended", state.finished_at, message, "error", None, why.reason, why.next_step)


def _node_ended(node: Node, subject: str) -> Entry | None:
    assert node.finished_at
    at = node.finished_at
    if node.unsuccessful:
        if node.type is NodeType.RETRY and node.culprit_id:
            return Entry(
                "ended", at, f"{subject} is not tried again: {node.message}.", "error", node.id, "RetriesEnded"
            )
        if node.culprit_id or (node.type not in _WORKERS and node.phase is Phase.FAILED):
            return None
        why = node.diagnosis or _UNEXPLAINED
        message = f"{subject} failed: {why.cause or node.message or 'no cause was given'}."
        return Entry("ended", at, message, "error", node.id, why.reason, why.next_step)
    if node.phase is Phase.SKIPPED:
        why_not = "its loop has no items" if node.message.startswith("Skipped") else node.message
        return Entry("skipped", at, f"{subject} was skipped: {why_not}.", node_id=node.id)
    if node.phase is Phase.OMITTED:
        return Entry("skipped", at, f"{subject} was {node.message}.", node_id=node.id)
    if node.memoization and node.memoization.hit:
        return Entry("cached", at, f"{subject} was not run: its outputs came from the cache.", node_id=node.id)
    if node.type not in _WORKERS:
        return None
    span = at - (node.running_at or node.started_at)
    is_blurred = node.host is not None and span.total_seconds() < 1  # Kubernetes tells whole seconds
    took = "within a second" if is_blurred else f"after {in_words(span)}"
    return Entry("ended", at, f"{subject} succeeded {took}.", node_id=node.id)
