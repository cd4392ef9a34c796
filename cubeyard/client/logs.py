"""What tasks print, from the chunks of a run's stream."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from cubeyard.client.transport import Json

_Source = tuple[str, int, str]


@dataclass(frozen=True)
class LogLine:
    task: str
    container: str
    text: str
    """Without its line break."""

    def __str__(self) -> str:
        return f"{self.task if self.container == 'main' else f'{self.task}/{self.container}'} | {self.text}"


@dataclass
class Chunk:
    node_id: str
    attempt: int
    label: str
    container: str
    text: str

    @classmethod
    def of(cls, view: Json) -> Self:
        return cls(view["node_id"], view["attempt"], view["label"], view["container"], view["text"])

    @property
    def source(self) -> _Source:
        return self.node_id, self.attempt, self.container


def lines_of(updates: Iterable[Json]) -> Iterator[LogLine]:
    """A last line that lacks its line break comes when its task has ended."""
    unfinished: dict[_Source, list[Chunk]] = {}
    for update in updates:
        for chunk in map(Chunk.of, update["logs"]):
            *whole, chunk.text = chunk.text.split("\n")
            for text in whole:
                start = "".join(each.text for each in unfinished.pop(chunk.source, ()))
                yield LogLine(chunk.label, chunk.container, start + text)
            if chunk.text:
                unfinished.setdefault(chunk.source, []).append(chunk)
        ended = {event["node_id"] for event in update["events"] if event["type"] == "ended"}
        yield from (_joined(unfinished.pop(source)) for source in list(unfinished) if source[0] in ended)
    yield from map(_joined, unfinished.values())


def whole_log(updates: Iterable[Json], *, labelled: bool) -> str:
    """One log after the other. Several are always labelled."""
    chunks: dict[_Source, list[Chunk]] = defaultdict(list)
    for chunk in (Chunk.of(each) for update in updates for each in update["logs"] if each["text"]):
        chunks[chunk.source].append(chunk)
    logs = list(map(_joined, chunks.values()))
    if len(logs) == 1 and not labelled:
        return logs[0].text
    lines = (LogLine(log.task, log.container, text) for log in logs for text in log.text.removesuffix("\n").split("\n"))
    return "".join(f"{line}\n" for line in lines)


def _joined(parts: list[Chunk]) -> LogLine:
    return LogLine(parts[0].label, parts[0].container, "".join(each.text for each in parts))
