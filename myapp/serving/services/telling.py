"""Makes a user's change known: to the audit log, the timeline, the leader and the gateways."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit
from myapp.serving.models import Revision, Service
from myapp.serving.specs import Rollout
from myapp.serving.topics import EVERYONE


def announce(session: Session, actor: Actor, verb: str, service: Service, **details: object) -> None:
    record_change(session, actor, f"service.{verb}", service.name or "", service.project_id, **details)
    notify_after_commit(session, *EVERYONE)


def share_in_words(rollout: Rollout) -> str:
    """What a canary or a shadow gets."""
    part = f"{rollout.percent:g}% of the requests"
    if rollout.mode == "shadow":
        return f"a copy of {part}"
    if rollout.header is None:
        return part
    marked = f"with the header `{rollout.header.name}: {rollout.header.value}`"
    return f"{part}, and all {marked}" if rollout.percent else f"the requests {marked}"


def numbers_in_words(revisions: Sequence[Revision]) -> str:
    """As in "revisions 2, 3 and 5"."""
    *first, last = (str(each.number) for each in revisions)
    return f"revisions {', '.join(first)} and {last}" if first else f"revision {last}"
