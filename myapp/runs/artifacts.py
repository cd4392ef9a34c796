"""The artifacts of a run's nodes."""

from collections.abc import Mapping
from typing import Any

_KEY_FIELDS = {"s3": "key", "gcs": "key", "oss": "key", "azure": "blob"}


def stored_key(artifact: Mapping[str, Any]) -> str | None:
    """Its key within its project's part of the storage. None for a raw, HTTP or absent artifact."""
    return next((artifact[place].get(field) for place, field in _KEY_FIELDS.items() if place in artifact), None)
