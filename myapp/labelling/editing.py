"""What people do to an item: label, skip and review it. The caller has locked its labelling project."""

from collections.abc import Sequence

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.database import utc_now
from myapp.errors import ConflictError, InvalidInputError, OutdatedError
from myapp.labelling.annotations import Annotation
from myapp.labelling.checking import fitted, identity_of
from myapp.labelling.inputs import AnnotationInput, ItemLabels, ItemReview, ItemSkip
from myapp.labelling.models import Claim, Item, LabellingProject, State
from myapp.labelling.storing import change_item, count_labels


def label_item(session: Session, actor: Actor, labelling: LabellingProject, item: Item, given: ItemLabels) -> None:
    _check_is_current(item, given.revision)
    annotations = _with_sources(labelling, item, given.annotations, given.revision)
    item.labeller_id, item.reviewer_id, item.corrected, item.comment = actor.id, None, False, ""
    _finish(session, actor, item, "labelled", annotations)


def skip_item(session: Session, actor: Actor, item: Item, given: ItemSkip) -> None:
    _check_is_current(item, given.revision)
    if item.state in ("labelled", "accepted"):
        raise ConflictError(f"Item {item.number} is {item.state}, so it cannot be skipped. Change its labels instead.")
    item.comment = given.comment or item.comment
    _finish(session, actor, item, "skipped", item.annotations)


def review_item(session: Session, actor: Actor, labelling: LabellingProject, item: Item, given: ItemReview) -> None:
    _check_is_current(item, given.revision)
    if item.state in ("open", "skipped"):
        raise ConflictError(f"Item {item.number} is {item.state}, so there is nothing to review. Label it first.")
    annotations = item.annotations
    if given.verdict == "return" and (not given.comment.strip() or given.annotations is not None):
        raise InvalidInputError("Send an item back with a comment that says what to mend, and without annotations.")
    if given.annotations is not None:
        annotations = _with_sources(labelling, item, given.annotations, given.revision)
        item.corrected |= set(map(identity_of, annotations)) != set(map(identity_of, item.annotations))
    item.reviewer_id, item.comment = actor.id, given.comment
    _finish(session, actor, item, "accepted" if given.verdict == "accept" else "returned", annotations)


def reopen_skipped(session: Session, labelling: LabellingProject) -> None:
    skipped = update(Item).filter_by(labelling_id=labelling.id, state="skipped")
    session.execute(skipped.values(state="open"), execution_options={"synchronize_session": False})


def _check_is_current(item: Item, seen: int) -> None:
    if not item.guarded_revision <= seen <= item.revision:
        by = f" by {item.toucher.username}" if item.toucher else ""
        raise OutdatedError(f"Item {item.number} has been changed{by} since you read it. Read it again.")


def _with_sources(
    labelling: LabellingProject, item: Item, given: Sequence[AnnotationInput], seen: int
) -> list[Annotation]:
    """What the person left as it was keeps its source, and what of that was a model's is now confirmed."""
    stored = {identity_of(each): each for each in item.annotations} if seen == item.revision else {}
    annotations = [stored.get(identity_of(each), each) for each in fitted(labelling, item, list(map(_own, given)))]
    return [{**each, "source": "confirmed"} if each["source"] == "model" else each for each in annotations]


def _own(given: AnnotationInput) -> Annotation:
    annotation = Annotation(label=given.label, source="person")
    if given.box is not None:
        annotation["box"] = given.box
    if given.span is not None:
        annotation["span"] = given.span
    return annotation


def _finish(session: Session, actor: Actor, item: Item, state: State, annotations: list[Annotation]) -> None:
    change_item(item, state, annotations)
    item.toucher_id, item.touched_at = actor.id, utc_now()
    count_labels(session, [item])
    session.execute(delete(Claim).filter_by(item_id=item.id))
    session.expire(item, ["labeller", "reviewer", "toucher"])
