"""The spellings in which a secret is looked for in logs."""

import base64
import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus

MIN_MASKED_BYTES = 6
"""Anything shorter turns up in ordinary text, where the gaps would both spoil the log and give the value away."""
MAX_ENCODED_BYTES = 32 * 1024
"""A longer value is looked for only as it is."""
_BASE64_WIDTHS = (64, 76)  # of openssl, and of base64(1) and MIME
_AS_GO_ESCAPES = {ord(each): f"\\u{ord(each):04x}" for each in "<>&"}


def can_be_masked(value: bytes) -> bool:
    return len(value.strip()) >= MIN_MASKED_BYTES


def spellings(values: Iterable[bytes]) -> list[bytes]:
    return list(dict.fromkeys(spelling for value in values if can_be_masked(value) for spelling in _spellings(value)))


@lru_cache(maxsize=256)
def _spellings(value: bytes) -> tuple[bytes, ...]:
    """Lines count one by one, so they are found however they are indented or ended, and none waits for the next."""
    lines = [line.strip() for line in value.splitlines()]
    found = list(lines)
    if any(len(line) < MIN_MASKED_BYTES and any(map(_is_telling, line)) for line in lines):
        found += [value.strip(), b"\r\n".join(value.strip().splitlines())]
    for whole in {value, value.strip()} if len(value) <= MAX_ENCODED_BYTES else ():
        found += [*_escaped(whole), *_in_base64(whole)]
    return tuple(spelling for spelling in dict.fromkeys(found) if len(spelling) >= MIN_MASKED_BYTES)


def _is_telling(byte: int) -> bool:
    return byte not in b"{}[](),;-"


def _escaped(value: bytes) -> Iterator[bytes]:
    text = value.decode(errors="surrogateescape")
    in_json = [json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]]
    spelled = [
        *(quote(value, safe) for safe in ("", "/", "!*'()")),  # the last as JavaScript does
        quote_plus(value),
        *in_json,
        in_json[0].replace("/", "\\/"),
        in_json[1].translate(_AS_GO_ESCAPES),
        repr(text)[1:-1],
        repr(value)[2:-1],
        *text.replace("'", "'\\''").splitlines(),  # as `set -x` shows it
    ]
    return (each.encode(errors="surrogateescape").strip() for each in spelled)


def _in_base64(value: bytes) -> Iterator[bytes]:
    for shift in range(3):  # inside a longer text, as in `user:password`: the characters that depend on it alone
        inner = slice((8 * shift + 5) // 6, 8 * (shift + len(value)) // 6)
        yield base64.b64encode(bytes(shift) + value)[inner]
        yield base64.urlsafe_b64encode(bytes(shift) + value)[inner]
    for whole in (value, value + b"\n"):  # the latter from `echo`
        yield (encoded := base64.b64encode(whole))
        for width in _BASE64_WIDTHS:
            yield from (encoded[start : start + width] for start in range(0, len(encoded), width))
