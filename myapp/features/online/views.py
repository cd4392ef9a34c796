"""The bodies of look-ups and pushes, and their answers."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from myapp.features.inputs import MOST_FEATURES, Reference
from myapp.features.models import FeatureType
from myapp.features.online.looking_up import Status
from myapp.features.online.pushing import MOST_ROWS
from myapp.rest import Input, View


class FeatureLookupInput(Input):
    features: list[Reference] = Field(min_length=1, max_length=MOST_FEATURES)
    """Each is VIEW for all of its features, or VIEW:FEATURE."""
    entities: list[dict[str, Any]]
    """Each has the keys of all these views, by their names."""
    full_names: bool = False
    """Name each feature VIEW__FEATURE."""


class OnlineFeature(View):
    name: str
    view: str
    type: FeatureType


class OnlineStanding(View):
    status: Status
    event_time: datetime | None
    """Null if it is missing."""


class OnlineRow(View):
    values: dict[str, Any]
    """By feature. A null was stored as such only if its view's status is `present`."""
    views: dict[str, OnlineStanding]


class FeatureLookup(View):
    features: list[OnlineFeature]
    rows: list[OnlineRow]
    """One for each entity, in their order."""


class FeaturePushInput(Input):
    rows: list[dict[str, Any]] = Field(max_length=MOST_ROWS)
    """Each has the keys and all features. Its times, under the names of the view's columns, are by default now."""


class FeaturePush(View):
    written: int
    superseded: int
    """Rows whose key has a newer one."""


class FeatureServiceUse(View):
    service: str
    revision: int


class OnlineState(View):
    store: Literal["embedded", "redis"]
    keys: int | None
    """How many have a value, expired or not. Null while the store is away."""
    problem: str | None
    """Why look-ups fail."""
    services: list[FeatureServiceUse]
    """The live revisions that look it up."""
