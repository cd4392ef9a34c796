"""Whether annotations fit their item. People's, a model's and a file's pass the same rules."""

import math
from collections.abc import Sequence

from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Annotation
from myapp.labelling.inputs import MAX_ANNOTATIONS
from myapp.labelling.models import Item, LabellingProject

_DECIMALS = 2  # of a pixel: finer than any hand, and it survives the formats that store fractions of the image
_SHAPES = {"classes": None, "boxes": "box", "spans": "span"}


def fitted(labelling: LabellingProject, item: Item, annotations: Sequence[Annotation]) -> list[Annotation]:
    """With boxes cut to the image, and each annotation once."""
    known = {each["id"] for each in labelling.labels}
    distinct: dict[object, Annotation] = {}
    for given in annotations:
        if given["label"] not in known:
            raise InvalidInputError(f"There is no label with the id {given['label']}. It may have been removed.")
        shape = _SHAPES[labelling.task]
        if [name for name in ("box", "span") if name in given] != ([shape] if shape else []):
            wanted = f"a {shape}, and no other shape" if shape else "no box or span"
            raise InvalidInputError(f"In a labelling project of {labelling.task}, an annotation has {wanted}.")
        annotation = placed(given, item)
        distinct.setdefault(identity_of(annotation), annotation)
    if len(distinct) > MAX_ANNOTATIONS:
        raise InvalidInputError(f"An item has at most {MAX_ANNOTATIONS:,} annotations, not {len(distinct):,}.")
    if labelling.task == "classes" and not labelling.several and len(distinct) != 1:
        raise InvalidInputError(f"An item of this labelling project has exactly one class, not {len(distinct)}.")
    return list(distinct.values())


def placed(annotation: Annotation, item: Item) -> Annotation:
    if "span" in annotation:
        _check_span(annotation["span"], len(item.text or ""))
    return {**annotation, "box": _box_within(annotation["box"], item)} if "box" in annotation else annotation


def identity_of(annotation: Annotation) -> tuple[float, ...]:
    """What it says, whoever said it."""
    return (annotation["label"], *annotation.get("box", ()), *annotation.get("span", ()))


def _box_within(box: Sequence[float], item: Item) -> list[float]:
    x, y, width, height = box
    shown = f"[{', '.join(f'{each:g}' for each in box)}]"
    if not all(map(math.isfinite, box)) or width <= 0 or height <= 0:
        raise InvalidInputError(f"The box {shown} needs a width and a height above 0.")
    left, right = (round(min(max(0.0, each), item.width or 0), _DECIMALS) for each in (x, x + width))
    top, bottom = (round(min(max(0.0, each), item.height or 0), _DECIMALS) for each in (y, y + height))
    if left == right or top == bottom:
        raise InvalidInputError(f"The box {shown} covers nothing of the image's {item.width} by {item.height} pixels.")
    return [float(left), float(top), round(float(right - left), _DECIMALS), round(float(bottom - top), _DECIMALS)]


def _check_span(span: Sequence[int], length: int) -> None:
    if not 0 <= span[0] < span[1] <= length:
        raise InvalidInputError(f"The span {span[0]} to {span[1]} is no part of the text's {length:,} code points.")
