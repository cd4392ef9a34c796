"""Reads bytes as text in their likeliest encoding."""

import codecs
import re

from cubeyard.charsets import guess_encoding

_CONTROLS = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")  # not those of terminals: bell, backspace, escape


def decode(data: bytes, *, complete: bool) -> tuple[str, str] | None:
    """The text and its encoding, or None if it is no text. Unless `complete`, a character may be cut at the end."""
    encoding = guess_encoding(data, complete=complete) or "utf-8"
    text = codecs.getincrementaldecoder(encoding)("replace").decode(data, final=complete)
    oddities = len(_CONTROLS.findall(text)) + text.count("\ufffd") / 10
    return None if oddities > max(1, len(text) / 100) else (text.removeprefix("\ufeff"), encoding)
