"""Turns what a file or a model states into an item's annotations."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import cast

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Annotation
from myapp.labelling.formats.shapes import Finding
from myapp.labelling.models import Item


def annotation_of(finding: Finding, item: Item, label_ids: Mapping[str, int]) -> Annotation:
    if finding.label not in label_ids:
        raise InvalidInputError(f"There is no label {excerpt(finding.label)!r}.")
    annotation = cast(Annotation, {"label": label_ids[finding.label], **finding.mark})
    if finding.box is not None:
        sides = (item.width or 0, item.height or 0) * 2 if finding.is_relative else (1,) * 4
        annotation["box"] = [value * side for value, side in zip(finding.box, sides, strict=True)]
    if finding.span is not None:
        annotation["span"] = _span_of(finding.span, finding.quote, item.text or "")
    return annotation


def overshoot(box: Sequence[float], item: Item) -> float:
    """By how many pixels it leaves the image."""
    x, y, width, height = box
    return max(0, -x, -y, x + width - (item.width or math.inf), y + height - (item.height or math.inf))


def _span_of(span: list[int], quote: str | None, text: str) -> list[int]:
    """Tools in a browser may count UTF-16 units, or a CRLF as one character. The quoted text tells."""
    if not quote or _agree(text[span[0] : span[1]], quote):
        return span
    for widths in (_in_units(text), _without_returns(text)):
        positions = {offset: index for index, offset in enumerate(accumulate(widths, initial=0))}
        start, end = (positions.get(each, 0) for each in span)
        if start < end and _agree(text[start:end], quote):
            return [start, end]
    if text[span[0] : span[1]].split() == quote.split():  # a cell that was trimmed
        return span
    found = excerpt(text[span[0] : span[1]], 60)
    raise InvalidInputError(f"The span {span[0]} to {span[1]} covers {found!r}, and not {excerpt(quote, 60)!r}.")


def _in_units(text: str) -> list[int]:
    return [1 + (character > "\uffff") for character in text]


def _without_returns(text: str) -> list[int]:
    return [0 if character == "\n" and text[index - 1 : index] == "\r" else 1 for index, character in enumerate(text)]


def _agree(covered: str, quote: str) -> bool:
    """Label Studio spells a line break as \\n."""
    return covered == quote or covered.replace("\r\n", "\n") in (quote, quote.replace("\\n", "\n"))
