"""Whose a task's study is, and what it is called."""

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, find_actor
from myapp.accounts.models import User
from myapp.errors import ConflictError
from myapp.names import NAME_LENGTH
from myapp.runs.models import Run

TaskKey = tuple[int, int]
"""The run's id and the node's number."""


def owner_of(session: Session, run: Run) -> Actor:
    if (actor := find_actor(session, User.id == run.creator_id) if run.creator_id else None) is None:
        raise ConflictError("Whoever started the run is no longer an active user.")
    return actor


def study_name(text: str) -> str:
    plain = "".join(each if each.isprintable() and each != "/" else " " for each in text)
    return plain.strip()[:NAME_LENGTH].strip(". ") or "study"
