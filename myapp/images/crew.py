"""Gives each build that is due a thread of its own, so that a long one holds up no other."""

import threading
from datetime import datetime, timedelta

from sqlalchemy import func, select

from myapp.database import Database, notify_after_commit, utc_now
from myapp.home import Installation
from myapp.images.builds import BUILD, NEWS, end_build, lock
from myapp.images.models import Build

LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 3
AT_ONCE = 4
"""Of saves, and again of other builds, which may wait long for their resources."""


class Crew:
    """The threads outlive the call that starts them, and each wakes the task again when it ends."""

    def __init__(self) -> None:
        self._busy: dict[int, bool] = {}
        """By the build's id, whether it is a save."""

    def dispatch(self, installation: Installation) -> datetime | None:
        """Says when the next lease runs out."""
        now = utc_now()
        with installation.database.read() as session:
            due = session.execute(select(Build.id, Build.method).where(Build.due_at <= now).order_by(Build.id)).all()
            next_time = session.scalar(select(func.min(Build.due_at)).where(Build.due_at > now))
        for build_id, method in due:
            is_save = method == "shell"
            has_room = build_id not in self._busy and list(self._busy.values()).count(is_save) < AT_ONCE
            if has_room and (build := claim(installation.database, build_id, now)):
                self._busy[build_id] = is_save
                threading.Thread(target=self._carry, args=(installation, build), name="build", daemon=True).start()
        return next_time

    def _carry(self, installation: Installation, build: Build) -> None:
        try:
            from myapp.images.attempting import attempt  # a worker that builds nothing loads no client

            attempt(installation, build)
        finally:
            del self._busy[build.id]
            installation.wake.notify(BUILD)


def claim(database: Database, build_id: int, now: datetime) -> Build | None:
    """Of several workers, one gets it."""
    with database.write() as session:
        build = lock(session, build_id)
        if build is None or build.due_at is None or build.due_at > now:
            return None
        if build.attempt >= MOST_ATTEMPTS:
            cause = f"Its worker was lost {MOST_ATTEMPTS} times. An admin can look at the worker's log and memory."
            end_build(session, build, "Failed", cause)
            return None
        build.attempt += 1
        build.phase, build.step, build.due_at = "Running", "Starting", now + LEASE
        build.started_at = build.started_at or now
        notify_after_commit(session, NEWS)
        return build
