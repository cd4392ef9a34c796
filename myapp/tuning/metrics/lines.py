"""Reads metrics out of text as it grows: `name=value` pairs, what a study's filters match, or JSON objects."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Any

from myapp.compute.point_lines import without_points
from myapp.runs.metrics.points import MAX_POINTS
from myapp.runs.metrics.reading import MAX_METRICS
from myapp.runs.metrics.series import Series
from myapp.runs.models import METRIC_NAME_LENGTH
from myapp.runs.unpacking import storable

LONGEST_LINE = 1024 * 1024
_NUMBER = r"[+-]?(?>(?:[0-9]+(?:\.[0-9]+|\.(?=[eE]))?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?|(?i:nan|inf(?:inity)?))"
_WHOLE_NUMBER = re.compile(rf"\s*({_NUMBER})\.?(%?)\s*")
_NAME = rf"[\w./@-]{{1,{METRIC_NAME_LENGTH}}}+"
_PRINTED_AS = r"(?:(?:tensor|np\.float[0-9]{2})\()?"  # how PyTorch and NumPy print a number
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,32}[A-Za-z]")
_OF_ANOTHER_RANK = re.compile(r"^\[rank [1-9][0-9]* [^\]\n]*\] .*\n|^\[rank 0 [^\]\n]*\] ", re.MULTILINE)


def number_in(text: str) -> float | None:
    """If the text is nothing else."""
    found = _WHOLE_NUMBER.fullmatch(text)
    return _value(found[1], found[2]) if found else None


class LineReader:
    """A wanted metric's reports are its steps, counted from 1. Of other metrics, only the names are kept."""

    def __init__(self, wanted: Collection[str], filters: Sequence[str] = (), *, is_json: bool = False) -> None:
        self.series: dict[str, Series] = {}
        self.names: dict[str, None] = {}
        self.offset = 0
        self.broken_line: str | None = None
        """The first that begins like a JSON object and is none."""
        self._wanted, self._is_json, self._rest = wanted, is_json, b""
        self._filters = [_compiled(each) for each in filters]
        names = "|".join([*map(re.escape, wanted), _NAME])  # a wanted name may hold any character
        # A version, a time or a decimal comma must not pass for its first digits.
        self._pair = re.compile(
            rf"(?<![\w./@-])({names})[ \t]*+=[ \t]*+{_PRINTED_AS}({_NUMBER})(?:(%)|(?![0-9A-Za-z_]|[.,:][0-9]))"
        )

    def feed(self, block: bytes) -> None:
        self.offset += len(block)
        data = self._rest + block
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1  # a progress bar never ends its line
        if len(data) - end > LONGEST_LINE:
            end = max(end, data.rfind(b" ") + 1, len(data) - LONGEST_LINE)
        self._rest = data[end:]
        self._read(data[:end])

    def finish(self) -> None:
        """Takes a last line that lacks its line break."""
        rest, self._rest = self._rest, b""
        self._read(rest + b"\n")

    def take_json(self, text: str) -> bool:
        """Whether the text is a JSON object, or a list of them. A number may be a text, as in Katib's files."""
        try:
            found = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
        except (ValueError, RecursionError):
            return False
        objects = found if isinstance(found, list) else [found]
        if not all(isinstance(each, dict) for each in objects):
            return False
        for name, written in (pair for each in objects for pair in each.items()):
            if isinstance(written, str) and (value := number_in(written)) is not None:
                self.add(name, value)
        return True

    def add(self, name: str, value: float) -> None:
        if len(self.names) < MAX_METRICS:
            self.names[storable(name[:METRIC_NAME_LENGTH])] = None
        if name not in self._wanted:
            return
        series = self.series.setdefault(name, Series())
        step = series.steps[-1] + 1 if series else 1
        if len(series) == MAX_POINTS:  # the latest must stay the latest
            series.steps.pop()
            series.values.pop()
        series.steps.append(step)
        series.values.append(value)

    def _read(self, data: bytes) -> None:
        text = _COLOUR.sub("", without_points(data).decode(errors="replace")).lstrip("\ufeff")
        text = _OF_ANOTHER_RANK.sub("", text)
        if self._is_json:
            for line in text.split("\n"):
                if line.lstrip().startswith("{") and not self.take_json(line):
                    self.broken_line = self.broken_line or line
        elif self._filters:
            for name, value in self._filtered(text):
                self.add(name, value)
        else:
            for name, number, percent in self._pair.findall(text):
                self.add(name, _value(number, percent))

    def _filtered(self, text: str) -> Iterator[tuple[str, float]]:
        for line in re.split(r"[\r\n]+", text):
            for match in (match for each in self._filters for match in each.finditer(line)):
                if match[1] and (value := number_in(match[2] or "")) is not None:
                    yield match[1].strip(), value


def _value(number: str, percent: str) -> float:
    return float(Decimal(number).scaleb(-2) if percent else number)


def _compiled(source: str) -> Any:
    import re2  # type: ignore[import-untyped]

    return re2.compile(source)
