"""Reads the latest values of features by their entities' keys."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.errors import InvalidInputError, UnavailableError
from myapp.features.finding import Selection
from myapp.features.models import FeatureView, Materialization
from myapp.features.online.given import typed
from myapp.features.online.rows import Row, encode_key, from_microseconds, to_microseconds
from myapp.features.online.stores import Found, OnlineStore, shelf_of

MOST_ENTITIES = 1000
MOST_VALUES = 250_000
Status = Literal["present", "missing", "expired"]


class EmptiedError(UnavailableError):
    code = "online_store_emptied"


class Held(NamedTuple):
    """What one view has of one entity."""

    status: Status
    event_time: datetime | None
    values: list[Any]
    """Of the selected features, as JSON has them. All are None unless it is present."""


def look_up(
    session: Session,
    store: OnlineStore,
    selections: Sequence[Selection],
    entities: Sequence[Mapping[str, object]],
    now: datetime,
) -> list[list[Held]]:
    """By view, and then by entity. An entity may hold more than its keys."""
    width = sum(len(each.features) for each in selections)
    if len(entities) > MOST_ENTITIES or len(entities) * width > MOST_VALUES:
        raise InvalidInputError(
            f"One look-up takes at most {MOST_ENTITIES:,} entities and gives at most {MOST_VALUES:,} values, and this "
            f"one asks for {width:,} features of {len(entities):,}. Ask for fewer at a time."
        )
    return [_in_view(session, store, each, entities, to_microseconds(now)) for each in selections]


def key_of(view: FeatureView, entity: Mapping[str, object], row: int) -> list[Any]:
    """A part may be None."""
    parts = []
    for key in view.entity.keys:
        if (name := key["name"]) not in entity:
            raise InvalidInputError(f"Row {row} has no {name!r}, which is a key of the feature view {view.name}.")
        parts.append(typed(entity[name], key["type"], name, row))
    return parts


def names_of(selections: Sequence[Selection], *, full: bool) -> list[list[str]]:
    """By view, as a training set names its columns."""
    names = [[f"{view.name}__" * full + each["name"] for each in features] for view, features in selections]
    counts = Counter(name for of_view in names for name in of_view)
    if twice := next((name for name, count in counts.items() if count > 1), None):
        advice = "Leave one out" + ", or ask for `full_names`" * (not full)
        raise InvalidInputError(f"Two of the features have the name {twice!r}. {advice}.")
    return names


def check_is_whole(session: Session, view: FeatureView, found: Found) -> None:
    """A model that took a lost value for a missing one would answer wrongly, and nobody would know."""
    if found.is_filled:
        return
    ended_well = select(Materialization.id).filter_by(view_id=view.id, revision=view.revision, failure=None)
    if session.scalar(ended_well.limit(1)) is not None:
        raise EmptiedError(
            f"The online store has lost the values of the feature view {view.name}. "
            "Materialise the view, which then writes all of them again."
        )


def _in_view(
    session: Session, store: OnlineStore, selection: Selection, entities: Sequence[Mapping[str, object]], now: int
) -> list[Held]:
    view, features = selection
    # No row is stored under a key with a null, so that is missing, as it is in a training set.
    keys = [encode_key(key_of(view, entity, row)) for row, entity in enumerate(entities, 1)]
    found = store.read(shelf_of(view), keys)
    if None in found.rows:
        check_is_whole(session, view, found)
    places = {each["name"]: place for place, each in enumerate(view.features)}
    chosen = [places[each["name"]] for each in features]
    return [_held(row, chosen, view.ttl_seconds, now) for row in found.rows]


def _held(row: Row | None, chosen: list[int], ttl_seconds: int | None, now: int) -> Held:
    if row is None:
        return Held("missing", None, [None] * len(chosen))
    if row.has_expired(ttl_seconds, now):
        return Held("expired", from_microseconds(row.event_time), [None] * len(chosen))
    values = json.loads(row.values)
    return Held("present", from_microseconds(row.event_time), [values[place] for place in chosen])
