"""Reads numbers and durations from fields that may have held a tag until now."""

import re
from datetime import UTC, datetime, timedelta

from cubeyard.workflow.expressions import parse_duration
from myapp.engine.diagnosis import SetupError, excerpt

_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,18}")
LONGEST_SECONDS = 290 * 365 * 86400
"""About where Go's durations end. It also keeps every deadline within `datetime`'s range."""


def whole_number(value: object, field: str) -> int:
    if not _WHOLE_NUMBER.fullmatch(str(value)):
        raise SetupError("BadValue", f"`{field}` is `{excerpt(str(value))}`, which is no whole number", _CORRECT)
    return int(str(value))


def seconds(value: object, field: str) -> timedelta:
    return timedelta(seconds=max(0, min(whole_number(value, field), LONGEST_SECONDS)))


def duration(value: object, field: str) -> timedelta:
    """A Go duration such as `1h30m`, or a bare number of seconds."""
    if _WHOLE_NUMBER.fullmatch(str(value)):
        return seconds(value, field)
    try:
        return parse_duration(str(value))
    except ValueError:
        cause = f"`{field}` is `{excerpt(str(value))}`, which is no duration such as `90s` or `1h30m`"
        raise SetupError("BadValue", cause, _CORRECT) from None


def in_words(span: timedelta) -> str:
    total = span.total_seconds()
    if total < 1:
        return f"{total * 1000:.0f} ms"
    if total < 60:
        return f"{round(total, 1):g} s"
    minutes, rest = divmod(round(total), 60)
    hours, minutes = divmod(minutes, 60)
    return " ".join(f"{amount} {unit}" for amount, unit in ((hours, "h"), (minutes, "min"), (rest, "s")) if amount)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


_CORRECT = "Correct the field or the parameter that it comes from."
