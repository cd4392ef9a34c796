"""Labelling projects, items and progress as the API shows them."""

from datetime import datetime

from myapp.labelling.annotations import Medium, Source, Task
from myapp.labelling.inputs import Format
from myapp.labelling.models import State
from myapp.rest import View


class LabelView(View):
    id: int
    """Stays when it is renamed."""
    name: str
    colour: str
    key: str | None


class ItemCounts(View):
    total: int
    done: int
    """Labelled or accepted."""
    open: int = 0
    skipped: int = 0
    labelled: int = 0
    """And not yet reviewed."""
    returned: int = 0
    accepted: int = 0
    prelabelled: int = 0
    """Of those that are open or skipped, how many hold a model's labels."""


class LabellingProjectView(View):
    name: str
    instructions: str
    dataset: str
    """NAME@NUMBER"""
    task: Task
    medium: Medium
    text_column: str | None
    several: bool
    labels: list[LabelView]
    formats: list[Format]
    """Those that can hold its labels."""
    ready: bool
    """Whether its items are listed."""
    operation: str | None
    """Until then, the id of the operation that lists them."""
    left_out: list[str]
    """Why files or rows of the dataset are no items."""
    counts: ItemCounts
    creator: str | None
    created_at: datetime


class AnnotationView(View):
    label: int
    box: list[float] | None = None
    """Left, top, width and height, in the image's pixels."""
    span: list[int] | None = None
    """Start and end, in code points. The end is not part of it."""
    source: Source
    """`confirmed` is a model's that a person saw and kept. `imported` came from a file that names no source."""
    service: str | None = None
    model: str | None = None
    """NAME@NUMBER"""
    score: float | None = None


class ItemView(View):
    number: int
    path: str | None
    """In the dataset version. Null for a row of a table, whose number is the item's."""
    url: str | None
    """Of its image or sound."""
    width: int | None
    height: int | None
    text: str | None
    """In a list, only its first 200 characters."""
    state: State
    annotations: list[AnnotationView]
    prelabelled: bool
    """Its annotations are a model's, and nobody has confirmed them."""
    revision: int
    labeller: str | None
    reviewer: str | None
    corrected: bool
    """By its reviewer."""
    comment: str
    """Why it was sent back or skipped."""
    claimed_by: str | None
    touched_at: datetime | None


class ItemsView(View):
    items: list[ItemView]


class ClaimsView(ItemsView):
    expires_at: datetime
    """Claim again before then to keep them."""
    held_by_others: int
    """Items of this queue that others have in hand."""


class LabelProgress(View):
    label: int
    items: int
    """That are done."""
    annotations: int


class PersonProgress(View):
    username: str
    labelled: int
    """Items that are done."""
    returned: int
    """Sent back to them, and not yet mended."""
    reviewed: int


class LabellingProgress(View):
    counts: ItemCounts
    labels: list[LabelProgress]
    people: list[PersonProgress]
