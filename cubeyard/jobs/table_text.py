"""From a task's input to the text of a table: which file, and in which encoding."""

import gzip
import io
from pathlib import Path
from typing import IO

from cubeyard.charsets import guess_encoding, is_wide
from cubeyard.jobs.errors import JobError, listed, quoted

_BLOCK_BYTES = 256 * 1024
_OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF document",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
    b'{"': "JSON",
    b"[{": "JSON",
    b"{\n": "JSON",
    b"[\n": "JSON",
}


def table_file(path: Path) -> Path:
    """A script may leave its table in a folder."""
    if not path.is_dir():
        return path
    files = sorted(each for each in path.rglob("*") if each.is_file() and not each.name.startswith("."))
    tables = [each for each in files if {".csv", ".tsv"} & set(map(str.lower, each.suffixes))] or files
    if len(tables) != 1:
        names = listed([str(each.relative_to(path)) for each in tables]) or "no file"
        raise JobError(f"The data is a folder with {names}, but must be one table.")
    return tables[0]


def open_text(path: Path, encoding: str) -> IO[str]:
    """Bytes that do not fit become lone surrogates, so that the reader can name their line."""
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    binary = _open_bytes(path)
    try:
        return io.TextIOWrapper(binary, codec, errors="surrogateescape", newline="")
    except LookupError:
        binary.close()
        raise JobError(f"There is no encoding {quoted(encoding)}.") from None


def find_encoding(path: Path, wanted: str) -> str:
    with _open_bytes(path) as file:
        block = file.read(_BLOCK_BYTES)
        for start, kind in _OTHER_FORMATS.items():
            if block[:64].lstrip().lower().startswith(start.lower()):
                raise JobError(f"The data is {kind}, not a table of text: save it as CSV.")
        if wanted != "auto":
            return wanted
        if not is_wide(block):
            block += file.readline(_BLOCK_BYTES)
            while block and block.isascii():  # the first accent may come late
                block = file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES)
    if (name := guess_encoding(block)) is None:
        raise JobError("The data is not text in a known encoding: save it as UTF-8 CSV, or set Encoding.")
    if name != "utf-8":
        print(f"The data is not UTF-8, and is read as {name}. If names look wrong, set Encoding.")
    return name


def _open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    with path.open("rb") as file:
        is_compressed = file.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if is_compressed else path.open("rb")
