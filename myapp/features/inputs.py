"""What requests about entities, feature views and training sets hold."""

from typing import Annotated

from pydantic import Field

from myapp.features.models import FeatureType, KeyType
from myapp.rest import Input
from myapp.rest.fields import Text

MOST_KEYS = 8
MOST_FEATURES = 1000
LONGEST_TTL_SECONDS = 100 * 366 * 86400

Description = Annotated[Text, Field(max_length=10_000)]
ColumnName = Annotated[Text, Field(min_length=1, max_length=255)]
Reference = Annotated[Text, Field(min_length=1, max_length=400)]
Zone = Annotated[Text, Field(max_length=64)]


class EntityKeyInput(Input):
    name: ColumnName
    type: KeyType = "text"


class EntityChange(Input):
    description: Description = ""


class EntityInput(EntityChange):
    name: Text
    keys: list[EntityKeyInput] = Field(min_length=1, max_length=MOST_KEYS)


class FeatureDataInput(Input):
    """A dataset, or a source with a table or a query."""

    dataset: Reference | None = None
    """NAME and NAME@latest follow the newest version, and NAME@NUMBER stays with one."""
    source: Reference | None = None
    table: Reference | None = None
    """TABLE or SCHEMA.TABLE"""
    query: Annotated[Text, Field(min_length=1, max_length=100_000)] | None = None


class FeatureInput(Input):
    name: ColumnName
    """That of its column."""
    type: FeatureType | None = None
    """Left out, it follows from the column."""
    description: Description = ""


class FeatureViewSettings(Input):
    """What can change without emptying a view's online values."""

    description: Description = ""
    ttl_seconds: int | None = Field(default=None, ge=1, le=LONGEST_TTL_SECONDS)
    """A value counts while it is at most so old. With null it does for ever."""
    cron: Annotated[Text, Field(min_length=1, max_length=1000)] | None = None
    """When to materialise it, in its time zone."""


class FeatureViewChange(FeatureDataInput, FeatureViewSettings):
    entity: Reference
    key_columns: list[ColumnName] | None = Field(default=None, max_length=MOST_KEYS)
    """The column for each of the entity's keys. Left out, they have the keys' names."""
    features: list[FeatureInput] | None = Field(default=None, min_length=1, max_length=MOST_FEATURES)
    """Left out, all other columns."""
    time_column: ColumnName
    """The time that a row is about."""
    known_column: ColumnName | None = None
    """When a row became known. Left out, that is its event time."""
    timezone: Zone = "UTC"
    """Of dates, of times that name no zone, and of `cron`."""


class FeatureViewInput(FeatureViewChange):
    name: Text


class MaterializationInput(Input):
    full: bool = False
    """Write each key's values, not only those that have changed."""


class TrainingSetInput(Input):
    name: Text
    """The dataset that gets the version. It is made if it is new."""
    rows: Reference
    """The dataset with the keys, times and labels, as NAME or NAME@NUMBER."""
    time_column: ColumnName
    features: list[Reference] = Field(min_length=1, max_length=MOST_FEATURES)
    """Each is VIEW for all of its features, or VIEW:FEATURE."""
    key_columns: dict[ColumnName, ColumnName] = Field(default={}, max_length=MOST_FEATURES)
    """By an entity's key, the column of `rows` that holds it, where their names differ."""
    timezone: Zone | None = None
    """Of dates and times in `time_column` that name no zone. By default the views', if they have the same."""
    full_names: bool = False
    """Name each feature's column VIEW__FEATURE."""
    description: Description = ""
