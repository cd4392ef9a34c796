"""Counts items by state, label and person. Each count reads one index, and no item."""

from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.models import User
from myapp.labelling.models import DONE, Item, LabellingProject, LabelUse
from myapp.labelling.views import ItemCounts, LabellingProgress, LabelProgress, PersonProgress


def counts_of(session: Session, labelling_ids: Collection[int]) -> dict[int, ItemCounts]:
    counts: dict[int, Counter[str]] = {each: Counter(total=0, done=0) for each in labelling_ids}
    groups = (Item.labelling_id, Item.state, Item.prelabelled)
    tally = select(*groups, func.count()).where(Item.labelling_id.in_(counts)).group_by(*groups)
    for labelling_id, state, is_prelabelled, count in session.execute(tally):
        shares = {"total": count, state: count, "done": count * (state in DONE), "prelabelled": count * is_prelabelled}
        counts[labelling_id].update(shares)
    return {labelling_id: ItemCounts(**each) for labelling_id, each in counts.items()}


def progress_of(session: Session, labelling: LabellingProject) -> LabellingProgress:
    return LabellingProgress(
        counts=counts_of(session, [labelling.id])[labelling.id],
        labels=_by_label(session, labelling),
        people=_by_person(session, labelling),
    )


def _by_label(session: Session, labelling: LabellingProject) -> list[LabelProgress]:
    tally = select(LabelUse.label, func.count(), func.sum(LabelUse.times)).group_by(LabelUse.label)
    rows = session.execute(tally.filter_by(labelling_id=labelling.id, done=True))
    used = {label: LabelProgress(label=label, items=items, annotations=times) for label, items, times in rows}
    return [
        used.get(each["id"]) or LabelProgress(label=each["id"], items=0, annotations=0) for each in labelling.labels
    ]


def _by_person(session: Session, labelling: LabellingProject) -> list[PersonProgress]:
    groups = (Item.state, Item.prelabelled, Item.labeller_id, Item.reviewer_id)  # in the order of the index
    worked_on = (Item.labelling_id == labelling.id, Item.state.in_((*DONE, "returned")))
    work: dict[int | None, Counter[str]] = defaultdict(lambda: Counter(labelled=0, returned=0, reviewed=0))
    for state, _, labeller, reviewer, count in session.execute(
        select(*groups, func.count()).where(*worked_on).group_by(*groups)
    ):
        work[labeller]["labelled" if state in DONE else "returned"] += count
        work[reviewer]["reviewed"] += count
    users = select(User.id, User.username).where(User.id.in_(work.keys() - {None})).order_by(User.username)
    return [PersonProgress(username=name, **work[user_id]) for user_id, name in session.execute(users)]
