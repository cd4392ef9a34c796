"""What depends on a version. A subject that does says so by `uses_of(session, version_ids)` in its `uses.py`."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy.orm import Session

from myapp.subjects import subject_modules


class Use(NamedTuple):
    version_id: int
    kind: str
    """Such as `service`."""
    name: str
    detail: str
    """Such as `revision 3`."""


def find_uses(session: Session, version_ids: Collection[int]) -> list[Use]:
    return [use for module in subject_modules("uses") for use in module.uses_of(session, version_ids)]
