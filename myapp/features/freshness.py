"""Whether a view's online values are up to date, and if not, why."""

from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from myapp.data.datasets.finding import require_version
from myapp.errors import RefusedError
from myapp.features.history import last_success, newest_first
from myapp.features.models import FeatureView, Materialization
from myapp.features.online.opening import open_store
from myapp.features.online.stores import shelf_of
from myapp.features.views import FeatureFreshness, FreshnessReason
from myapp.home import Installation
from myapp.schedules.arriving import coming_slots
from myapp.schedules.finding import timing_of
from myapp.schedules.models import Schedule

_GRACE = timedelta(minutes=30)
"""For a slot's run to end."""


class Judge:
    """For one request, which waits only once for a store that is away."""

    def __init__(self, session: Session, installation: Installation, now: datetime) -> None:
        self._session, self._installation, self._now = session, installation, now
        self._store_answers = True

    def freshness(self, view: FeatureView, schedule: Schedule | None) -> FeatureFreshness:
        success = last_success(self._session, view)
        reason, cause = self._verdict(view, schedule, success)
        return FeatureFreshness(
            state="never" if success is None else "fresh" if reason == "fresh" else "stale",
            reason=reason,
            cause=cause,
            last_success_at=success.started_at if success else None,
            newest_event_at=success.newest_event_at if success else None,
            next_due_at=schedule.next_at if schedule and schedule.paused_at is None else None,
        )

    def _verdict(
        self, view: FeatureView, schedule: Schedule | None, success: Materialization | None
    ) -> tuple[FreshnessReason, str]:
        last = self._session.scalar(newest_first(view).limit(1))
        if last and last.revision == view.revision and last.failure is not None:
            return "failed", f"Its last materialisation failed: {last.failure}"
        if success is None and last:
            return "redefined", "Its definition has changed, which emptied its online values. Materialise it."
        if success is None:
            return "never", "It has never been materialised."
        if self._is_emptied(view):
            return "emptied", "The online store has lost its values, or is another one. Materialise it."
        if (number := self._version_now(view)) not in (None, success.dataset_version):
            reads = f"It has the values of {view.dataset}@{success.dataset_version}, and now reads version {number}."
            return "new_data", f"{reads} Materialise it."
        if schedule and self._is_overdue(schedule, success):
            why = "Its schedule is paused." if schedule.paused_at else "Its schedule's page says why."
            return "overdue", f"A materialisation has been due for over half an hour. {why}"
        newest = success.newest_event_at
        if view.ttl_seconds and newest and (self._now - newest).total_seconds() > view.ttl_seconds:
            return "expired", "Even its newest row is older than its time to live. Add newer rows, or lengthen that."
        return "fresh", "It has the values that were known at its last materialisation."

    def _is_emptied(self, view: FeatureView) -> bool:
        if self._store_answers:
            with suppress(RefusedError):
                return not open_store(self._installation).read(shelf_of(view), []).is_filled
        self._store_answers = False
        return False

    def _version_now(self, view: FeatureView) -> int | None:
        with suppress(RefusedError):
            if view.dataset_reference:
                return require_version(self._session, view.project, view.dataset_reference).number
        return None

    def _is_overdue(self, schedule: Schedule, success: Materialization) -> bool:
        since = max(success.started_at, schedule.retimed_at or schedule.created_at)
        with suppress(RefusedError):  # its zone has left the system's database, which the schedule's page says
            due = next(coming_slots(timing_of(schedule), since, schedule.start_at, schedule.end_at), None)
            return due is not None and self._now - due > _GRACE
        return False
