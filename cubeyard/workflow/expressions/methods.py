"""The methods of times, durations and versions, under Go's names. Each takes its receiver first."""

from operator import attrgetter

from .functions import Function
from .gofmt import text_of
from .gonumbers import Int64, quotient, remainder, wrap
from .gotime import HOUR, LOCAL_ZONE, MINUTE, MONTHS, SECOND, UTC_ZONE, WEEKDAYS, ZERO_TIME, Duration, Named, Time
from .layouts import format_time


def _clock_part(name: str) -> Function:
    return Function("", lambda time: getattr(time.clock(), name))


def _unix(unit: int) -> Function:
    return Function("", lambda time: Int64(wrap(time.nanoseconds // unit)))


def _add_date(time: Time, years: int, months: int, days: int) -> Time:
    clock = time.clock()
    since_midnight = clock.hour * HOUR + clock.minute * MINUTE + clock.second * SECOND + clock.nanosecond
    return Time.on(clock.year + years, clock.month + months, clock.day + days, since_midnight, time.zone)


def _truncate(time: Time, unit: Duration) -> Time:
    """To a multiple of `unit` since the year 1."""
    if unit.nanoseconds <= 0:
        return time
    return time.add(Duration(-((time.nanoseconds - ZERO_TIME.nanoseconds) % unit.nanoseconds)))


def _whole(unit: int) -> Function:
    return Function("", lambda duration: Int64(quotient(duration.nanoseconds, unit)))


def _fractional(unit: int) -> Function:
    return Function("", lambda span: quotient(span.nanoseconds, unit) + remainder(span.nanoseconds, unit) / unit)


def _field(name: str) -> Function:
    return Function("", attrgetter(name))


_STRING = {"String": Function("", text_of)}
METHODS = {
    "time": {
        **_STRING,
        **{name: _clock_part(name.lower()) for name in ("Year", "Day", "Hour", "Minute", "Second", "Nanosecond")},
        "YearDay": _clock_part("year_day"),
        "Month": Function("", lambda time: Named("month", time.clock().month, MONTHS[time.clock().month - 1])),
        "Weekday": Function("", lambda time: Named("weekday", time.clock().weekday, WEEKDAYS[time.clock().weekday])),
        "Unix": _unix(SECOND),
        "UnixMilli": _unix(10**6),
        "UnixMicro": _unix(1000),
        "UnixNano": _unix(1),
        "Format": Function("string", format_time),
        "Add": Function("duration", Time.add),
        "AddDate": Function("int int int", _add_date),
        "Sub": Function("time", Time.since),
        "Truncate": Function("duration", _truncate),
        "Round": Function(
            "duration", lambda time, unit: _truncate(time.add(Duration(max(unit.nanoseconds, 0) // 2)), unit)
        ),
        "Before": Function("time", lambda time, other: time < other),
        "After": Function("time", lambda time, other: time > other),
        "Equal": Function("time", lambda time, other: time == other),
        "Compare": Function("time", lambda time, other: (time > other) - (time < other)),
        "IsZero": Function("", lambda time: time == ZERO_TIME),
        "IsDST": Function("", lambda time: bool(time.zone.at(time.nanoseconds).dst())),
        "In": Function("zone", Time.within),
        "UTC": Function("", lambda time: time.within(UTC_ZONE)),
        "Local": Function("", lambda time: time.within(LOCAL_ZONE)),
        "Location": _field("zone"),
    },
    "duration": {
        **_STRING,
        "Hours": _fractional(HOUR),
        "Minutes": _fractional(MINUTE),
        "Seconds": _fractional(SECOND),
        "Milliseconds": _whole(10**6),
        "Microseconds": _whole(1000),
        "Nanoseconds": _whole(1),
        "Abs": Function("", lambda duration: Duration(abs(duration.nanoseconds))),
        "Round": Function("duration", Duration.round),
        "Truncate": Function("duration", Duration.truncate),
    },
    "month": _STRING,
    "weekday": _STRING,
    "zone": _STRING,
    "version": {
        **_STRING,
        **{name: _field(name.lower()) for name in ("Major", "Minor", "Patch", "Prerelease", "Metadata", "Original")},
        "Compare": Function("version", lambda own, other: (own.rank > other.rank) - (own.rank < other.rank)),
        "LessThan": Function("version", lambda own, other: own.rank < other.rank),
        "GreaterThan": Function("version", lambda own, other: own.rank > other.rank),
        "Equal": Function("version", lambda own, other: own.rank == other.rank),
    },
}
