"""Between a recurring run's trigger, which both versions write alike, and a schedule's timing."""

import re
from typing import Any

from pydantic import Field

from myapp.compat.kfp.dialect import Reply, reply
from myapp.errors import InvalidInputError
from myapp.pipelines.api.fields import BriefText
from myapp.rest import LenientInput
from myapp.schedules.inputs import Moment
from myapp.schedules.models import Schedule

_ZONE = re.compile(r"\s*(?:CRON_)?TZ=(\S+)\s+(.*)", re.S)
_INTERVAL = re.compile(r"@every ([0-9]+)s")


class _Bounds(LenientInput):
    start_time: Moment | None = None
    end_time: Moment | None = None


class _CronSchedule(_Bounds):
    cron: BriefText


class _PeriodicSchedule(_Bounds):
    interval_second: int = Field(ge=1, lt=2**31)


class Trigger(LenientInput):
    cron_schedule: _CronSchedule | None = None
    periodic_schedule: _PeriodicSchedule | None = None

    def timing(self) -> dict[str, Any]:
        """The fields of a `TimingInput`."""
        given = self.cron_schedule or self.periodic_schedule
        if given is None or (self.cron_schedule and self.periodic_schedule):
            raise InvalidInputError("The trigger needs either a cron_schedule or a periodic_schedule.")
        bounds = {"start": given.start_time or None, "end": given.end_time or None}
        if isinstance(given, _PeriodicSchedule):
            return {"cron": f"@every {given.interval_second}s", **bounds}
        zone, cron = zoned.groups() if (zoned := _ZONE.fullmatch(given.cron)) else ("UTC", given.cron)
        # Kubeflow reads five fields as six without the weekday, where classic cron leaves out the seconds.
        return {"cron": _of_six_fields(cron, "{} *"), "timezone": zone, **bounds}


def trigger_of(schedule: Schedule) -> Reply:
    bounds = {"start_time": schedule.start_at, "end_time": schedule.end_at}
    if interval := _INTERVAL.fullmatch(schedule.cron):
        return {"periodic_schedule": reply(interval_second=interval[1], **bounds)}
    zone = "" if schedule.timezone == "UTC" else f"CRON_TZ={schedule.timezone} "
    return {"cron_schedule": reply(cron=zone + _of_six_fields(schedule.cron, "0 {}"), **bounds)}


def _of_six_fields(cron: str, completed: str) -> str:
    expressions = [each.strip() for each in re.split(r"[;\n]", cron)]
    return "; ".join(completed.format(each) if len(each.split()) == 5 else each for each in expressions)
