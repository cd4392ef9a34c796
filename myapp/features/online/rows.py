"""What an online store holds of one entity, and the rules that make it agree with a training set."""

import json
import math
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_write = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class Row(NamedTuple):
    """Its key and its values are stored as they are here."""

    key: str
    """From `encode_key`."""
    event_time: int
    """In microseconds since 1970, in UTC."""
    known_at: int
    """Likewise. In a view without such a column, the event time."""
    written_at: int
    """Likewise: when its push arrived, or when its materialisation began to read."""
    values: str
    """From `encode_values`."""

    @property
    def rank(self) -> tuple[int, int, int]:
        """The higher wins, and of two equal ones that which comes later."""
        return self.event_time, self.known_at, self.written_at

    def has_expired(self, ttl_seconds: int | None, now: int) -> bool:
        """A value that is exactly as old as its time to live still counts."""
        return ttl_seconds is not None and now - self.event_time > ttl_seconds * 1_000_000


def winners(rows: Iterable[Row]) -> list[Row]:
    """One for each key."""
    best: dict[str, Row] = {}
    for row in rows:
        if (held := best.get(row.key)) is None or row.rank >= held.rank:
            best[row.key] = row
    return list(best.values())


def encode_key(parts: Iterable[str | int]) -> str:
    """In the order of the entity's keys, each of its type."""
    return _write(list(parts))


def encode_values(values: Iterable[object]) -> str:
    """In the order of the view's features."""
    return _write([plain(value) for value in values])


def plain(value: object) -> object:
    """As JSON can hold it. A time without a zone is in UTC."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime):
        return (value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value).isoformat(
            timespec="microseconds"
        ) + "Z"
    if isinstance(value, date):
        return value.isoformat()
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def to_microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND


def from_microseconds(count: int) -> datetime:
    return _EPOCH + count * _MICROSECOND
