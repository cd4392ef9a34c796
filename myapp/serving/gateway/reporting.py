"""Everything that a gateway writes to the database. No request waits for it."""

import asyncio
import logging
import secrets
import socket
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from myapp.database import Database, notify_after_commit, utc_now
from myapp.serving.gateway.directory import Directory
from myapp.serving.gateway.lanes import Lane
from myapp.serving.models import Revision, ServiceKey
from myapp.serving.topics import CONTROL
from myapp.serving.traffic.draining import REPORT_EVERY, SILENT_AFTER
from myapp.serving.traffic.models import GatewayReport, TrafficSample

_log = logging.getLogger(__name__)
_MOST_UNWRITTEN = 20_000  # samples, while the database is away; the oldest are dropped
_KEY_USE_SECONDS = 60
_REST_SECONDS = 0.05


@dataclass
class _News:
    drained: list[int] = field(default_factory=list)
    demands: dict[str, float] = field(default_factory=dict)
    samples: list[dict[str, object]] = field(default_factory=list)
    demanded: list[int] = field(default_factory=list)
    used_keys: list[int] = field(default_factory=list)
    has_drained_more: bool = False


class Reporter:
    def __init__(self, database: Database, directory: Directory) -> None:
        self._database, self._directory = database, directory
        self._name = f"{socket.gethostname()[:46]}-{secrets.token_hex(8)}"
        self._samples: deque[dict[str, object]] = deque(maxlen=_MOST_UNWRITTEN)
        self._demands: dict[str, float] = {}
        self._used_keys: set[int] = set()
        self._keys_told_at: dict[int, float] = {}
        self._drained: list[int] = []
        self._second = int(time.time())
        self._reported_at = -float("inf")
        self._is_failing = False
        self._due = asyncio.Event()
        self._writing: asyncio.Future[list[dict[str, float]]] | None = None

    def hurry(self) -> None:
        self._due.set()

    def demand(self, lane: Lane) -> None:
        """The first is told at once, and further ones with each second's counts."""
        now = time.monotonic()
        if now - lane.demanded_at > 1:
            self.hurry()
        lane.is_demanded, lane.demanded_at = True, now

    def note_use(self, key_id: int, now: float) -> None:
        if now - self._keys_told_at.get(key_id, -_KEY_USE_SECONDS) >= _KEY_USE_SECONDS:
            self._keys_told_at[key_id] = now
            self._used_keys.add(key_id)

    async def count_for_ever(self) -> None:
        """Apart from the writing, so that a slow database blurs no second."""
        while True:
            await asyncio.sleep(1.001 - time.time() % 1)
            self._close_second()
            self.hurry()

    async def follow_changes(self) -> None:
        while True:
            await self._directory.changed.wait()
            self.hurry()

    async def report_for_ever(self) -> None:
        while True:
            await self._due.wait()
            self._due.clear()
            await self.report()
            await asyncio.sleep(1 if self._is_failing else _REST_SECONDS)

    async def leave(self) -> None:
        """After its other jobs have been cancelled."""
        if self._writing:
            await asyncio.wait([self._writing])
        self._close_second()
        await self.report()
        with suppress(Exception):  # then it falls silent, which only takes longer
            await asyncio.to_thread(self._withdraw)

    def _close_second(self) -> None:
        at, self._second = datetime.fromtimestamp(self._second, UTC), int(time.time())
        for lane in self._directory.lanes.values():
            if load := lane.meter.close_second():
                self._samples.append(load.as_row(lane.id, at, 1))
        self._directory.forget_ended_lanes()
        self._demands = {each.name: demand for each in self._directory.buckets() if (demand := each.close_second())}

    async def report(self) -> None:
        drained, now = self._directory.drained(), time.monotonic()
        demanded = [lane for lane in self._directory.lanes.values() if lane.is_demanded or lane.waiting]
        has_news = self._samples or demanded or self._used_keys or drained != self._drained
        if not has_news and now - self._reported_at < REPORT_EVERY.total_seconds() - 0.5:
            return
        news = _News(drained, self._demands, list(self._samples), [lane.id for lane in demanded], list(self._used_keys))
        news.has_drained_more = not set(drained) <= set(self._drained)
        self._samples.clear()
        self._used_keys.clear()
        for lane in demanded:
            lane.is_demanded = False
        try:
            self._writing = asyncio.get_running_loop().run_in_executor(None, self._write, news)
            others = await asyncio.shield(self._writing)
        except Exception as error:
            if not self._is_failing:
                _log.error("The gateway cannot write its counts, and keeps them: %s", getattr(error, "orig", error))
            self._is_failing = True
            self._samples = deque([*news.samples, *self._samples], maxlen=_MOST_UNWRITTEN)
            self._used_keys.update(news.used_keys)
            return
        self._is_failing, self._drained, self._reported_at = False, drained, now
        for bucket in self._directory.buckets():
            bucket.share_with(demands[bucket.name] for demands in others if bucket.name in demands)

    def _write(self, news: _News) -> list[dict[str, float]]:
        """Gives the other gateways' demands."""
        now = utc_now()
        # A row at a time, so that no lock is held while another is awaited, and nothing can deadlock with the leader.
        for revision_id in news.demanded:
            with self._database.write() as session:
                session.execute(update(Revision).filter_by(id=revision_id).values(demanded_at=now))
                notify_after_commit(session, CONTROL)
        for key_id in news.used_keys:
            with self._database.write() as session:
                session.execute(update(ServiceKey).filter_by(id=key_id).values(used_at=now))
        with self._database.write() as session:
            _add_samples(session, news.samples)
            session.merge(GatewayReport(gateway=self._name, at=now, drained=news.drained, demands=news.demands))
            if news.has_drained_more:
                notify_after_commit(session, CONTROL)
            others = (GatewayReport.gateway != self._name, GatewayReport.at > now - SILENT_AFTER)
            return list(session.scalars(select(GatewayReport.demands).where(*others)))

    def _withdraw(self) -> None:
        with self._database.write() as session:
            session.execute(delete(GatewayReport).filter_by(gateway=self._name))
            notify_after_commit(session, CONTROL)


def _add_samples(session: Session, samples: list[dict[str, object]]) -> None:
    """But for those of a service that has been deleted since."""
    if samples:
        named = {sample["revision_id"] for sample in samples}
        present = set(session.scalars(select(Revision.id).where(Revision.id.in_(named))))
        if kept := [sample for sample in samples if sample["revision_id"] in present]:
            session.execute(insert(TrafficSample), kept)
