"""Paths as the API spells them, and the bytes that they stand for.

A byte of a name that is not UTF-8 is spelled as U+FFFD and two hex digits, so such a file can still be addressed.
"""

import re

from myapp.errors import InvalidInputError

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1024
"""As on macOS. Percent-encoded, it still fits gunicorn's request line."""

_SPELLED_BYTE = re.compile("\ufffd([89A-F][0-9A-F])")
_NEEDS_SPELLING = re.compile("[\udc80-\udcff]|\ufffd(?=[89A-F][0-9A-F])")
_CONTROL = re.compile(rb"[\x00-\x1f\x7f]")

Names = tuple[bytes, ...]


def spell(*names: bytes) -> str:
    def spell_bytes(match: re.Match[str]) -> str:
        return "".join(f"\ufffd{byte:02X}" for byte in match[0].encode(errors="surrogateescape"))

    return _NEEDS_SPELLING.sub(spell_bytes, b"/".join(names).decode(errors="surrogateescape"))


def parse_path(path: str) -> Names:
    """Spare slashes and `.` mean nothing. No names is the top folder."""
    raw = _SPELLED_BYTE.sub(lambda match: chr(0xDC00 + int(match[1], 16)), path).encode(errors="surrogateescape")
    names = tuple(name for name in raw.split(b"/") if name not in (b"", b"."))
    if b".." in names:
        raise InvalidInputError("A path cannot hold `..`. Give it from the top folder down.")
    if b"\0" in raw:
        raise InvalidInputError("A path cannot hold a NUL character.")
    if len(raw) > MAX_PATH_BYTES:
        raise InvalidInputError(f"The path is longer than {MAX_PATH_BYTES:,} bytes.")
    if any(len(name) > MAX_NAME_BYTES for name in names):
        raise InvalidInputError(f"A name is longer than {MAX_NAME_BYTES} bytes. Shorten it.")
    return names


def parse_entry_path(path: str) -> Names:
    if not (names := parse_path(path)):
        raise InvalidInputError("The path is empty. Name a file or folder below the top folder.")
    return names


def parse_new_path(path: str) -> Names:
    """Tasks may make any name, but people get only those that they can see and type."""
    names = parse_entry_path(path)
    if _CONTROL.search(names[-1]) or not names[-1].strip():
        raise InvalidInputError("A name cannot be blank or hold control characters such as line breaks.")
    return names
