"""Removes the values of views that were deleted, or that have changed too much to keep them."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.database import notify_after_commit, utc_now
from myapp.features.online.embedded import EmbeddedStore
from myapp.features.online.models import DiscardedShelf
from myapp.features.online.opening import open_store
from myapp.features.online.stores import Shelf
from myapp.home import Installation
from myapp.storage.keys import feature_snapshots_prefix
from myapp.wake import ACCESS

SWEEP = "features.sweep"
_LATE_WRITERS = timedelta(days=1)
"""A materialisation that was under way may write on, so a shelf is swept again for so long."""


def discard(session: Session, shelf: Shelf) -> None:
    """In the transaction that gives it up. The worker removes its values."""
    session.merge(DiscardedShelf(uid=shelf.uid, project_id=shelf.project_id, discarded_at=utc_now()))
    notify_after_commit(session, SWEEP, ACCESS)


def sweep(installation: Installation, now: datetime) -> None:
    with installation.database.read() as session:
        discarded = session.scalars(select(DiscardedShelf)).all()
    for each in discarded:
        shelf = Shelf(each.project_id, each.uid)
        EmbeddedStore(installation.database).empty(shelf)  # it may have been in use before Redis was
        if installation.settings.online_store_url:
            open_store(installation).empty(shelf)
        installation.storage.delete(feature_snapshots_prefix(each.project_id, each.uid))
        if now - each.discarded_at > _LATE_WRITERS:
            with installation.database.write() as session:
                session.execute(delete(DiscardedShelf).filter_by(uid=each.uid))
