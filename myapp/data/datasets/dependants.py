"""What depends on a version. A subject says so by `dataset_uses(session, version_ids)` in its `dataset_uses.py`."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy.orm import Session

from myapp.subjects import subject_modules


class DatasetUse(NamedTuple):
    version_id: int
    kind: str
    """Such as `labelling project` or `feature view`."""
    name: str


def find_uses(session: Session, version_ids: Collection[int]) -> list[DatasetUse]:
    return [use for module in subject_modules("dataset_uses") for use in module.dataset_uses(session, version_ids)]
