"""Finds the workloads that need a step, takes it, and only after its commit tells their sides."""

import logging
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.exc import OperationalError

from myapp.database import utc_now
from myapp.engine.events import Held, Report
from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.workloads.kinds import Kind, kind_of
from myapp.workloads.leading.beginning import explain, has_lost_its_owner
from myapp.workloads.leading.recording import Prepared
from myapp.workloads.leading.room import Room
from myapp.workloads.leading.sides import Sides
from myapp.workloads.leading.stepping import Order, step
from myapp.workloads.leading.unsettled import UNSETTLED
from myapp.workloads.models import Workload
from myapp.workloads.targets import Target

log = logging.getLogger(__name__)


class Reconciler:
    def __init__(self, installation: Installation, poke: Callable[[], None]) -> None:
        self._installation, self._poke = installation, poke
        self._room, self._since = Room(installation.settings), utc_now()
        self._sides = Sides(installation, self._take_report)
        self._arriving: deque[Report] = deque()
        self._unstored: dict[str, list[Report]] = defaultdict(list)
        self._prepared: dict[int, int] = {}
        """The start for which each workload's preparation has begun."""

    def take_turn(self, *, is_thorough: bool, checks_rights: bool) -> None:
        """A thorough turn also looks for what no request announces: deadlines and changed clusters."""
        if is_thorough:
            self._sides.refresh()
        while self._arriving:
            report = self._arriving.popleft()
            self._unstored[report.run_id].append(report)
        with self._installation.database.read() as session:
            rows = session.execute(UNSETTLED).all()
            owned = [row for row in rows if checks_rights and kind_of(row.kind).is_personal]
            checked = {(row.owner_id, row.project_id): row.id for row in owned}
            ousted = {key for key, n in checked.items() if has_lost_its_owner(session, session.get_one(Workload, n))}
        for uid in self._unstored.keys() - {row.uid for row in rows}:
            del self._unstored[uid]
        for row in rows:
            if (row.owner_id, row.project_id) in ousted or self._is_due(row, is_thorough):
                self._step(row)

    def close(self) -> None:
        self._sides.close()

    def _is_due(self, row: Row[*tuple[Any, ...]], is_thorough: bool) -> bool:
        is_steady = row.phase == "Stopping" or row.wanted_start == row.start
        may_be_late = is_thorough and row.phase == "Starting"
        return not is_steady or may_be_late or row.uid in self._unstored or not self._sides.knows(row.id)

    def _step(self, row: Row[*tuple[Any, ...]]) -> None:
        try:
            with self._installation.database.write() as session:
                reports = self._unstored.get(row.uid, [])
                order = step(session, self._installation, self._room, row.id, reports, utc_now(), self._since)
                is_gone = order is None and session.scalar(select(Workload.id).filter_by(id=row.id)) is None
            self._unstored.pop(row.uid, None)
            self._carry_out(row.id, order)
            if is_gone:
                _in_thread(kind_of(row.kind).deleted, self._installation, row.uid, row.owner_id)
        except (OperationalError, DeposedError):
            raise
        except Exception:  # the others go on, and its next step starts from the database
            log.exception("The workload %s could not be moved on", row.uid)
            return
        if not (order and order.to_prepare):
            self._prepared.pop(row.id, None)
        elif self._prepared.get(row.id) != order.launch.start:
            self._prepared[row.id] = order.launch.start
            _in_thread(self._prepare, kind_of(row.kind), order.to_prepare)

    def _carry_out(self, number: int, order: Order | None) -> None:
        try:
            self._sides.carry_out(number, order)
        except OperationalError:
            raise
        except Exception as error:
            if order is None:
                raise
            launch = order.launch  # its next step stores the cause, and tries again
            self._unstored[launch.uid].append(Held(launch.uid, launch.task_id, utc_now(), explain(error, launch.uid)))

    def _prepare(self, kind: Kind, target: Target) -> None:
        fault = None
        try:
            kind.prepare(self._installation, target)
        except Exception as error:
            fault = explain(error, target.uid)
        self._take_report(Prepared(target.uid, str(target.start), utc_now(), fault))

    def _take_report(self, report: Report) -> None:
        self._arriving.append(report)
        self._poke()


def _in_thread(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, name="workload", daemon=True).start()
