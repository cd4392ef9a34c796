"""Routes of claims, and of reading, labelling and reviewing items."""

from pydantic import Field
from sqlalchemy import select

from myapp.accounts.models import User
from myapp.database import utc_now
from myapp.labelling import claims, editing
from myapp.labelling.api.projects import ONE, record
from myapp.labelling.finding import ready, require_item, to_change, to_read
from myapp.labelling.inputs import ClaimInput, ItemLabels, ItemReview, ItemSkip, Number
from myapp.labelling.models import Item, LabelUse, State
from myapp.labelling.progress import progress_of
from myapp.labelling.showing import LISTED_CHARACTERS, item_views
from myapp.labelling.views import ClaimsView, ItemsView, ItemView, LabellingProgress
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate
from myapp.rest.fields import Text

router = Router("Labelling")


class ItemsQuery(PageQuery):
    state: State | None = None
    label: Number | None = None
    """Its id."""
    labeller: Text | None = None
    """A username."""
    prelabelled: bool | None = None


class HistoryQuery(Input):
    limit: int = Field(default=20, ge=1, le=100)


@router.post(ONE + "/claims")
def claim_items(call: Call, project: str, labelling: str, body: ClaimInput) -> ClaimsView:
    """The items that you hold, and more up to `count`. For ten minutes nobody else is handed them. For developers."""
    found, now = ready(to_change(call.session, call.actor, project, labelling)), utc_now()
    if not claims.is_at_work(call.session, call.actor.id, found, now):
        record(call, found, "begin", queue=body.queue)
    items = claims.claim_items(call.session, call.actor.id, found, body.queue, body.count, now)
    return ClaimsView(
        items=item_views(call.session, found, items),
        expires_at=now + claims.LEASE,
        held_by_others=claims.held_by_others(call.session, call.actor.id, found, body.queue),
    )


@router.delete(ONE + "/claims")
def release_items(call: Call, project: str, labelling: str) -> None:
    """Give back the items that you hold. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    record(call, found, "leave", items=claims.release_claims(call.session, call.actor.id, found))


@router.get(ONE + "/items")
def list_items(call: Call, project: str, labelling: str, query: ItemsQuery) -> Page[ItemView]:
    """A labelling project's items, by their numbers."""
    found = to_read(call.session, call.actor, project, labelling)
    exact = query.model_dump(include={"state", "prelabelled"}, exclude_none=True)
    items = select(Item).filter_by(labelling_id=found.id, **exact)
    if query.label is not None:
        items = items.where(Item.id.in_(select(LabelUse.item_id).filter_by(labelling_id=found.id, label=query.label)))
    if query.labeller is not None:
        items = items.where(Item.labeller_id == select(User.id).filter_by(username=query.labeller).scalar_subquery())
    page = paginate(call.session, items, query, Item.number, lambda each: each)
    return Page(items=item_views(call.session, found, page.items, LISTED_CHARACTERS), next_cursor=page.next_cursor)


@router.get(ONE + "/history")
def list_own_items(call: Call, project: str, labelling: str, query: HistoryQuery) -> ItemsView:
    """The items that you were the last to label, skip or review, newest first."""
    found = to_read(call.session, call.actor, project, labelling)
    own = select(Item).filter_by(labelling_id=found.id, toucher_id=call.actor.id).order_by(Item.touched_at.desc())
    return ItemsView(items=item_views(call.session, found, call.session.scalars(own.limit(query.limit)).all()))


@router.get(ONE + "/items/{item}")
def read_item(call: Call, project: str, labelling: str, item: int) -> ItemView:
    """An item by its number, with its annotations."""
    found = to_read(call.session, call.actor, project, labelling)
    return item_views(call.session, found, [require_item(call.session, found, item)])[0]


@router.put(ONE + "/items/{item}/annotations")
def label_item(call: Call, project: str, labelling: str, item: int, body: ItemLabels) -> ItemView:
    """Label an item. A model's annotations that are sent unchanged count as confirmed. For developers."""
    found = ready(to_change(call.session, call.actor, project, labelling))
    editing.label_item(call.session, call.actor, found, row := require_item(call.session, found, item), body)
    record(call, found, "label", item=item)
    return item_views(call.session, found, [row])[0]


@router.post(ONE + "/items/{item}/skip")
def skip_item(call: Call, project: str, labelling: str, item: int, body: ItemSkip) -> ItemView:
    """Set an item aside, so that nobody is handed it. For developers."""
    found = ready(to_change(call.session, call.actor, project, labelling))
    editing.skip_item(call.session, call.actor, row := require_item(call.session, found, item), body)
    record(call, found, "skip", item=item)
    return item_views(call.session, found, [row])[0]


@router.post(ONE + "/items/{item}/review")
def review_item(call: Call, project: str, labelling: str, item: int, body: ItemReview) -> ItemView:
    """Accept an item, perhaps corrected, or send it back with a comment. For developers."""
    found = ready(to_change(call.session, call.actor, project, labelling))
    editing.review_item(call.session, call.actor, found, row := require_item(call.session, found, item), body)
    record(call, found, "review", item=item, verdict=body.verdict)
    return item_views(call.session, found, [row])[0]


@router.post(ONE + "/reopening")
def reopen_skipped_items(call: Call, project: str, labelling: str) -> LabellingProgress:
    """Hand out the skipped items again. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    editing.reopen_skipped(call.session, found)
    record(call, found, "reopen")
    return progress_of(call.session, found)
