"""Which services look a view up. A subject that has such says so by `lookups_of(session, view)` in its `uses.py`."""

from typing import Literal, NamedTuple

from sqlalchemy.orm import Session

from myapp.errors import ConflictError
from myapp.features.finding import some_of
from myapp.features.models import FeatureView
from myapp.subjects import subject_modules


class ServiceUse(NamedTuple):
    service: str
    revision: int


def services_using(session: Session, view: FeatureView) -> list[ServiceUse]:
    askers = (module.lookups_of for module in subject_modules("uses") if hasattr(module, "lookups_of"))
    return [use for ask in askers for use in ask(session, view)]


def refuse_if_used(session: Session, view: FeatureView, change: Literal["deleted", "redefined"]) -> None:
    """Either empties its online values. The caller has locked the view, as a deployment does."""
    if uses := services_using(session, view):
        named = some_of([f"{use.service} (revision {use.revision})" for use in uses])
        first = "Make another view and deploy them with it" if change == "redefined" else "Deploy them without it"
        raise ConflictError(
            f"The feature view {view.name} cannot be {change}, since services look its values up: {named}. "
            f"{first}, or delete them."
        )
