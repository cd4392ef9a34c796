"""Reads bytes as text in their likeliest encoding."""

import codecs
import re

from charset_normalizer import from_bytes

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LEGACY = ["gb18030", "big5", "cp932", "cp1251", "cp1252"]
"""Those that the built-in jobs choose from, so that a table is shown as they will read it. More would misread more."""
_CONTROLS = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")  # not those of terminals: bell, backspace, escape


def decode(data: bytes, *, complete: bool) -> tuple[str, str] | None:
    """The text and its encoding, or None if it is no text. Unless `complete`, a character may be cut at the end."""
    if data.count(0) * 50 > len(data) or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = _detect(data, _WIDE) or "utf-8"
    elif _is_mostly_utf8(data):
        encoding = "utf-8"
    else:
        lines = data.splitlines(keepends=True)
        whole = lines if complete else lines[:-1] or lines
        encoding = _detect(b"".join(line for line in whole if not line.isascii()), _LEGACY) or "utf-8"
    text = codecs.getincrementaldecoder(encoding)("replace").decode(data, final=complete)
    oddities = len(_CONTROLS.findall(text)) + text.count("\ufffd") / 10
    return None if oddities > max(1, len(text) / 100) else (text.removeprefix("\ufeff"), encoding)


def _is_mostly_utf8(data: bytes) -> bool:
    """A stray byte in a log is no reason to garble all its other characters."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    return text.count("\ufffd") * 10 <= len(text) - len(text.encode("ascii", "ignore"))


def _detect(data: bytes, candidates: list[str]) -> str | None:
    match = from_bytes(data, cp_isolation=candidates, threshold=0.5).best()
    return match.encoding.replace("_", "-") if match else None
