"""Writes fresh values, which no table has yet, straight to the online store."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.features.finding import some_of
from myapp.features.models import FeatureView
from myapp.features.online.given import typed
from myapp.features.online.looking_up import key_of
from myapp.features.online.rows import Row, encode_key, encode_values, to_microseconds
from myapp.features.online.stores import OnlineStore, shelf_of

MOST_ROWS = 10_000
LARGEST_ROW_BYTES = 2**20
_CLOCK_SKEW = timedelta(minutes=1)


def push(store: OnlineStore, view: FeatureView, given: Sequence[Mapping[str, object]], now: datetime) -> int:
    """How many of the rows are now their keys' latest. Nothing is written unless all are sound."""
    reader, shelf = _Reader(view, now), shelf_of(view)
    rows = [reader.read(each, number) for number, each in enumerate(given, 1)]
    store.write(shelf, rows)
    return len(set(rows).intersection(store.read(shelf, list({row.key for row in rows})).rows))


class _Reader:
    def __init__(self, view: FeatureView, now: datetime) -> None:
        self._view, self._now, self._zone = view, now, ZoneInfo(view.timezone)
        self._keys = {column: key["name"] for column, key in zip(view.key_columns, view.entity.keys, strict=True)}
        times = filter(None, (view.time_column, view.known_column))
        self._names = dict.fromkeys([*self._keys.values(), *times, *(each["name"] for each in view.features)])

    def read(self, given: Mapping[str, object], number: int) -> Row:
        view = self._view
        self._check_names(given, number)
        by_column = {name: given[column] for column, name in self._keys.items() if column in given}
        if None in (key := key_of(view, {**given, **by_column}, number)):
            raise InvalidInputError(f"Row {number}: a key cannot be null.")
        values = (typed(given[each["name"]], each["type"], each["name"], number, self._zone) for each in view.features)
        if len((encoded := encode_values(values)).encode()) > LARGEST_ROW_BYTES:
            raise InvalidInputError(f"Row {number}: its values take more than {LARGEST_ROW_BYTES >> 20} MiB as JSON.")
        event_time = self._time(given, view.time_column, number)
        known_at = self._time(given, view.known_column, number) if view.known_column else event_time
        return Row(encode_key(key), event_time, known_at, to_microseconds(self._now), encoded)

    def _check_names(self, given: Mapping[str, object], number: int) -> None:
        if unknown := [name for name in given if name not in self._names and name not in self._keys]:
            raise InvalidInputError(
                f"Row {number}: the feature view {self._view.name} has no {excerpt(unknown[0])!r}. "
                f"It takes: {some_of(list(self._names))}."
            )
        if absent := [each["name"] for each in self._view.features if each["name"] not in given]:
            raise InvalidInputError(
                f"Row {number} lacks {some_of(absent)}. A row replaces all values of its key, so give each feature, "
                "if only as null."
            )

    def _time(self, given: Mapping[str, object], column: str, number: int) -> int:
        time = typed(given.get(column), "timestamp", column, number, self._zone) or self._now
        if time > self._now + _CLOCK_SKEW:
            raise InvalidInputError(
                f"Row {number}: {column!r} is {time.isoformat()}, which lies in the future, so that no true value "
                "could replace it until then. Check its time zone and the sender's clock."
            )
        return to_microseconds(time)
