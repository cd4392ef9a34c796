"""Turns rows into views."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.models import User
from myapp.data.datasets.views import file_address
from myapp.database import utc_now
from myapp.labelling.inputs import FORMATS
from myapp.labelling.models import Claim, Item, LabellingProject
from myapp.labelling.progress import counts_of
from myapp.labelling.views import ItemView, LabellingProjectView

LISTED_CHARACTERS = 200
_OF_PROJECT = ("name", "instructions", "task", "medium", "text_column", "several", "labels", "left_out", "created_at")
_OF_ITEM = (
    *("number", "path", "width", "height", "state", "annotations"),
    *("prelabelled", "revision", "corrected", "comment", "touched_at"),
)


def labelling_views(session: Session, labellings: Sequence[LabellingProject]) -> list[LabellingProjectView]:
    counts = counts_of(session, [each.id for each in labellings])
    return [
        LabellingProjectView(
            **{name: getattr(each, name) for name in _OF_PROJECT},
            dataset=each.version.reference,
            formats=FORMATS[each.task],
            ready=each.item_count is not None,
            operation=each.listing_uid if each.item_count is None else None,
            counts=counts[each.id],
            creator=_name_of(each.creator),
        )
        for each in labellings
    ]


def labelling_view(session: Session, labelling: LabellingProject) -> LabellingProjectView:
    return labelling_views(session, [labelling])[0]


def item_views(
    session: Session, labelling: LabellingProject, items: Sequence[Item], characters: int | None = None
) -> list[ItemView]:
    claims = select(Claim.item_id, User.username).join(Claim.user).where(Claim.expires_at > utc_now())
    holders = dict(session.execute(claims.where(Claim.labelling_id == labelling.id)).all())
    return [
        ItemView(
            **{name: getattr(each, name) for name in _OF_ITEM},
            url=file_address(labelling.version, each.path) if each.path and labelling.medium != "text" else None,
            text=each.text and each.text[:characters],
            labeller=_name_of(each.labeller),
            reviewer=_name_of(each.reviewer),
            claimed_by=holders.get(each.id),
        )
        for each in items
    ]


def _name_of(user: User | None) -> str | None:
    return user.username if user else None
