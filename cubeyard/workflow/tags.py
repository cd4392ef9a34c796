"""Finding the `{{...}}` tags in a text."""

from collections.abc import Iterator
from typing import NamedTuple


class Tag(NamedTuple):
    """`text[start:end]` is the tag with its braces. `body` is what they hold, stripped and without the `=`."""

    start: int
    end: int
    body: str
    is_expression: bool


def find_tags(text: str) -> Iterator[Tag]:
    """Each tag runs from a `{{` to the next `}}`, as in Argo, so tags do not nest. An unclosed `{{` is plain text."""
    end = 0
    while (start := text.find("{{", end)) >= 0 and (close := text.find("}}", start + 2)) >= 0:
        end = close + 2
        is_expression = text[start + 2] == "="
        yield Tag(start, end, text[start + 2 + is_expression : close].strip(), is_expression)
