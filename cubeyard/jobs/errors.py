"""The failure that a user can mend, and the wording that its messages share."""

from collections.abc import Sequence

_SHOWN_CHARACTERS = 60
_SHOWN_NAMES = 40


class JobError(Exception):
    """Its message becomes the last line of the task's log, in place of a traceback."""


def quoted(text: str) -> str:
    shown = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
    return "`" + "".join(each if each.isprintable() else ascii(each)[1:-1] for each in shown) + "`"


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _SHOWN_NAMES
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + (f" and {rest} more" if rest > 0 else "")


def first_line(error: BaseException) -> str:
    """Libraries follow their message with advice for programmers, or with a native stack."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")


def in_bytes(count: float) -> str:
    for unit, size in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count:.0f} bytes"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
