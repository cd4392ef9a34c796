"""The latest values of features: look them up, and push fresh ones."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from typing import Any, Literal

from cubeyard.client.errors import InvalidInputError
from cubeyard.client.records import Project, addressable
from cubeyard.client.transport import Json

_ENTITIES_AT_ONCE = 1000
_ROWS_AT_ONCE = 10_000
_PARSERS = {"date": date.fromisoformat, "timestamp": datetime.fromisoformat}


@dataclass(frozen=True)
class FeatureRow:
    """What the online store has of one entity."""

    values: dict[str, Any]
    """By feature. None was stored as such only if its view's status is `present`."""
    statuses: dict[str, Literal["present", "missing", "expired"]]
    """By view, as the next."""
    event_times: dict[str, datetime | None]

    def __getitem__(self, feature: str) -> Any:
        return self.values[feature]


@dataclass(frozen=True)
class Pushed:
    written: int
    superseded: int
    """Rows whose key has a newer one."""


class OnlineFeatures:
    _project: Project

    def look_up(
        self, features: str | Sequence[str], entities: Any, *, full_names: bool = False, timeout: float = 5
    ) -> list[FeatureRow]:
        """One row for each entity. `features` are VIEW or VIEW:FEATURE, and `entities` dicts of keys or a DataFrame.

        A server or a store that is away is tried again for `timeout` seconds.
        """
        asked = {"features": [features] if isinstance(features, str) else list(features), "full_names": full_names}
        route, rest, found = self._project.path("online-features"), iter(records_of(entities)), []
        while batch := list(islice(rest, _ENTITIES_AT_ONCE)):
            body, until = {**asked, "entities": batch}, time.monotonic() + timeout
            answer = self._project.connection.send("POST", route, repeatable=True, until=until, json=body)
            found += [_row(each, answer["features"]) for each in answer["rows"]]
        return found

    def push(self, view: str, rows: Any) -> Pushed:
        """`rows` are dicts or a DataFrame, each with the keys and all features, and by default of this moment."""
        route = self._project.path("feature-views", addressable("feature view", view), "pushes")
        rest, written, superseded = iter(records_of(rows)), 0, 0
        while batch := list(islice(rest, _ROWS_AT_ONCE)):
            # Sent again, a row without a time would get a later one, and could replace what came in between.
            answer = self._project.connection.send("POST", route, json={"rows": batch})
            written, superseded = written + answer["written"], superseded + answer["superseded"]
        return Pushed(written, superseded)


def _row(row: Json, features: list[Json]) -> FeatureRow:
    values, views = row["values"], row["views"].items()
    for each in features:
        if each["type"] in _PARSERS and values[each["name"]] is not None:
            values[each["name"]] = _PARSERS[each["type"]](values[each["name"]])
    times = {view: held["event_time"] and datetime.fromisoformat(held["event_time"]) for view, held in views}
    return FeatureRow(values, {view: held["status"] for view, held in views}, times)


def records_of(rows: Any) -> Iterable[Json]:
    if hasattr(rows, "columns"):
        rows = rows.to_dicts() if hasattr(rows, "to_dicts") else rows.to_dict("records")
    for row in [rows] if isinstance(rows, Mapping) else rows:
        if not isinstance(row, Mapping):
            raise InvalidInputError(f"Give each row as a dict, such as {{'customer_id': 7}}, not as {row!r:.50}.")
        yield {name: _sendable(name, value) for name, value in row.items()}


def _sendable(name: str, value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' spellings of a missing value
        return None
    if hasattr(value, "tolist"):
        is_time = type(value).__name__ == "datetime64"  # in nanoseconds it would become a number
        value = (value.astype("datetime64[us]") if is_time else value).tolist()
    if isinstance(value, list | tuple):
        return [_sendable(name, each) for each in value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    raise InvalidInputError(f"{name!r} is a {type(value).__name__}. Give a number, text, a time or a list.")
