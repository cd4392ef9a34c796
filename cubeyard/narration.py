"""Tells a run as text: its events, and its logs in whole lines, each with its task's label before it. Internal."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Protocol

from cubeyard.wording import harmless

_HELD_CHARACTERS = 128 * 1024
"""A longer line is written in parts. It stays one line unless something else is written between them."""
_REDRAWN = re.compile(r"^[^\n]*\r(?=[^\r\n])|\r", re.MULTILINE)
_CONTROLS_BUT_COLOURS = re.compile("\x1b(?!\\[[0-9;]*m)|[\0-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]")
_RESET, _DIM = "\x1b[0m", "\x1b[2m"
_ROUTINE = ("saved", "queued", "granted", "staged")

_Source = tuple[str, int, str]


class LogChunk(Protocol):
    node_id: str
    attempt: int
    label: str
    container: str
    text: str


class Event(Protocol):
    @property
    def node_id(self) -> str | None: ...
    @property
    def type(self) -> str: ...
    @property
    def level(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def next_step(self) -> str | None: ...


class Lines:
    """Each method returns the text to write next. A terminal gets colours, but no other control sequence."""

    def __init__(self, *, terminal: bool, labelled: bool = True, styled: bool = False) -> None:
        self._terminal, self._labelled, self._styled = terminal, labelled, styled
        self._held: dict[_Source, tuple[str, str]] = {}
        self._unfinished: _Source | None = None

    def add(self, chunk: LogChunk) -> str:
        source = (chunk.node_id, chunk.attempt, chunk.container)
        prefix, held = self._held.pop(source) if source in self._held else (self._prefix(chunk), "")
        text = held + chunk.text
        cut = text.rfind("\n") + 1
        if len(text) - cut > _HELD_CHARACTERS or not (self._labelled or self._terminal):
            cut = len(text)
        if cut < len(text):
            self._held[source] = prefix, text[cut:]
        return self._write(source, prefix, text[:cut])

    def end_task(self, node_id: str) -> str:
        return "".join(self._release(source) for source in list(self._held) if source[0] == node_id)

    def end(self) -> str:
        rest = "".join(map(self._release, list(self._held)))
        return rest + (self.end_line() if self._labelled or self._terminal else "")

    def end_line(self) -> str:
        unfinished, self._unfinished = self._unfinished, None
        return "\n" if unfinished else ""

    def _release(self, source: _Source) -> str:
        prefix, held = self._held.pop(source)
        return self._write(source, prefix, f"{held}\n")

    def _write(self, source: _Source, prefix: str, text: str) -> str:
        if not text:
            return ""
        start = "" if self._unfinished == source else self.end_line() + prefix
        ends_line = text.endswith("\n")
        self._unfinished = None if ends_line else source
        body = text.removesuffix("\n")
        if self._terminal:
            body = _REDRAWN.sub("", body) if "\r" in body else body  # of a progress bar, only its last state
            body = _CONTROLS_BUT_COLOURS.sub(lambda found: harmless(found[0]), body)
            body += _RESET if "\x1b" in body else ""
        return start + body.replace("\n", f"\n{prefix}") + ("\n" if ends_line else "")

    def _prefix(self, chunk: LogChunk) -> str:
        if not self._labelled:
            return ""
        label = harmless(chunk.label if chunk.container == "main" else f"{chunk.label}/{chunk.container}")
        return f"{_RESET}{_DIM}{label} |{_RESET} " if self._styled else f"{label} | "


def narrate(lines: Lines, events: Iterable[Event], chunks: Iterable[LogChunk], *, live: bool) -> Iterator[str]:
    """A task's output comes between its start and its end. `live` leaves out what a display beside it shows."""
    by_node: dict[str, list[LogChunk]] = defaultdict(list)
    for chunk in chunks:
        by_node[chunk.node_id].append(chunk)
    for event in events:
        if event.type == "ended" and event.node_id:
            yield from map(lines.add, by_node.pop(event.node_id, ()))
            yield lines.end_task(event.node_id)
        if _is_worth_a_line(event, live):
            advice = f" {event.next_step}" if event.type == "waiting" and event.next_step else ""
            level = "warning: " if event.level == "warning" else ""
            yield f"{lines.end_line()}{level}{harmless(event.message + advice)}\n"
    for rest in by_node.values():
        yield from map(lines.add, rest)


def _is_worth_a_line(event: Event, live: bool) -> bool:
    if event.type in _ROUTINE or (event.node_id is None and event.type in ("started", "ended")):
        return False
    notable = event.level != "info" and event.reason != "Stopped"
    return not live or notable or event.node_id is None
