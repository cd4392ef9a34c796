"""Wakes the tuner when a trial's run ends."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from myapp.database import notify_after_commit
from myapp.runs.milestones import Milestone
from myapp.tuning.models import Trial
from myapp.tuning.topics import NEWS

_STUDY_OF_RUN = select(Trial.study_id).where(Trial.run_id == bindparam("run"))


def react(session: Session, milestone: Milestone) -> None:
    """The trial itself is left to the tuner, so a driver never waits for a study's lock."""
    if milestone.step == "ended" and session.connection().scalar(_STUDY_OF_RUN, {"run": milestone.run_id}):
        notify_after_commit(session, NEWS)
