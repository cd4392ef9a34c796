"""Hands each person items that nobody else has. The caller has locked the labelling project, so claims take turns."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.orm import Session

from myapp.labelling.inputs import Queue
from myapp.labelling.models import Claim, Item, LabellingProject

LEASE = timedelta(minutes=10)
_STATES = {"label": ("open", "returned"), "review": ("labelled",)}


def claim_items(
    session: Session, user_id: int, labelling: LabellingProject, queue: Queue, count: int, now: datetime
) -> list[Item]:
    """Those that the person holds, and more up to `count`. Claims beyond these are given back."""
    others = (Claim.labelling_id == labelling.id, Claim.user_id != user_id)
    session.execute(delete(Claim).where(*others, Claim.expires_at <= now))
    held = select(Item).join(Claim).where(Claim.labelling_id == labelling.id, Claim.user_id == user_id)
    items = [each for each in session.scalars(held.order_by(Claim.turn)) if each.state in _STATES[queue]][:count]
    release_claims(session, user_id, labelling)
    for wanted in _preferences(queue, user_id):
        if len(items) == count:
            break
        is_free = ~exists().where(Claim.item_id == Item.id) & Item.id.not_in([each.id for each in items])
        free = select(Item).where(Item.labelling_id == labelling.id, wanted, is_free)
        items += session.scalars(free.order_by(Item.number).limit(count - len(items)))
    session.add_all(
        Claim(item_id=item.id, labelling_id=labelling.id, user_id=user_id, turn=turn, expires_at=now + LEASE)
        for turn, item in enumerate(items)
    )
    return items


def release_claims(session: Session, user_id: int, labelling: LabellingProject) -> int:
    return session.connection().execute(delete(Claim).filter_by(labelling_id=labelling.id, user_id=user_id)).rowcount


def is_at_work(session: Session, user_id: int, labelling: LabellingProject, now: datetime) -> bool:
    holds = select(Claim.item_id).filter_by(labelling_id=labelling.id, user_id=user_id).where(Claim.expires_at > now)
    touched = select(Item.id).filter_by(labelling_id=labelling.id, toucher_id=user_id)
    return any(session.scalar(each.limit(1)) for each in (holds, touched.where(Item.touched_at > now - LEASE)))


def held_by_others(session: Session, user_id: int, labelling: LabellingProject, queue: Queue) -> int:
    held = select(Item.state).join(Claim).where(Claim.labelling_id == labelling.id, Claim.user_id != user_id)
    return sum(state in _STATES[queue] for state in session.scalars(held))


def _preferences(queue: Queue, user_id: int) -> list[ColumnElement[bool]]:
    """People mend their own items first, and review their own last."""
    labeller = func.coalesce(Item.labeller_id, 0)  # which also keeps the database to the index of the queue
    if queue == "label":
        return [(Item.state == "returned") & (labeller == user_id), Item.state == "open", Item.state == "returned"]
    return [(Item.state == "labelled") & (labeller != user_id), Item.state == "labelled"]
