"""From a file's bytes to its lines."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from cubeyard.charsets import guess_encoding, is_wide
from cubeyard.tables.cells import BLOCK_CHARACTERS, OnFault
from cubeyard.tables.formats import open_bytes
from cubeyard.tables.problems import SKIP, Choice, TableError
from cubeyard.wording import first_line, quoted

LONGEST_LINE = 16 * 1024 * 1024
_BLOCK_BYTES = 256 * 1024
_TELLING_BLOCKS = 16
_FAMILIAR = {"cp1252": "Windows-1252", "cp1251": "Windows-1251", "gb18030": "GBK", "cp932": "Shift JIS"}


def encoding_text(encoding: str) -> str:
    return f"{encoding} ({_FAMILIAR[encoding]})" if encoding in _FAMILIAR else encoding


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path = path
        self.encoding = encoding or _find_encoding(path)
        self.share_read = 0.0
        self.notes: list[tuple[int | None, str]] = []
        if not encoding and not self.encoding.startswith("utf-"):
            guess = f"The text is not UTF-8, and is read as {encoding_text(self.encoding)}."
            self.notes.append((None, f"{guess} If it looks wrong, name its encoding."))

    def lines(self, on_fault: OnFault) -> Iterator[str]:
        return chain.from_iterable(self.chunks(on_fault))

    def chunks(self, on_fault: OnFault) -> Iterator[list[str]]:
        """Of lines. A faulty one comes out empty, so that the others keep their numbers."""
        size, number = max(self._path.stat().st_size, 1), 1
        with open_bytes(self._path) as (content, file):
            try:  # bytes that do not fit become lone surrogates, so that their line can be named
                text = io.TextIOWrapper(content, self.encoding, errors="surrogateescape", newline="")
                while chunk := text.read(BLOCK_CHARACTERS) + text.readline(LONGEST_LINE):
                    lines, self.share_read = io.StringIO(chunk, newline="").readlines(), file.tell() / size
                    if len(lines[-1]) >= LONGEST_LINE:
                        number += len(lines) - 1
                        message = f"Line {number} is longer than {LONGEST_LINE:,} characters."
                        raise TableError(message, "Save the table with one row a line.", line=number)
                    if "\ufeff" in chunk or "\x1a" in chunk:  # joined files bring their marks, and DOS ends one with ^Z
                        lines = [line.lstrip("\ufeff\x1a") or "\n" for line in lines]
                    yield from self._around_damage(lines, number, on_fault) if _is_damaged(chunk) else [lines]
                    number += len(lines)
            except LookupError:
                raise TableError(f"There is no encoding {quoted(self.encoding)}.", "Name another.") from None
            except UnicodeError as error:
                message = f"The data cannot be decoded as {self.encoding} ({first_line(error)})."
                raise TableError(message, "Save it as UTF-8, or name its encoding.") from None

    def _around_damage(self, lines: list[str], number: int, on_fault: OnFault) -> Iterator[list[str]]:
        start = 0
        for at, line in enumerate(lines):
            if _is_damaged(line):
                yield lines[start:at]
                on_fault(self._damage(number + at, line))
                lines[at], start = "\n", at
        yield lines[start:]

    def _damage(self, number: int, line: str) -> TableError:
        if "\0" in line:
            message = f"Line {number} holds a NUL character, so the file is damaged or is not text."
            return TableError(message, "Export it again.", line=number, choices=[SKIP])
        others = [name for name in ("cp1252", "gb18030") if name != self.encoding]
        choices = [Choice(f"Read it as {_FAMILIAR[name]}", {"encoding": name}) for name in others]
        message = f"Line {number} is not {self.encoding} text."
        return TableError(
            message, "Save the file as UTF-8, or name its encoding.", line=number, choices=[*choices, SKIP]
        )


def _is_damaged(text: str) -> bool:
    try:
        return b"\0" in text.encode()
    except UnicodeEncodeError:
        return True


def _find_encoding(path: Path) -> str:
    with open_bytes(path) as (content, _):
        sample = content.read(_BLOCK_BYTES)
        if sample.startswith(codecs.BOM_UTF8):
            return "utf-8"
        if not is_wide(sample):
            sample += content.readline(_BLOCK_BYTES)
            blocks = iter(lambda: content.read(_BLOCK_BYTES) + content.readline(_BLOCK_BYTES), b"")
            if sample.isascii():  # the first accent may come late
                sample = next((block for block in blocks if not block.isascii()), b"")
            sample += b"".join(block for _, block in zip(range(_TELLING_BLOCKS), blocks, strict=False))
            sample = b"\n".join(line for line in sample.splitlines() if not line.isascii()).replace(b"\0", b"")
    if (name := guess_encoding(sample[:_BLOCK_BYTES], complete=len(sample) <= _BLOCK_BYTES)) is None:
        raise TableError("The data is not text in a known encoding.", "Save it as UTF-8, or name its encoding.")
    return name
