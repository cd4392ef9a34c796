"""Finds the lines by which a task puts an event on its run's timeline: `::event:: The model is loaded.`"""

import re

MARK = b"::event:: "
MOST_EVENTS = 100
MOST_CHARACTERS = 500
TOO_MANY = f"Only a task's first {MOST_EVENTS} events are shown. The others are in its log."
_MOST_BYTES = 4 * MOST_CHARACTERS + 4
# After a space or a quote it is likely in a traceback, or in the trace of a shell.
_LINE = re.compile(rb"""(?<![ '"])%s([^\n]{0,%d})[^\n]*(\n|\Z)""" % (MARK, _MOST_BYTES))
_UNSHOWN = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f]")


class EventLines:
    """Follows one log, with the same result however it is cut."""

    def __init__(self, found: int = 0) -> None:
        self._found = found
        self._rest = b""

    def feed(self, data: bytes, *, is_last: bool = False) -> list[str]:
        if self._found > MOST_EVENTS:
            return []
        data = self._rest + data
        self._rest, texts = data[-len(MARK) - 1 :].rpartition(b"\n")[2], []  # it may hold the start of a mark
        if self._rest.startswith(MARK) and len(data) > len(self._rest):
            self._rest = self._rest[1:]  # this one is judged below, by the byte before it
        for line in _LINE.finditer(data) if MARK in data else ():
            if not (line[2] or is_last):
                self._rest = MARK + line[1]
            elif self._found <= MOST_EVENTS and (text := _shown(line[1])):
                self._found += 1
                texts.append(text if self._found <= MOST_EVENTS else TOO_MANY)
        return texts


def _shown(written: bytes) -> str:
    text = " ".join(_UNSHOWN.sub("", written.decode(errors="replace")).split())
    return text if len(text) <= MOST_CHARACTERS else f"{text[: MOST_CHARACTERS - 1]}…"
