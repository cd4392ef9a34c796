"""What is said of an item, and who said it. These shapes are stored as JSON."""

from typing import Literal, NotRequired, TypedDict

Task = Literal["classes", "boxes", "spans"]
Medium = Literal["image", "text", "audio"]
Source = Literal["person", "model", "confirmed", "imported"]
"""`confirmed` is a model's that a person saw and kept. `imported` came from a file that does not say who made it."""


class Label(TypedDict):
    id: int
    name: str
    colour: str
    key: str | None


class Mark(TypedDict):
    """Where an annotation came from."""

    source: Source
    service: NotRequired[str]
    model: NotRequired[str]
    score: NotRequired[float]


class Place(TypedDict, total=False):
    """Nothing for a class."""

    box: list[float]
    """Left, top, width and height, in pixels."""
    span: list[int]
    """Start and end, in code points. The end is not part of it."""


class Annotation(Mark, Place):
    label: int
