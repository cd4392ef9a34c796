"""Tells a file's format by its content, since a name may be missing or wrong."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from cubeyard.tables.problems import TableError
from cubeyard.wording import first_line

if TYPE_CHECKING:  # the built-in jobs' image has no pydantic
    from cubeyard.tables.options import Format

_FOREIGN = {
    b"%pdf-": "a PDF document",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
    b"<?xml": "an XML document",
    b"\x89png": "an image",
    b"\xff\xd8\xff": "an image",
    b"sqlite format 3": "a SQLite database",
    b"arrow1": "an Arrow file",
}
_JSON = re.compile(rb'(\s*(//|#|```)[^\r\n]*[\r\n])*\s*(\[\s*)?\{\s*["}]')


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The content, unpacked if it is gzip, and the file beneath, whose position tells the progress."""
    with path.open("rb") as file:
        try:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file, file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise TableError(f"The data is a damaged gzip file: {first_line(error)}.", "Pack it again.") from None


def find_format(path: Path) -> "Format":
    with open_bytes(path) as (content, _):
        start = content.read(4096)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "excel"
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # whatever its encoding
    for magic, kind in _FOREIGN.items():
        if start.lower().startswith(magic) or text.lstrip().lower().startswith(magic):
            raise TableError(f"The data is {kind}, not a table.", "Save it as CSV.")
    return "jsonl" if _JSON.match(text) else "csv"
