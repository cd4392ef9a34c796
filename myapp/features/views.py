"""Entities, feature views and their materialisations as the API shows them."""

from datetime import datetime
from typing import Literal

from myapp.features.models import FeatureType, KeyType
from myapp.rest import View

FreshnessState = Literal["fresh", "stale", "never"]
FreshnessReason = Literal["fresh", "never", "redefined", "emptied", "failed", "expired", "new_data", "overdue"]


class EntityKey(View):
    name: str
    type: KeyType


class EntityView(View):
    name: str
    description: str
    keys: list[EntityKey]
    views: list[str]
    """The names of its feature views."""
    created_at: datetime


class FeatureField(View):
    name: str
    type: FeatureType
    description: str


class FeatureFreshness(View):
    state: FreshnessState
    reason: FreshnessReason
    cause: str
    """The reason as a sentence, with what to do."""
    last_success_at: datetime | None
    """The online values are those that were known then."""
    newest_event_at: datetime | None
    next_due_at: datetime | None


class FeatureViewView(View):
    name: str
    description: str
    revision: int
    """Rises with each change of its definition, which empties its online values."""
    entity: str
    keys: list[EntityKey]
    key_columns: list[str]
    features: list[FeatureField]
    time_column: str
    known_column: str | None
    timezone: str
    ttl_seconds: int | None
    dataset: str | None
    """NAME@NUMBER or NAME@latest"""
    source: str | None
    table: str | None
    query: str | None
    cron: str | None
    schedule: int | None
    """The id of the schedule that materialises it."""
    freshness: FeatureFreshness
    created_at: datetime
    updated_at: datetime


class MaterializationView(View):
    id: int
    revision: int
    run_id: str | None
    """Of its run, while that exists."""
    started_at: datetime
    finished_at: datetime
    failure: str | None
    """Null if it succeeded."""
    full: bool
    dataset_version: int | None
    rows_read: int
    rows_unusable: int
    """Those without a key or a time."""
    keys: int
    """How many have a value."""
    keys_written: int
    newest_event_at: datetime | None
    notes: list[str]
