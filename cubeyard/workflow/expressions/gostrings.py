"""Go's strings, which are bytes: an offset counts UTF-8 bytes, and a cut may fall inside a character.

A byte that is not UTF-8 travels as a lone surrogate (Python's `surrogateescape`).
"""

import binascii
import re
from collections.abc import Callable

from .errors import ExpressionError
from .limits import spend, spend_text

SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
SURROGATE = re.compile("[\ud800-\udfff]")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


def to_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return SURROGATE.sub("\ufffd", text).encode()


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def upper(text: str) -> str:
    return text.upper() if text.isascii() else _change_case(text, str.upper)


def lower(text: str) -> str:
    return text.lower() if text.isascii() else _change_case(text.replace("İ", "i"), str.lower)


def _change_case(text: str, change: Callable[[str], str]) -> str:
    """Go maps one character to one: `ß` does not become `SS`."""
    spend(len(text) // 8)
    return text.translate({ord(char): changed for char in set(text) if len(changed := change(char)) == 1})


def trim(text: str, characters: str = SPACES) -> str:
    distinct = "".join(set(characters))
    spend_text(len(text) * (len(distinct) // 64))
    return text.strip(distinct)


def split(text: str, separator: str, limit: int = -1) -> list[str]:
    """At most `limit` parts, if that is positive. An empty separator splits into characters."""
    count = text.count(separator) + 1 if separator else len(text)
    count = min(count, limit) if limit >= 0 else count
    spend(count // 2)
    if count == 0:
        return []
    return text.split(separator, count - 1) if separator else [*text[: count - 1], text[count - 1 :]]


def join(parts: list[str], separator: str) -> str:
    spend_text(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


def replace(text: str, old: str, new: str, limit: int = -1) -> str:
    count = text.count(old)
    spend_text(len(new) * (min(count, limit) if limit >= 0 else count))
    return text.replace(old, new, limit)


def repeat(text: str, count: int) -> str:
    if count < 0:
        raise ExpressionError(f"the count is negative ({count})")
    spend_text(len(text) * count)
    return text * count


def encode_base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def decode_base64(text: str) -> str:
    packed = text.replace("\r", "").replace("\n", "")
    valid = match.end() if (match := _BASE64.match(packed)) else 0
    if valid == len(packed):
        return from_bytes(binascii.a2b_base64(packed))
    if not packed[:valid].endswith("=") and (stray := re.search("[^A-Za-z0-9+/]", packed[valid : valid + 4])):
        valid += stray.start()
    raise ExpressionError(f"illegal base64 data at input byte {valid}")


def last_index(text: str, part: str) -> int:
    """Searches forwards in the reversed text, since Python's `rfind` can take quadratic time."""
    data, wanted = to_bytes(text), to_bytes(part)
    found = data[::-1].find(wanted[::-1])
    return len(data) - len(wanted) - found if found >= 0 else -1
