"""Go's `time` values. `datetime` will not do: they count nanoseconds, and a bare clock time lies in the year 0."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from .errors import ExpressionError, excerpt
from .gonumbers import MAX_INT, MIN_INT, quotient
from .limits import spend

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")

_UNITS = {"ns": 1, "us": 1000, "µs": 1000, "μs": 1000, "ms": 10**6, "s": SECOND, "m": MINUTE, "h": HOUR}
_DURATION_PART = re.compile(r"(?=\.?[0-9])0*+([0-9]{0,19}+)(?:\.([0-9]*+))?(ns|us|µs|μs|ms|s|m|h)")
_ZONE_NAME = re.compile(r"[A-Za-z0-9_+-]{1,30}(?:/[A-Za-z0-9_+-]{1,30}){0,2}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The calendar repeats every 400 years, so any date maps to one that `datetime` can hold.
_CYCLE_DAYS = 146_097


@dataclass(frozen=True, slots=True, order=True)
class Duration:
    nanoseconds: int

    def __str__(self) -> str:
        sign, size = "-" * (self.nanoseconds < 0), abs(self.nanoseconds)
        if 0 < size < SECOND:
            unit = "ns" if size < 1000 else "µs" if size < 10**6 else "ms"
            return sign + _decimal(size, _UNITS[unit]) + unit
        hours = f"{size // HOUR}h" if size >= HOUR else ""
        minutes = f"{size % HOUR // MINUTE}m" if size >= MINUTE else ""
        return f"{sign}{hours}{minutes}{_decimal(size % MINUTE, SECOND)}s"

    def truncate(self, unit: "Duration") -> "Duration":
        step = unit.nanoseconds
        return Duration(quotient(self.nanoseconds, step) * step) if step > 0 else self

    def round(self, unit: "Duration") -> "Duration":
        half = max(unit.nanoseconds, 0) // 2
        return Duration(self.nanoseconds + (half if self.nanoseconds > 0 else -half)).truncate(unit)


def _decimal(amount: int, unit: int) -> str:
    return f"{amount // unit}.{str(unit + amount % unit)[1:]}".rstrip("0").rstrip(".")


def read_duration(text: str) -> Duration:
    body = text[1:] if text.startswith(("+", "-")) else text
    if body == "0":
        return Duration(0)
    total = position = 0
    while match := _DURATION_PART.match(body, position):
        spend(1)
        fraction, unit = (match[2] or "")[:18], _UNITS[match[3]]
        total += int(match[1] or 0) * unit + int(fraction or 0) * unit // 10 ** len(fraction)
        position = match.end()
    total = -total if text.startswith("-") else total
    if not body or position < len(body):
        raise ExpressionError(f"{excerpt(text)} is not a duration such as 30s or 1h30m (units: ns, us, ms, s, m, h)")
    if not MIN_INT <= total <= MAX_INT:
        raise ExpressionError(f"the duration {excerpt(text)} is longer than 292 years")
    return Duration(total)


def parse_duration(text: str) -> timedelta:
    """Go's `time.ParseDuration`, cut to whole microseconds."""
    return timedelta(microseconds=quotient(read_duration(text).nanoseconds, 1000))


@dataclass(frozen=True, slots=True)
class Zone:
    name: str
    rules: tzinfo

    def __str__(self) -> str:
        return self.name

    def at(self, nanoseconds: int) -> datetime:
        """The instant on this zone's clock, or the nearest one that `datetime` can hold."""
        seconds = min(max(nanoseconds // SECOND, -60 * 10**9), 250 * 10**9)
        return (_EPOCH + timedelta(seconds=seconds)).astimezone(self.rules)

    def offset(self, nanoseconds: int) -> int:
        return (self.at(nanoseconds).utcoffset() or timedelta()) // timedelta(seconds=1)


UTC_ZONE = Zone("UTC", UTC)
# Argo's controller runs in UTC, so "Local" is UTC whatever this machine's zone is.
LOCAL_ZONE = Zone("Local", UTC)


def fixed_zone(seconds: int, name: str = "") -> Zone:
    return Zone(name, timezone(timedelta(seconds=seconds), name))


def load_zone(name: str) -> Zone:
    if name in ("", "UTC", "Local"):
        return LOCAL_ZONE if name == "Local" else UTC_ZONE
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    spend(50)
    try:
        if _ZONE_NAME.fullmatch(name) and name != "localtime":
            return Zone(name, ZoneInfo(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        pass
    raise ExpressionError(f"unknown time zone {excerpt(name)}; use a name such as Europe/Paris")


@dataclass(frozen=True, slots=True)
class Named:
    """A month or a weekday: a number in JSON, a name in text."""

    kind: str
    number: int
    name: str

    def __str__(self) -> str:
        return self.name


class Clock(NamedTuple):
    """An instant as a wall clock and a calendar show it."""

    year: int
    month: int
    day: int
    hour: int
    minute: int
    second: int
    nanosecond: int
    weekday: int
    year_day: int
    offset: int


@dataclass(frozen=True, slots=True, order=True)
class Time:
    nanoseconds: int
    zone: Zone = field(default=UTC_ZONE, compare=False)

    @classmethod
    def of(cls, moment: datetime) -> "Time":
        if moment.tzinfo is None:
            raise ExpressionError("a time needs a time zone")
        zone = Zone(getattr(moment.tzinfo, "key", None) or moment.tzname() or "", moment.tzinfo)
        if isinstance(moment.tzinfo, timezone) and moment.utcoffset():
            zone = fixed_zone(zone.offset(0))
        return cls((moment - _EPOCH) // timedelta(microseconds=1) * 1000, zone)

    @classmethod
    def on(cls, year: int, month: int, day: int, since_midnight: int, zone: Zone) -> "Time":
        """A month or a day out of range carries over: October 32 is November 1."""
        year, month = divmod(year * 12 + month - 1, 12)
        cycles, year = divmod(year - 1, 400)
        days = date(year + 1, month + 1, 1).toordinal() + cycles * _CYCLE_DAYS + day - 1 - _EPOCH.toordinal()
        wall = days * DAY + since_midnight
        return cls(wall - zone.offset(wall - zone.offset(wall) * SECOND) * SECOND, zone)

    def clock(self) -> Clock:
        spend(8)
        offset = self.zone.offset(self.nanoseconds)
        days, rest = divmod(self.nanoseconds + offset * SECOND, DAY)
        cycles, ordinal = divmod(days + _EPOCH.toordinal() - 1, _CYCLE_DAYS)
        day = date.fromordinal(ordinal + 1)
        return Clock(
            *(day.year + cycles * 400, day.month, day.day),
            *(rest // HOUR, rest % HOUR // MINUTE, rest % MINUTE // SECOND, rest % SECOND),
            *(day.isoweekday() % 7, day.timetuple().tm_yday, offset),
        )

    def add(self, duration: Duration) -> "Time":
        return Time(self.nanoseconds + duration.nanoseconds, self.zone)

    def since(self, earlier: "Time") -> Duration:
        return Duration(min(max(self.nanoseconds - earlier.nanoseconds, MIN_INT), MAX_INT))

    def within(self, zone: Zone) -> "Time":
        return Time(self.nanoseconds, zone)


ZERO_TIME = Time(-62_135_596_800 * SECOND)
