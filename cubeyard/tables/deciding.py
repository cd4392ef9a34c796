"""Gives each column its type, and settles decimal marks and the order of dates, or asks."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from cubeyard.tables.dates import FIRST_SHORT_YEAR, ORDERS, read_moments
from cubeyard.tables.evidence import Evidence, Sighting
from cubeyard.tables.numerals import MARKS, is_doubtful, read_numeral
from cubeyard.tables.options import CellType, ReadOptions
from cubeyard.tables.problems import Choice, TableError
from cubeyard.tables.results import ColumnType, ReadNote
from cubeyard.tables.spellings import Family, Spelling
from cubeyard.wording import quoted

_FAMILIES: dict[CellType, Family] = {"integer": "number", "float": "number", "date": "moment", "timestamp": "moment"}
_NOUNS = {"number": "a number", "moment": "a date", "time": "a time", "boolean": "true or false"}
_CONVENTIONS = {
    "point": "a decimal point",
    "comma": "a decimal comma",
    "dmy": "the day first",
    "mdy": "the month first",
    "ymd": "the year first",
}
Seen = dict[Spelling, Sighting]


class Reading(NamedTuple):
    """How a column's cells become values."""

    type: ColumnType
    convention: str = ""
    zone: str | None = None
    """Of timestamps that name none. Without it, the column's timestamps have no zone."""


class Decisions:
    def __init__(self, columns: Mapping[str, Evidence], options: ReadOptions, delimiters: Set[str | None]) -> None:
        self._columns, self._options = columns, options
        self._delimiter = next(iter(delimiters)) if len(delimiters) == 1 else None
        # Files with and without semicolons come from different habits, so one tells nothing of another's numbers.
        self._habits_differ = ";" in delimiters and len(delimiters) > 1
        self.notes: list[ReadNote] = []
        self._shown = {family: self._shown_by_others(family) for family in _FAMILIES.values()}
        self.readings = {name: self._decide(name, column) for name, column in columns.items()}

    def _decide(self, name: str, column: Evidence) -> Reading:
        given = (self._options.types or {}).get(name)
        if given and given not in _FAMILIES:
            return Reading(given)
        if column.has_json and not given:
            return Reading("json")
        if not (family := _FAMILIES[given] if given else self._family(name, column)):
            return Reading("text")
        if family not in _FAMILIES.values():
            reading = Reading("boolean" if family == "boolean" else "time")
        elif not (convention := self._convention(name, column, family, is_typed=bool(given))):
            return Reading("text")
        elif family == "number":
            reading = Reading(given, convention) if given else self._number(name, column.of_family(family), convention)
        else:
            reading = self._moment(name, column.of_family(family), convention, given)
        if reading.type != "text" and (marker := next(iter(column.of_family("missing").values()), None)):
            self._note(marker, f"In column {quoted(name)}, cells such as {_cited(marker)} are read as missing.")
        return reading

    def _family(self, name: str, column: Evidence) -> Family | None:
        """None for text."""
        usual = column.usual_family or next(iter(column.families), "text")
        if usual == "text" or (column.has_stored_text and usual in ("number", "boolean")):
            return None
        for spelling, seen in column.first.items():
            if spelling.family == "number" == usual and any(kind == "code" for _, kind in spelling.kinds):
                self._note(seen, f"Column {quoted(name)} is text, so that values such as {_cited(seen)} stay intact.")
                return None
            if spelling.family in column.families - {usual}:
                self._note(seen, f"Column {quoted(name)} is text, because {_cited(seen)} is not {_NOUNS[usual]}.")
                return None
        return usual

    def _convention(self, name: str, column: Evidence, family: Family, *, is_typed: bool) -> str | None:
        """None if its cells follow different ones."""
        seen = column.of_family(family)
        wanted = self._options.decimal if family == "number" else self._options.date_order
        possible: list[str] = [wanted] if wanted else list(MARKS if family == "number" else ORDERS)
        if family == "number" and column.has_stored_numbers:
            possible = ["point"]
        for spelling, sighting in seen.items():
            if fitting := [each for each in possible if each in dict(spelling.kinds)]:
                possible = fitting
            elif not is_typed:
                cause = f"{_cited(sighting)} cannot be read with {_CONVENTIONS[possible[0]]}"
                self._note(sighting, f"Column {quoted(name)} is text, because {cause}.")
                return None
        doubts = {spelling: sighting for spelling, sighting in seen.items() if spelling.is_ambiguous}
        if doubts and family == "number" and self._habits_differ and not (wanted or column.has_stored_numbers):
            raise self._ambiguity(name, next(iter(doubts.values())), list(MARKS))
        if not doubts or len(set(possible) - {"ymd"}) < 2:
            return possible[0]
        doubt = next(iter(doubts.values()))
        if not (guess := self._likely(family, doubts)):
            raise self._ambiguity(name, doubt, possible)
        if guess != "point" or "," in doubt.cell or self._delimiter == ";":
            cause = "like other columns" if self._shown[family] else "as is usual with points"
            self._note(doubt, f"In column {quoted(name)}, {_cited(doubt)} is read with {_CONVENTIONS[guess]}, {cause}.")
        return guess

    def _likely(self, family: Family, doubts: Seen) -> str | None:
        shown = self._shown[family]
        if family == "moment":
            return shown or ("dmy" if all("." in each.cell[:3] for each in doubts.values()) else None)
        is_plain = not any(is_doubtful(each.cell, self._delimiter) for each in doubts.values())
        if is_plain and shown == "comma" and self._delimiter == ",":
            return None  # the other column may hold lists, such as "1,2"
        return shown or ("point" if is_plain else None)

    def _shown_by_others(self, family: Family) -> str | None:
        """The convention of those columns that can be read in only one way, if they agree."""
        shown = set[str]()
        for column in self._columns.values():
            if column.families == {family} and not column.has_stored_numbers:
                kinds = [dict(spelling.kinds) for spelling in column.of_family(family)]
                possible = set.intersection(*map(set, kinds)) - {"ymd"}
                if len(possible) == 1 and not any("code" in each.values() for each in kinds):
                    shown |= possible
        return shown.pop() if len(shown) == 1 else None

    def _number(self, name: str, seen: Seen, mark: str) -> Reading:
        kinds = {dict(spelling.kinds)[mark]: sighting for spelling, sighting in reversed(seen.items())}
        units = {spelling.feature: sighting for spelling, sighting in seen.items() if spelling.feature}
        if "long" in kinds and "float" in kinds:
            self._note(
                long := kinds["long"], f"Column {quoted(name)} is text, so that {_cited(long)} keeps every digit."
            )
            return Reading("text")
        if len(units) > 1:
            *_, other = units.values()
            self._note(other, f"Column {quoted(name)} is text, because {_cited(other)} has another unit than others.")
            return Reading("text")
        for unit, sighting in units.items():
            fate = "are divided by 100" if unit == "%" else f"lose their {unit}"
            self._note(sighting, f"In column {quoted(name)}, values such as {_cited(sighting)} {fate}.")
        return Reading("float" if "float" in kinds else "integer", mark)

    def _moment(self, name: str, seen: Seen, order: str, given: CellType | None) -> Reading:
        kinds = {dict(spelling.kinds).get(order): sighting for spelling, sighting in reversed(seen.items())}
        if short := next((sighting for spelling, sighting in seen.items() if spelling.feature == "short"), None):
            how = f"with {_CONVENTIONS[order]}, and a year from {FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}"
            self._note(short, f"In column {quoted(name)}, {_cited(short)} is read {how}.")
        if given == "date" or (not given and set(kinds) == {"date"}):
            return Reading("date", order)
        zone = self._options.timezone
        if not zone and "zoned" in kinds and (local := kinds.get("timestamp") or kinds.get("date")):
            message = (
                f"In column {quoted(name)}, {_cited(kinds['zoned'])} names its time zone but {_cited(local)} does not."
            )
            choices = [Choice("Take times without a zone for UTC", {"timezone": "UTC"}), self._as_text(name)]
            raise self._located(TableError(message, line=local.line, choices=choices), local)
        return Reading("timestamp", order, zone or ("UTC" if "zoned" in kinds else None))

    def _ambiguity(self, name: str, doubt: Sighting, possible: list[str]) -> TableError:
        if possible[0] in MARKS:
            numerals = {mark: read_numeral(doubt.cell, mark) for mark in possible}
            option, readings = "decimal", {mark: numeral.plain for mark, numeral in numerals.items() if numeral}
        else:
            moments = {order: day for order, day in read_moments(doubt.cell).items() if order in possible}
            option, readings = "date_order", {order: f"{day.day} {day:%B %Y}" for order, day in moments.items()}
        meanings = {each: f"{reading}, with {_CONVENTIONS[each]}" for each, reading in readings.items()}
        message = f"In column {quoted(name)}, {_cited(doubt)} is ambiguous: it is {', or '.join(meanings.values())}."
        choices = [Choice(meaning, {option: each}) for each, meaning in meanings.items()]
        return self._located(TableError(message, line=doubt.line, choices=[*choices, self._as_text(name)]), doubt)

    def _as_text(self, name: str) -> Choice:
        return Choice("Keep the column as text", {"types": {**(self._options.types or {}), name: "text"}})

    def _located(self, error: TableError, sighting: Sighting) -> TableError:
        error.file = sighting.file
        return error

    def _note(self, sighting: Sighting, message: str) -> None:
        self.notes.append(ReadNote(message=message, file=sighting.file, line=sighting.line))


def _cited(sighting: Sighting) -> str:
    return f"{quoted(sighting.cell)} on line {sighting.line}"
