"""The one way in which an item's annotations and state are written. The caller has locked its labelling project."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from myapp.labelling.annotations import Annotation
from myapp.labelling.models import DONE, Item, LabelUse, State


def change_item(item: Item, state: State, annotations: list[Annotation]) -> None:
    """By a person, or on their behalf. Call `count_labels` afterwards."""
    item.state, item.annotations = state, annotations
    item.prelabelled = item.prelabelled and state in ("open", "skipped")
    item.revision = item.guarded_revision = item.revision + 1


def takes_suggestions(item: Item) -> bool:
    return item.state in ("open", "skipped") and all(each["source"] == "model" for each in item.annotations)


def suggest(item: Item, annotations: list[Annotation]) -> None:
    """A person who has the item open may still save: theirs counts. Call `count_labels` afterwards."""
    item.annotations, item.prelabelled = annotations, True
    item.revision += 1


def count_labels(session: Session, items: Sequence[Item]) -> None:
    session.execute(delete(LabelUse).where(LabelUse.item_id.in_([item.id for item in items])))
    uses = [
        {"item_id": item.id, "labelling_id": item.labelling_id, "label": label, "times": n, "done": item.state in DONE}
        for item in items
        for label, n in Counter(each["label"] for each in item.annotations).items()
    ]
    if uses:
        session.execute(insert(LabelUse), uses)
