"""What has happened to a run since a cursor, in portions of bounded size."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import func, select, tuple_
from sqlalchemy.orm import Session

from myapp.errors import InvalidInputError, NotFoundError
from myapp.home import Installation
from myapp.runs.logs import BLOCK_BYTES, Log, RunLogs, distinct_logs
from myapp.runs.models import Run, RunEvent, RunNode
from myapp.runs.presenting import event_view, node_summary, run_summary
from myapp.runs.queries import events_of, nodes_of
from myapp.runs.selecting import Selection, made_in
from myapp.runs.views import LogChunk, RunSummary, RunUpdate, StreamQuery

LOG_POLL_SECONDS = 0.2
"""Tasks write their logs without waking anyone."""
_ROWS = 500
_LOG_BYTES = 4 * BLOCK_BYTES
_CURSOR = re.compile(r"\d{1,18}\.\d{1,9}\.\d{1,18}\.\d{1,18}(_\d{1,9}(\.\d{1,13})+)*", re.ASCII)


@dataclass
class _Cursor:
    revision: int = 0
    number: int = 0
    """With `revision`, the last node that was sent."""
    event: int = 0
    horizon: int = 0
    """The newest event when the stream first opened. `tail` shortens only logs that began by then."""
    offsets: dict[int, list[int]] = field(default_factory=dict)
    """By node number, how far each container's log was sent, from the node's `started` event to its `ended`."""

    @classmethod
    def parse(cls, text: str) -> "_Cursor":
        if not _CURSOR.fullmatch(text):
            raise InvalidInputError("Last-Event-ID is not an id from this stream. Leave it out to start again.")
        (revision, number, event, horizon), *logs = ([*map(int, part.split("."))] for part in text.split("_"))
        return cls(revision, number, event, horizon, {log[0]: log[1:] for log in logs})

    def __str__(self) -> str:
        logs = ((number, *offsets) for number, offsets in self.offsets.items())
        parts = [(self.revision, self.number, self.event, self.horizon), *logs]
        return "_".join(".".join(map(str, part)) for part in parts)


class RunFollower:
    """Call `advance` whenever the run may have changed, and at once while it is `behind`, until it has `ended`."""

    def __init__(self, installation: Installation, session: Session, run: Run, query: StreamQuery, cursor: str = ""):
        self._run_id, self._query = run.id, query
        newest = select(func.max(RunEvent.id)).filter_by(run_id=run.id)
        self._cursor = _Cursor.parse(cursor) if cursor else _Cursor(horizon=session.scalar(newest) or 0)
        self._logs = _OpenLogs(RunLogs(installation, run), query, self._cursor)
        self._logs.reopen(session, run)
        self._sent: RunSummary | None = None
        self.behind = self.ended = False

    @property
    def cursor(self) -> str:
        return str(self._cursor)

    def advance(self, session: Session) -> RunUpdate | None:
        # Whether it is over is read first, so that nothing from before the end can be missed.
        run, query = session.get(Run, self._run_id), self._query
        if run is None:
            raise NotFoundError("The run has been deleted.")
        over = run.finished_at is not None or not query.follow
        over = over or bool(query.task and Selection(session, run.id, query.task, query.attempt).finished)
        nodes = self._next_nodes(session, run) if "nodes" in query.include else []
        events: list[RunEvent] = []
        chunks: list[LogChunk] = []
        self.behind = len(nodes) == _ROWS  # events wait, so that a client knows the nodes that they speak of
        if not self.behind and {"events", "logs"}.intersection(query.include):
            events, chunks = self._next_events(session, run)
        self.ended = over and not self.behind
        summary = run_summary(run)
        shown = [event_view(event) for event in events] if "events" in query.include else []
        if summary == self._sent and not (nodes or shown or chunks):
            return None
        self._sent = summary
        return RunUpdate(run=summary, nodes=[node_summary(node) for node in nodes], events=shown, logs=chunks)

    def _next_nodes(self, session: Session, run: Run) -> Sequence[RunNode]:
        cursor, order = self._cursor, (RunNode.revision, RunNode.number)
        changed = nodes_of(run, include_replaced=True).where(tuple_(*order) > (cursor.revision, cursor.number))
        nodes = session.scalars(changed.order_by(*order).limit(_ROWS)).all()
        if nodes:
            cursor.revision, cursor.number = nodes[-1].revision, nodes[-1].number
        return nodes

    def _next_events(self, session: Session, run: Run) -> tuple[list[RunEvent], list[LogChunk]]:
        later = events_of(run).where(RunEvent.id > self._cursor.event).order_by(RunEvent.id).limit(_ROWS)
        if self._query.attempt:
            later = later.filter_by(attempt=self._query.attempt)
        events = list(session.scalars(later))
        self.behind = len(events) == _ROWS
        chunks: list[LogChunk] = []
        if "logs" in self._query.include:
            chunks, passed = self._logs.read(session, run, events, live=not self.behind)
            events, self.behind = events[:passed], self.behind or self._logs.full
        if events:
            self._cursor.event = events[-1].id
        return events, chunks


@dataclass(frozen=True)
class _OpenTask:
    node: RunNode
    logs: list[Log]


class _OpenLogs:
    """Goes by events, not nodes: a task has one `ended` event, while its row may be written again afterwards."""

    def __init__(self, logs: RunLogs, query: StreamQuery, cursor: _Cursor) -> None:
        self._logs, self._query, self._cursor = logs, query, cursor
        self._open: dict[int, _OpenTask] = {}
        self._room = 0

    @property
    def full(self) -> bool:
        return self._room <= 0

    def reopen(self, session: Session, run: Run) -> None:
        offsets = self._cursor.offsets
        if offsets:
            for node in session.scalars(nodes_of(run, include_replaced=True).where(RunNode.number.in_(offsets))):
                self._add(node, None)
        self._cursor.offsets = {number: offsets[number] for number in self._open}

    def read(self, session: Session, run: Run, events: list[RunEvent], *, live: bool) -> tuple[list[LogChunk], int]:
        """The chunks, and how many of the events they keep up with."""
        self._room = _LOG_BYTES
        chunks: list[LogChunk] = []
        tasks = self._tasks_in(session, run, events)
        for index, event in enumerate(events):
            node = tasks.get((event.node_id, event.attempt)) if event.type in ("started", "ended") else None
            if node and node.number not in self._open:
                self._add(node, self._query.tail if event.id <= self._cursor.horizon else None)
            if event.type != "ended":
                continue
            # A run that was given up ends without its tasks' events.
            for number in [node.number] if node else list(self._open) if event.node_id is None else []:
                chunks += self._drain(number, complete=True)
                if self.full:
                    return chunks, index
                del self._open[number], self._cursor.offsets[number]
        for number in list(self._open) if live else ():
            if self.full:
                break
            chunks += self._drain(number, complete=False)
            self._open[number] = self._open.pop(number)  # to the back, so that a talkative task starves no other
        return chunks, len(events)

    def _tasks_in(self, session: Session, run: Run, events: list[RunEvent]) -> dict[tuple[str | None, int], RunNode]:
        ids, query = {event.node_id for event in events if event.type in ("started", "ended")}, self._query
        if not ids:
            return {}
        named = select(RunNode).filter_by(run_id=run.id).where(RunNode.node_id.in_(ids), made_in(query.attempt))
        nodes = [node for node in session.scalars(named) if node.task_id]
        if query.task:
            nodes = list(filter(Selection(session, run.id, query.task, query.attempt).holds, nodes))
        return {(node.node_id, node.attempt): node for node in nodes}

    def _add(self, node: RunNode, tail: int | None) -> None:
        wanted = self._query.container
        names = distinct_logs(node) if wanted is None else node.details.get("logs", {}).keys() & {wanted}
        logs = [self._logs.of(node, name) for name in names]
        self._open[node.number] = _OpenTask(node, logs)
        offsets = self._cursor.offsets.setdefault(node.number, [])
        offsets += (0 if tail is None else log.start_of_last(tail) for log in logs[len(offsets) :])

    def _drain(self, number: int, *, complete: bool) -> Iterator[LogChunk]:
        task, offsets = self._open[number], self._cursor.offsets[number]
        source = {"node_id": task.node.node_id, "attempt": task.node.attempt, "label": task.node.label}
        for index, log in enumerate(task.logs):
            if task.node.finished_at and 0 < task.node.details["logs"][log.container] <= offsets[index]:
                continue
            while not self.full and (found := log.text(offsets[index], complete=complete)):
                offsets[index] = found.next_offset
                self._room -= found.next_offset - found.offset
                yield LogChunk.model_validate({**dict(found), **source, "container": log.container})
