"""Notes that a person is at work in a workload, so that it is not taken for idle."""

import time

from sqlalchemy import update

from myapp.database import notify_after_commit, utc_now
from myapp.home import Installation
from myapp.workloads.models import Workload
from myapp.workloads.timeline import NEWS

_LEAST_SECONDS_APART = 30
_noted: dict[tuple[object, int], float] = {}


def is_note_due(installation: Installation, workload_id: int) -> bool:
    """Cheap enough for every message, unlike a thread for `note_activity`."""
    last = _noted.get((installation.home.root, workload_id))
    return last is None or time.monotonic() - last >= _LEAST_SECONDS_APART


def note_activity(installation: Installation, workload_id: int) -> None:
    if not is_note_due(installation, workload_id):
        return
    for key in [key for key, last in list(_noted.items()) if time.monotonic() - last >= _LEAST_SECONDS_APART]:
        _noted.pop(key, None)
    _noted[installation.home.root, workload_id] = time.monotonic()
    with installation.database.write() as session:
        session.execute(update(Workload).filter_by(id=workload_id).values(active_at=utc_now()))
        notify_after_commit(session, NEWS)
