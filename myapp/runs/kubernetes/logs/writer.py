"""Commits what was read of all logs together, each with the place where its reading goes on."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field

from sqlalchemy import insert, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from myapp.compute.local.runner.event_lines import MARK, EventLines
from myapp.database import Database
from myapp.errors import DeposedError
from myapp.runs.kubernetes.logs.models import PodLog, PodLogPiece
from myapp.runs.kubernetes.logs.pieces import LogAddress
from myapp.runs.kubernetes.logs.pods import MAIN
from myapp.runs.kubernetes.logs.shelving import Shelver
from myapp.runs.kubernetes.logs.transcript import Bookmark
from myapp.runs.models import Run

_log = logging.getLogger(__name__)
_PAUSE_SECONDS = 0.2
_RETRY_SECONDS = 1
_MOST_WAITING_BYTES = 4 * 1024 * 1024
_PIECE_BYTES = 256 * 1024


@dataclass
class Draft:
    """The end of a log, which the database lacks."""

    bookmark: Bookmark
    size: int = 0
    """Of the log with this end."""
    data: bytearray = field(default_factory=bytearray)
    is_last: bool = False
    events: list[str] | None = None
    """Once it is stored: those of the whole log."""


class LogWriter:
    def __init__(self, database: Database, shelver: Shelver, on_committed: Callable[[LogAddress, Draft], None]) -> None:
        self._database, self._shelver, self._on_committed = database, shelver, on_committed
        self._changed = threading.Condition()
        self._drafts: dict[LogAddress, Draft] = {}
        self._waiting_bytes = 0
        self._is_urgent = self._is_closed = False
        self._thread = threading.Thread(target=self._run, name="log-writer", daemon=True)
        self._thread.start()

    def append(self, address: LogAddress, data: bytes, size: int, bookmark: Bookmark, *, is_last: bool) -> None:
        self.append_together({address: Draft(bookmark, size, bytearray(data), is_last)})

    def append_together(self, ends: Mapping[LogAddress, Draft]) -> None:
        """In one commit. It blocks while the database or the storage is behind, and the lines wait on their node."""
        for address in ends:
            self._shelver.await_room(address)
        with self._changed:
            self._changed.wait_for(lambda: self._waiting_bytes < _MOST_WAITING_BYTES or self._is_closed)
            if self._is_closed:
                return
            was_idle = not self._drafts
            for address, end in ends.items():
                draft = self._drafts.setdefault(address, Draft(end.bookmark))
                draft.data += end.data
                draft.size, draft.bookmark, draft.is_last = end.size, end.bookmark, end.is_last
                self._waiting_bytes += len(end.data)
                self._is_urgent |= end.is_last or self._waiting_bytes >= _MOST_WAITING_BYTES
            if was_idle or self._is_urgent:
                self._changed.notify_all()

    def close(self) -> None:
        """What is not committed is read from the pod again."""
        self._refuse_more()
        self._thread.join()

    def _refuse_more(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _run(self) -> None:
        try:
            while drafts := self._next_drafts():
                if self._commit(drafts):
                    for address, draft in drafts.items():
                        self._shelver.note(address, len(draft.data), is_whole=draft.is_last)
                        self._on_committed(address, draft)
        except DeposedError:
            self._refuse_more()

    def _next_drafts(self) -> dict[LogAddress, Draft]:
        with self._changed:
            self._changed.wait_for(lambda: self._drafts or self._is_closed)
            self._changed.wait_for(lambda: self._is_urgent or self._is_closed, _PAUSE_SECONDS)
            drafts, self._drafts, self._waiting_bytes, self._is_urgent = self._drafts, {}, 0, False
            self._changed.notify_all()
            return {} if self._is_closed else drafts

    def _commit(self, drafts: dict[LogAddress, Draft]) -> bool:
        while True:
            try:
                with self._database.write() as session:
                    _store(session, drafts)
            except SQLAlchemyError as error:
                _log.warning("Logs wait for the database: %s", error)
            else:
                return True
            with self._changed:
                if self._changed.wait_for(lambda: self._is_closed, _RETRY_SECONDS):
                    return False


def _store(session: Session, drafts: dict[LogAddress, Draft]) -> None:
    pieces = []
    with session.no_autoflush:
        for address, draft in drafts.items():
            key = address.row._asdict()
            log = session.get(PodLog, address.row)
            if log is None and session.scalar(select(Run.id).filter_by(id=address.row.run_id)):
                session.add(log := PodLog(**key, size=0, state="growing"))
            if log and log.container == MAIN:
                draft.events = _note_events(log, draft)
            if log is None or log.state != "growing":
                continue
            # From the stored size, because a commit that seemed to fail may have succeeded.
            for first_byte in range(log.size, draft.size, _PIECE_BYTES):
                start = first_byte - (draft.size - len(draft.data))
                data = bytes(draft.data[start : start + _PIECE_BYTES])
                pieces.append({**key, "first_byte": first_byte, "size": len(data), "data": data})
            log.size = max(log.size, draft.size)
            log.state, log.bookmark = ("whole", None) if draft.is_last else ("growing", asdict(draft.bookmark))
    session.flush()
    if pieces:
        session.connection().execute(insert(PodLogPiece), pieces)


def _note_events(log: PodLog, draft: Draft) -> list[str] | None:
    """Only in what is new to it. A draft ends with a whole line, unless that is very long."""
    if log.state == "growing" and log.size < draft.size and MARK in draft.data:
        known = log.events or []
        log.events = known + EventLines(len(known)).feed(bytes(draft.data[log.size - draft.size :]), is_last=True)
    return log.events
