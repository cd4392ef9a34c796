"""Text for people, from the command line and the client. Internal."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from unicodedata import combining, east_asian_width

# C0 and C1 controls, line separators, what reverses the direction of text, and bytes that were not UTF-8.
_CONTROLS = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SHOWN_CHARACTERS = 60
_SHOWN_NAMES = 40


def harmless(text: str) -> str:
    """One line, with each control character spelled out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(2 if east_asian_width(c) in "WF" else not combining(c) for c in text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def fitted(text: str, width: int) -> str:
    """Harmless, and at most so many columns wide."""
    text = harmless(text[: width + 1])
    if width_of(text) <= width:
        return text
    while text and width_of(text) >= width:
        text = text[:-1]
    return f"{text}…"


def elapsed(start: datetime | None, end: datetime | None) -> str:
    """Until now, if there is no end."""
    if start is None:
        return ""
    seconds = max(0, ((end or datetime.now(UTC)) - start).total_seconds())
    if seconds < 60:
        return f"{seconds:.0f} s" if end is None else f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def size_text(size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, 4)
    return f"{size / 1024**power:.1f} {' KMGT'[power]}iB" if power else f"{size} B"


def quoted(text: str) -> str:
    shown = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
    return "`" + "".join(each if each.isprintable() else ascii(each)[1:-1] for each in shown) + "`"


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _SHOWN_NAMES
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + (f" and {rest} more" if rest > 0 else "")


def first_line(error: BaseException) -> str:
    """Libraries follow their message with advice for programmers, or with a native stack."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
