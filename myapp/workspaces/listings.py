"""What a folder's listing takes and gives, in a workspace and in the object storage alike."""

import base64
from datetime import datetime
from typing import Literal

from pydantic import Field

from myapp.errors import InvalidInputError
from myapp.rest import PageQuery, View

EntryKind = Literal["folder", "file", "link", "special"]


class FolderQuery(PageQuery):
    path: str = ""
    """From the top folder, which is the empty path."""
    search: str = Field(default="", max_length=255)
    """Only names that hold this, in any case. In the object storage: that start with it."""


class FileEntry(View):
    name: str
    path: str
    kind: EntryKind
    """`link` leads nowhere or out of the workspace, and `special` is a pipe, socket or device. Neither can be read."""
    size: int | None = None
    modified_at: datetime | None = None
    link_target: str | None = None
    """Set for every symbolic link. One that stays inside the workspace has the kind of what it leads to."""


class FolderListing(View):
    items: list[FileEntry]
    next_cursor: str | None
    """Null on the last page."""
    total: int | None
    """Of all pages. The object storage does not count."""


def encode_cursor(position: bytes) -> str:
    return base64.urlsafe_b64encode(position).decode().rstrip("=")


def decode_cursor(cursor: str) -> bytes:
    try:
        if encode_cursor(position := base64.urlsafe_b64decode(cursor + "==")) == cursor:
            return position
    except ValueError:
        pass
    raise InvalidInputError("The cursor is not the next_cursor of a page. Leave it out to start again.")
