"""From a task's input to the text of a table: which file, and in which encoding."""

import gzip
import io
import re
from pathlib import Path
from typing import IO

from cubeyard.jobs.errors import JobError, listed, quoted

_BLOCK_BYTES = 256 * 1024
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be"]
# Korean's cp949 is not guessed: with it, half of all short Chinese tables are taken for Korean.
_LEGACY_ENCODINGS = ["gb18030", "big5", "cp932", "cp1251", "cp1252"]
_BIG5_LEADS = set(range(0xA4, 0xC0)) - set("°²µ".encode("cp1252"))  # an ASCII byte may complete these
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
        is_wide = block.count(0) * 50 > len(block)  # at least the delimiters and line ends
        if not is_wide:
            block += file.readline(_BLOCK_BYTES)
            while block and block.isascii():  # the first accent may come late
                block = file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES)
            if _is_mostly_utf8(block):
                return "utf-8"
            block = b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    from charset_normalizer import from_bytes

    candidates = _WIDE_ENCODINGS if is_wide else ["cp1252"] if _has_lone_accents(block) else _LEGACY_ENCODINGS
    if (guess := from_bytes(block, cp_isolation=candidates, threshold=0.5).best()) is None:
        raise JobError("The data is not text in a known encoding: save it as UTF-8 CSV, or set Encoding.")
    name = guess.encoding.replace("_", "-")
    print(f"The data is not UTF-8, and is read as {name}. If names look wrong, set Encoding.")
    return name


def _is_mostly_utf8(block: bytes) -> bool:
    """One damaged character is an error to report by line, not a reason to garble all the others."""
    text = block.decode(errors="replace")
    return text.count("\ufffd") * 10 <= len(text) - len(text.encode("ascii", "ignore")) or text.encode() == block


def _has_lone_accents(block: bytes) -> bool:
    """Other scripts come in runs of high bytes. The detector has no view on a lone one, as in `José` or `5 €`."""
    runs = re.findall(rb"[\x80-\xff]+", block)
    return sum(len(run) == 1 and run[0] not in _BIG5_LEADS for run in runs) >= 0.9 * len(runs)


def _open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    with path.open("rb") as file:
        is_compressed = file.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if is_compressed else path.open("rb")
