"""Dates and times as people write them."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone

ORDERS = ("dmy", "mdy", "ymd")
FIRST_SHORT_YEAR = 1969  # as in POSIX

_MONTH_NAMES = (  # English, German, French, Spanish, Italian, Portuguese and Dutch, without accents
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # juin or juillet
}
_CLOCK = (
    r"(?P<early>上午|下午)? ?(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r"(?: ?(?P<utc>z|utc|gmt))?(?: ?(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?"
_TIME = re.compile(_CLOCK)
_ENDING = re.compile(rf"(?:t|,? (?:at )?|(?<=日)){_CLOCK}{_ZONE}$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?| ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일号]?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[a-z]{3,10})\.?", r"(?P<year>\d{4}|\d\d)"
_NAMED = (
    re.compile(rf"{_WEEKDAY}{_DAY}\.?[-/ ]?(?:de |of )?{_MONTH},?[-/ ]?(?:de )?{_YEAR}"),
    re.compile(rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}"),
    re.compile(rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}"),
)
_LONGEST = 64


def read_moments(cell: str) -> dict[str, date]:
    """The cell as a date or a datetime, by each order of day, month and year in which it is one."""
    if len(cell) > _LONGEST:
        return {}
    text = _folded(cell)
    ending = _ENDING.search(text) if ":" in text else None
    readings: dict[str, date] = {}
    for order, (year, month, day) in _parts(text[: ending.start()] if ending else text).items():
        try:
            moment = date(_year(year), int(month), int(day))
            readings[order] = _at(moment, ending) if ending else moment
        except (ValueError, OverflowError):
            continue
    return readings


def read_time(cell: str) -> time | None:
    try:
        return _clock(match) if len(cell) <= _LONGEST and (match := _TIME.fullmatch(_folded(cell))) else None
    except ValueError:
        return None


def read_day_number(cell: str) -> datetime | None:
    """20240131, or a spreadsheet's count of days. Only its column's stated type tells these from numbers."""
    try:
        if re.fullmatch(r"\d{8}", cell):
            return datetime.fromisoformat(cell)
        if re.fullmatch(r"\d{3,5}([.,]\d+)?", cell):
            seconds = round(float(cell.replace(",", ".")) * 86400)
            return datetime.fromisoformat("1899-12-30") + timedelta(seconds=seconds)
    except ValueError:
        pass
    return None


def has_short_year(cell: str) -> bool:
    return not re.search(r"(?<![\d+])\d{4}", cell)


def _folded(cell: str) -> str:
    if not cell.isascii():
        bare = "".join(each for each in unicodedata.normalize("NFKD", cell) if not unicodedata.combining(each))
        cell = unicodedata.normalize("NFC", bare)
    return " ".join(cell.lower().split())


def _parts(text: str) -> dict[str, tuple[str, str, str]]:
    if match := _YEAR_FIRST.fullmatch(text):
        return dict.fromkeys(ORDERS, (match[1], match[3] or match[5], match[4] or match[6]))
    if match := _YEAR_LAST.fullmatch(text):
        first, separator, second, last = match.groups()
        parts = {"dmy": (last, second, first), "mdy": (last, first, second)}
        if len(last) == 4:
            return parts
        if separator == "." and len(first + second) < 4:  # a version, such as 1.2.10
            return {}
        return parts | {"ymd": (first, second, last)} if len(first) == 2 else parts
    for pattern in _NAMED:
        if (match := pattern.fullmatch(text)) and match["month"] in _MONTHS:
            return dict.fromkeys(ORDERS, (match["year"], str(_MONTHS[match["month"]]), match["day"]))
    return {}


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else FIRST_SHORT_YEAR + (int(digits) - FIRST_SHORT_YEAR) % 100


def _clock(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if half := match["half"] or match["early"]:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + 12 * (half in ("p", "下午"))
    return time(hour, int(match["minute"]), int(match["second"] or 0), int((match["fraction"] or "").ljust(6, "0")[:6]))


def _at(day: date, ending: re.Match[str]) -> datetime:
    moment = datetime.combine(day, _clock(ending))
    if not (ending["utc"] or ending["sign"]):
        return moment
    offset = timedelta(hours=int(ending["hours"] or 0), minutes=int(ending["minutes"] or 0))
    return moment.replace(tzinfo=timezone(-offset if ending["sign"] == "-" else offset)).astimezone(UTC)
