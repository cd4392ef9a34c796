"""A CronWorkflow's schedules and time zone."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from cronsim import CronSim, CronSimError

from cubeyard.workflow.models import CronWorkflowSpec
from cubeyard.workflow.validation.policies import check_duration, check_integer
from cubeyard.workflow.validation.report import Place, quote

_DESCRIPTORS = ("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly")
_ZONE_PREFIX = re.compile(r"(?:CRON_)?TZ=(\S*)\s+")
_CRONSIM_EXTENSIONS = re.compile(r"#|(?<![A-Z])L|W(?!ED)", re.IGNORECASE)  # which Argo does not read
_FIX = "Write minute, hour, day of month, month and weekday (0-6), as in '30 2 * * 1-5', or use @daily."


def check_schedules(at: Place, spec: CronWorkflowSpec) -> None:
    schedules = spec.get("schedules", [])
    if not schedules:
        at.error("The CronWorkflow has no schedule.", "Add schedules: ['0 2 * * *'].")
    for index, schedule in enumerate(schedules):
        is_singular = at.origin.document.body["spec"].get("schedule") == schedule
        _check_schedule(at / "schedule" if is_singular else at / "schedules" / index, schedule)
    if spec.get("timezone"):
        _check_zone(at / "timezone", spec["timezone"])
    check_integer(at / "startingDeadlineSeconds", spec.get("startingDeadlineSeconds"))


def _check_schedule(at: Place, schedule: str) -> None:
    if prefix := _ZONE_PREFIX.match(schedule):
        _check_zone(at, prefix[1])
        schedule = schedule[prefix.end() :]
    if schedule.startswith("@every "):
        check_duration(at, schedule.removeprefix("@every ") or " ", needs_unit=True)
    elif schedule not in _DESCRIPTORS and (fault := _cron_fault(schedule.replace("?", "*").split())):
        at.error(f"The schedule {quote(schedule)} is not valid: {fault}.", at.suggest(schedule, _DESCRIPTORS, _FIX))


def _cron_fault(fields: list[str]) -> str:
    if len(fields) != 5:
        return f"it needs 5 fields and has {len(fields)}"
    if _CRONSIM_EXTENSIONS.search(" ".join(fields)):
        return "L, W and # are not supported"
    if re.search(r"(?<![/\d])7", fields[4]):
        return "Sunday is 0, not 7"
    try:
        # Apart, because Argo allows a day that its month lacks, for a schedule that never fires.
        for day, month in ((fields[2], "*"), ("*", fields[3])):
            CronSim(" ".join([*fields[:2], day, month, fields[4]]), datetime.fromtimestamp(0, UTC))
    except (CronSimError, ValueError) as error:
        return str(error).lower()[:100]
    return ""


def _check_zone(at: Place, name: str) -> None:
    try:
        ZoneInfo("UTC" if name == "Local" else name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        fix = at.suggest(name, available_timezones(), "Give an IANA name such as Europe/Berlin.")
        at.error(f"{quote(name)} is not a time zone.", fix)
