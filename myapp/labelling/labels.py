"""The label set. Annotations hold a label's id, so renaming one touches no item."""

import unicodedata
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import excerpt
from myapp.errors import AlreadyExistsError, ConflictError, InvalidInputError, NotFoundError
from myapp.labelling.annotations import Label
from myapp.labelling.inputs import MAX_LABELS, LabelChange, LabelInput
from myapp.labelling.models import LabellingProject, LabelUse

NAME_LENGTH = 200
_DIGITS = "1234567890"
_PALETTE = "#2563eb #dc2626 #16a34a #d97706 #9333ea #0891b2 #db2777 #65a30d #92400e #475569".split()  # noqa: SIM905


def add_labels(labelling: LabellingProject, wanted: Sequence[LabelInput]) -> None:
    labels, last_id = list(labelling.labels), labelling.last_label_id
    if len(labels) + len(wanted) > MAX_LABELS:
        raise InvalidInputError(f"A labelling project has at most {MAX_LABELS:,} labels.")
    taken = {each["key"] for each in labels} | {each.key for each in wanted}
    free_keys = (digit for digit in _DIGITS if digit not in taken)
    for each in wanted:
        colour = each.colour or _PALETTE[last_id % len(_PALETTE)]
        last_id += 1
        label = Label(id=last_id, name=each.name, colour=colour.lower(), key=each.key or next(free_keys, None))
        _check(label, labels)
        labels.append(label)
    labelling.labels, labelling.last_label_id = labels, last_id


def change_label(labelling: LabellingProject, label_id: int, change: LabelChange) -> None:
    old = require_label(labelling, label_id)
    new = Label(
        id=label_id,
        name=old["name"] if change.name is None else change.name,
        colour=(change.colour or old["colour"]).lower(),
        key=change.key if "key" in change.model_fields_set else old["key"],
    )
    _check(new, [each for each in labelling.labels if each is not old])
    labelling.labels = [new if each is old else each for each in labelling.labels]


def remove_label(session: Session, labelling: LabellingProject, label_id: int) -> None:
    label = require_label(labelling, label_id)
    uses = select(func.count()).select_from(LabelUse).filter_by(labelling_id=labelling.id, label=label_id)
    if count := session.scalar(uses):
        raise ConflictError(
            f"The label {label['name']!r} is on {count:,} item{'s' * (count > 1)}. Give them another, or rename it."
        )
    labelling.labels = [each for each in labelling.labels if each is not label]


def require_label(labelling: LabellingProject, label_id: int) -> Label:
    if label := next((each for each in labelling.labels if each["id"] == label_id), None):
        return label
    raise NotFoundError(f"The labelling project {labelling.name} has no label with the id {label_id}.")


def ids_by_name(labelling: LabellingProject) -> dict[str, int]:
    return {each["name"]: each["id"] for each in labelling.labels}


def _check(label: Label, others: Sequence[Label]) -> None:
    name, key = label["name"], label["key"]
    if not 0 < len(name) <= NAME_LENGTH or name != name.strip():
        raise InvalidInputError(
            f"The label {excerpt(name)!r} must have 1 to {NAME_LENGTH} characters, and no space at either end."
        )
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise InvalidInputError(f"The label {name!r} cannot hold line breaks or control characters.")
    for other in others:
        if other["name"] == name:
            raise AlreadyExistsError(f"There is already a label {name!r}.")
        if key and other["key"] == key:
            raise ConflictError(f"The key {key} is that of the label {other['name']!r}. Choose another for {name!r}.")
