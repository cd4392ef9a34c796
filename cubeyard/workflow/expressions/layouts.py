"""Writing and reading times by Go's layouts, which spell out one reference time: Mon Jan 2 15:04:05 MST 2006."""

import re
from datetime import datetime

from .errors import ExpressionError, excerpt
from .gotime import HOUR, MINUTE, MONTHS, SECOND, UTC_ZONE, WEEKDAYS, Clock, Time, Zone, fixed_zone
from .limits import spend

RFC3339 = "2006-01-02T15:04:05Z07:00"
RFC3339_NANO = "2006-01-02T15:04:05.999999999Z07:00"

_ELEMENT = re.compile(
    r"(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|0[1-6]|15|__2|_2(?!006)|[1-5]|PM|pm"
    r"|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0++|9++)(?![0-9]))"
)
# Element: the part of the time, the format it is written in, and the pattern it is read by.
_NUMBERS = {
    "2006": ("year", "04d", "[0-9]{4}"),
    "06": ("short_year", "02d", "[0-9]{2}"),
    "01": ("month", "02d", "[0-9]{2}"),
    "1": ("month", "d", "[0-9]{1,2}"),
    "02": ("day", "02d", "[0-9]{2}"),
    "_2": ("day", "2d", " ?[0-9]{1,2}"),
    "2": ("day", "d", "[0-9]{1,2}"),
    "002": ("year_day", "03d", "[0-9]{3}"),
    "__2": ("year_day", "3d", " {0,2}[0-9]{1,3}"),
    "15": ("hour", "02d", "[0-9]{1,2}"),
    "03": ("short_hour", "02d", "[0-9]{2}"),
    "3": ("short_hour", "d", "[0-9]{1,2}"),
    "04": ("minute", "02d", "[0-9]{2}"),
    "4": ("minute", "d", "[0-9]{1,2}"),
    "05": ("second", "02d", "[0-9]{2}"),
    "5": ("second", "d", "[0-9]{1,2}"),
}
_NAMES = {
    "January": MONTHS,
    "Jan": tuple(name[:3] for name in MONTHS),
    "Monday": WEEKDAYS,
    "Mon": tuple(name[:3] for name in WEEKDAYS),
}
_HIGHEST = {"hour": 23, "short_hour": 12, "minute": 59, "second": 59, "month": 12}
_STRFTIME = {
    **{"Y": "2006", "y": "06", "m": "01", "B": "January", "b": "Jan", "d": "02", "A": "Monday", "a": "Mon"},
    **{"H": "15", "I": "03", "p": "PM", "M": "04", "S": "05", "L": ".000", "Z": "MST", "z": "-0700"},
}
STRFTIME_CHARACTERS = tuple(_STRFTIME)


def strftime(format: str, moment: datetime) -> str:
    """Argo's subset of strftime: `%` followed by one of STRFTIME_CHARACTERS. Other directives stay as they are."""
    time = Time.of(moment)

    def directive(match: re.Match[str]) -> str:
        if match[1] in _STRFTIME:
            return format_time(time, _STRFTIME[match[1]])
        return "%" if match[1] == "%" else match[0]

    return re.sub("%(.)", directive, format)


def format_time(time: Time, layout: str) -> str:
    spend(len(layout))
    clock = time.clock()
    return _ELEMENT.sub(lambda match: _write(match[0], time, clock), layout)


def _write(element: str, time: Time, clock: Clock) -> str:
    if element in _NUMBERS:
        part, style, _ = _NUMBERS[element]
        derived = {"short_year": clock.year % 100, "short_hour": clock.hour % 12 or 12}
        return format(derived[part] if part in derived else getattr(clock, part), style)
    if element in _NAMES:
        return _NAMES[element][clock.month - 1 if element.startswith("Jan") else clock.weekday]
    if element in ("PM", "pm"):
        return element if clock.hour >= 12 else "AM" if element == "PM" else "am"
    if element == "MST":
        return time.zone.at(time.nanoseconds).tzname() or _write("-0700", time, clock)
    if element[0] in ".,":
        fraction = element[0] + f"{clock.nanosecond:09d}"[: len(element) - 1]
        return fraction if element[1] == "0" else fraction.rstrip("0").rstrip(".,")
    if element[0] == "Z" and clock.offset == 0:
        return "Z"
    size = abs(clock.offset)
    parts = [size // 3600, size // 60 % 60, size % 60][: len(element.replace(":", "")) // 2]
    return ("-" if clock.offset < 0 else "+") + (":" if ":" in element else "").join(f"{part:02d}" for part in parts)


def parse_time(layout: str, text: str, zone: Zone = UTC_ZONE) -> Time:
    time = try_layouts([layout], text, zone)
    if time is None:
        raise ExpressionError(f"{excerpt(text)} is not a time in the layout {excerpt(layout)}")
    return time


def try_layouts(layouts: list[str], text: str, zone: Zone = UTC_ZONE) -> Time | None:
    for layout in layouts:
        spend(len(layout))
        try:
            return _Reader(text).read(layout, zone)
        except _Mismatch:
            continue
    return None


class _Mismatch(Exception):
    pass


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.parts: dict[str, int] = {}
        self.abbreviation = ""

    def take(self, pattern: str) -> str:
        match = re.compile(pattern).match(self.text, self.position)
        if not match:
            raise _Mismatch
        self.position = match.end()
        return match[0]

    def read(self, layout: str, zone: Zone) -> Time:
        pieces = _ELEMENT.split(layout)
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                self.literal(piece)
                continue
            self.element(piece)
            following = pieces[index + 2] if index + 2 < len(pieces) else ""
            if piece in ("5", "05") and not following.startswith((".", ",")):
                self.element(".9")  # seconds may have a fraction that the layout does not show
        if self.position < len(self.text):
            raise _Mismatch
        return self.time(zone)

    def literal(self, piece: str) -> None:
        for word in re.findall(" +|[^ ]+", piece):
            if word[0] == " ":
                self.take(r" +|\Z")
            elif self.text.startswith(word, self.position):
                self.position += len(word)
            else:
                raise _Mismatch

    def element(self, element: str) -> None:
        if element in _NUMBERS:
            part, _, pattern = _NUMBERS[element]
            self.parts[part] = int(self.take(pattern))
        elif element in _NAMES:
            name = self.take("(?ai)" + "|".join(_NAMES[element])).capitalize()
            self.parts["month" if element.startswith("Jan") else "weekday"] = _NAMES[element].index(name) + 1
        elif element in ("PM", "pm"):
            self.parts["afternoon"] = self.take("[AP]M" if element == "PM" else "[ap]m")[0] in "Pp"
        elif element == "MST":
            self.abbreviation = self.take("UTC|ChST|MeST|WITA|[A-Z]{3,4}T(?![A-Z])|[A-Z]{3}(?![A-Z])|[+-][0-9]{2}")
        elif element[0] in ".,":
            digits = self.take("(?:[.,][0-9]+)?" if element[1] == "9" else f"[.,][0-9]{{{len(element) - 1}}}")
            self.parts["nanosecond"] = int(digits[1:10].ljust(9, "0"))
        else:
            self.offset(element)

    def offset(self, element: str) -> None:
        shape = re.sub("[0-9]{2}", "[0-5][0-9]", element[1:15])
        found = self.take(("Z|" if element[0] == "Z" else "") + "[+-]" + shape).replace(":", "")
        digits = found[1:].ljust(6, "0")
        seconds = int(digits[:2]) * 3600 + int(digits[2:4]) * 60 + int(digits[4:])
        if seconds >= 24 * 3600:
            raise _Mismatch
        self.parts["offset"] = -seconds if found[0] == "-" else seconds
        if found == "Z":
            self.abbreviation = "UTC"

    def time(self, zone: Zone) -> Time:
        parts = self.parts
        if any(parts.get(part, 0) > highest for part, highest in _HIGHEST.items()):
            raise _Mismatch
        year, month, day = parts.get("year", 0), parts.get("month", 1), parts.get("day", 1)
        if "short_year" in parts:
            year = parts["short_year"] + (1900 if parts["short_year"] >= 69 else 2000)
        if "year_day" in parts:
            found = Time.on(year, 1, parts["year_day"], 0, UTC_ZONE).clock()
            month, day = parts.get("month", found.month), parts.get("day", found.day)
            if found[:3] != (year, month, day):
                raise _Mismatch
        hour = parts.get("short_hour", parts.get("hour", 0))
        if "afternoon" in parts and hour <= 12:
            hour = hour % 12 + 12 * parts["afternoon"]
        rest = hour * HOUR + parts.get("minute", 0) * MINUTE + parts.get("second", 0) * SECOND
        wall = Time.on(year, month, day, rest + parts.get("nanosecond", 0), UTC_ZONE)
        if wall.clock()[:3] != (year, month, day):
            raise _Mismatch
        return self.place(wall, Time.on(year, month, day, rest + parts.get("nanosecond", 0), zone))

    def place(self, wall: Time, local: Time) -> Time:
        """The instant that the text's offset or zone name makes of the wall time."""
        if self.abbreviation == "UTC":
            return wall
        if "offset" in self.parts:
            offset = self.parts["offset"]
            instant = wall.nanoseconds - offset * SECOND
            agrees = local.zone.offset(instant) == offset
            return Time(instant, local.zone if agrees else fixed_zone(offset, self.abbreviation))
        if self.abbreviation in ("", local.zone.at(local.nanoseconds).tzname()):
            return local
        return wall.within(fixed_zone(0, self.abbreviation))  # Go takes an unknown abbreviation for UTC
