"""When a workload is stopped as idle. A warning always comes first, however long the platform was down."""

from datetime import datetime, timedelta
from typing import NamedTuple

from myapp.errors import InvalidInputError, blaming
from myapp.settings import Settings
from myapp.workloads.models import Workload
from myapp.workloads.setups import Setup

LOOK = "workloads.idle"
"""The background task, and the topic that wakes it."""


class Deadline(NamedTuple):
    limit: timedelta
    warns_at: datetime
    stops_at: datetime
    is_warned: bool
    """Later activity or a renewal makes a warning void."""


def deadline_of(workload: Workload, settings: Settings) -> Deadline | None:
    """If nothing more happens in it."""
    seconds = _limit_of(workload, settings)
    if seconds is None or workload.shown_phase != "Running" or workload.ready_at is None:
        return None
    limit = timedelta(seconds=seconds)
    notice = min(timedelta(seconds=settings.idle_warning_seconds), limit / 2)
    due = max(workload.ready_at, workload.active_at or workload.ready_at) + limit
    due = max(due, workload.kept_until or due)
    if workload.warned_at is None or workload.warned_at < due - notice:
        return Deadline(limit, due - notice, due, is_warned=False)
    return Deadline(limit, workload.warned_at, workload.warned_at + notice, is_warned=True)


def stops_at(workload: Workload, settings: Settings) -> datetime | None:
    return deadline.stops_at if (deadline := deadline_of(workload, settings)) else None


def is_warned(workload: Workload, settings: Settings) -> bool:
    return deadline.is_warned if (deadline := deadline_of(workload, settings)) else False


def default_idle_seconds(settings: Settings, wanted: int) -> int:
    return min(wanted, settings.max_idle_seconds or wanted)


def with_idle_limit(settings: Settings, setup: Setup, default: int) -> Setup:
    """A copy, with the default unless a limit, or none, was asked for."""
    if "idle_seconds" in setup.model_fields_set:
        check_idle_seconds(settings, setup.idle_seconds)
    given = {name: getattr(setup, name) for name in setup.model_fields_set & set(Setup.model_fields)}
    return Setup.model_construct(set(given), **{"idle_seconds": default_idle_seconds(settings, default), **given})


def check_idle_seconds(settings: Settings, seconds: int | None) -> None:
    """None is for never."""
    if (most := settings.max_idle_seconds) is not None and (seconds is None or seconds > most):
        with blaming("idle_seconds"):
            raise InvalidInputError(f"An admin allows an idle time of at most {in_words(most)}. Choose a shorter one.")


def in_words(seconds: float) -> str:
    whole = round(seconds)
    units = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
    unit, size = next(each for each in units if whole % each[1] == 0)
    return f"{whole // size:,} {unit}{'' if whole == size else 's'}"


def _limit_of(workload: Workload, settings: Settings) -> int | None:
    """The admin's maximum binds whatever a person can enter, also if it was made earlier. A build ends by itself."""
    spec = workload.spec or {}
    most = settings.max_idle_seconds if spec.get("port") or spec.get("console") else None
    return min(filter(None, (workload.idle_seconds, most)), default=None)
