"""What people ask of labelling projects, in requests and in the arguments of operations."""

from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from cubeyard.tables.options import ReadOptions
from myapp.labelling.annotations import Medium, Task
from myapp.rest import Input
from myapp.rest.fields import Text

MAX_LABELS = 1000
MAX_ANNOTATIONS = 2000
"""Of one item."""

Format = Literal["coco", "yolo", "csv", "label-studio"]
FORMATS: dict[Task, list[Format]] = {
    "classes": ["csv", "label-studio"],
    "boxes": ["coco", "yolo", "csv", "label-studio"],
    "spans": ["csv", "label-studio"],
}
Queue = Literal["label", "review"]
Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
Key = Annotated[str, Field(pattern=r"^[0-9a-z]$")]
Prose = Annotated[Text, Field(max_length=10_000)]
Number = Annotated[int, Field(ge=0, lt=2**31)]


class LabelInput(Input):
    name: Text
    colour: Colour | None = None
    """As #rrggbb. By default the next of a palette."""
    key: Key | None = None
    """A digit or a small letter. By default the first free digit."""


class LabelChange(Input):
    """What is left out stays."""

    name: Text | None = None
    colour: Colour | None = None
    key: Key | None = None
    """Null takes its key away."""


class LabellingProjectInput(Input):
    name: Text
    dataset: Text
    """NAME or NAME@NUMBER"""
    task: Task
    labels: list[LabelInput] = Field(default=[], max_length=MAX_LABELS)
    several: bool = False
    """Whether an item may have any number of classes, and not exactly one."""
    medium: Medium | None = None
    """Which of the dataset's files are items. By default its images, or else its sounds, or else its texts."""
    text_column: Text | None = None
    """For a table."""
    instructions: Prose = ""


class LabellingProjectChange(Input):
    instructions: Prose


class AnnotationInput(Input):
    label: int
    """Its id."""
    box: Annotated[list[FiniteFloat], Field(min_length=4, max_length=4)] | None = None
    """Left, top, width and height, in the image's pixels."""
    span: Annotated[list[int], Field(min_length=2, max_length=2)] | None = None
    """Start and end, in code points. The end is not part of it."""


Annotations = Annotated[list[AnnotationInput], Field(max_length=MAX_ANNOTATIONS)]


class ItemLabels(Input):
    revision: int
    """The item's, as it was read. If someone has changed it since, the answer is 409 `outdated`."""
    annotations: Annotations


class ItemSkip(Input):
    revision: int
    comment: Prose = ""


class ItemReview(Input):
    revision: int
    verdict: Literal["accept", "return"]
    annotations: Annotations | None = None
    """With `accept`: the corrected ones."""
    comment: Prose = ""
    """Needed with `return`."""


class ClaimInput(Input):
    queue: Queue = "label"
    count: int = Field(default=1, ge=1, le=10)
    """How many to hold: the one in hand, and those to fetch ahead."""


class PrelabelInput(Input):
    service: Text
    threshold: float | None = Field(default=None, ge=0, le=1)
    """What has a lower score is left out. By default 0.5, and 0 where an item has exactly one class."""
    again: bool = False
    """Also replace what a model has said before."""
    limit: Number | None = None
    """At most so many items."""
    names: dict[Text, Text] = Field(default={}, max_length=MAX_LABELS)
    """The label for each of the model's classes, where they are named differently."""
    path: str = Field(default="predict", max_length=200, pattern=r"^[\w./:-]*$")
    """Where a plain service is asked, below its address."""


class LabelExportInput(Input):
    format: Format
    dataset: Text | None = None
    """Which gets the new version. By default the labelling project's name and the format's."""
    include: Literal["accepted", "done", "all"] = "done"
    """`done` is labelled or accepted. `all` adds what a model has pre-labelled, marked as the model's."""


class LabelImportInput(Input):
    """Give `upload` or `dataset`."""

    format: Format
    upload: Text | None = None
    """The id of a finished upload: a file, a folder or an archive."""
    dataset: Text | None = None
    """NAME or NAME@NUMBER of a dataset that holds the labels' files."""
    path: Text | None = None
    """The file or folder in it, if it has several that could be meant."""
    add_labels: bool = True
    """Add labels that the labelling project lacks. Otherwise their items are reported and left as they are."""
    overwrite: bool = False
    """Also replace the labels of items that are done."""
    options: ReadOptions = ReadOptions()
    """How to read a CSV file, as for any table."""
