"""What requests say about datasets and uploads."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from cubeyard.tables.options import ReadOptions
from myapp.data.datasets import limits
from myapp.data.datasets.models import PATH_BYTES, DatasetKind
from myapp.rest import Input
from myapp.rest.fields import Text

Description = Annotated[Text, Field(max_length=10_000)]


class DatasetChange(Input):
    description: Description


class DatasetVersionInput(Input):
    """Give `upload`, `base` or both."""

    upload: Text | None = None
    """The id of an upload of yours whose parts have all come."""
    base: Text | None = None
    """A version whose files it has too: a number, `latest`, or NAME@NUMBER of another dataset."""
    remove: list[Text] = Field(default=[], max_length=10_000)
    """Files or folders of the base that it does not have."""
    folder: Text = Field(default="", max_length=PATH_BYTES)
    """Where in the version the uploaded files go."""
    kind: DatasetKind | None = None
    """Otherwise the dataset's, or what the files look like."""
    description: Description = ""
    options: ReadOptions = ReadOptions()
    unpack: bool = True
    """Whether archives that come alone stand for their files."""

    @model_validator(mode="after")
    def _has_files(self) -> Self:
        if not self.upload and not self.base:
            raise ValueError("give `upload`, `base` or both")
        if self.remove and not self.base:
            raise ValueError("`remove` needs a `base`")
        return self


class UploadedFile(Input):
    path: Text
    size: int = Field(ge=0)


class UploadInput(Input):
    files: list[UploadedFile] = Field(min_length=1)
    """Their bytes are sent one file after the other, in this order, and cut into parts wherever those end."""
    name: Text = Field(default="", max_length=255)
    """For lists and for the version's origin, such as that of the files' folder. Otherwise their paths give one."""
    part_size: int = Field(default=limits.PART_BYTES, ge=limits.SMALLEST_PART_BYTES, le=limits.LARGEST_PART_BYTES)
    fingerprint: Text | None = Field(default=None, max_length=200)
    """Any text that changes when a file does. With it, an unfinished upload of the same files is given instead."""
