"""The process that forks a child for each operation. The worker starts it, and it may be killed anywhere.

It has imported what all operations need, so a child is at work within milliseconds. It keeps to one thread and loads
no library that starts others, since a fork would copy the locks that they hold.
"""

import logging
import os
import pickle
import select as waiting
import sys
import time
from collections import Counter
from contextlib import closing, suppress

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import configure_mappers

from myapp.data.operations import leasing
from myapp.data.operations.children import Child
from myapp.data.operations.leasing import Attempt
from myapp.data.operations.limits import AT_ONCE
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.scratch import remove_scratch, sweep_scratch
from myapp.data.operations.starting import cancel_operation
from myapp.data.operations.stepping import abandoned_operations
from myapp.data.operations.topics import DUE, LOOK
from myapp.database import utc_now
from myapp.home import Installation, open_home
from myapp.settings import Settings
from myapp.subjects import subject_modules

_LOOK_SECONDS = 1.0
_LINGER_SECONDS = 120
"""Whoever sits at the SQL console sends the next query within this time."""


class Dispatcher:
    def __init__(self, installation: Installation, settings: Settings) -> None:
        self._installation, self._database, self._settings = installation, installation.database, settings
        self._children: dict[Attempt, Child] = {}
        self._needed_at = time.monotonic()

    def run(self) -> None:
        """Returns once nothing has needed it for a while, or whoever started it has closed its standard input."""
        wake = self._installation.wake
        with closing(wake.listen(DUE)) as due, closing(wake.listen(LOOK)) as look:
            own = [due.fileno(), look.fileno()]
            while self._children or time.monotonic() - self._needed_at < _LINGER_SECONDS:
                due.drain()
                look.drain()
                with suppress(OperationalError):
                    self._see_off()
                    self._repair()
                    self._begin(own)
                sources = [sys.stdin.fileno(), *own, *self._living()]
                if sys.stdin.fileno() in waiting.select(sources, [], [], _LOOK_SECONDS)[0]:
                    break
        self._leave()

    def _living(self) -> list[int]:
        return [child.fileno() for child in self._children.values() if not child.has_ended]

    def _see_off(self) -> None:
        for attempt, child in list(self._children.items()):
            if child.poll():
                remove_scratch(self._installation.home, attempt)
                with self._database.write() as session:  # this changes nothing if it stored an end of its own
                    leasing.note_death(session, attempt, *child.cause_of_death())
                del self._children[attempt]

    def _repair(self) -> None:
        with self._database.read() as session:
            abandoned = [each.id for each in abandoned_operations(session)]
            lapsed = [each for each in leasing.lapsed_attempts(session, utc_now()) if each not in self._children]
            # A library's long call may keep a child's own thread from renewing its lease.
            lapsing = leasing.lapsed_attempts(session, utc_now() + leasing.lease_length(session) / 2)
            silent = [each for each in lapsing if each in self._children]
            for attempt, child in self._children.items():
                if not leasing.holds(session, attempt):
                    child.dismiss()
        if abandoned or lapsed or silent:
            with self._database.write() as session:
                for each in abandoned:
                    cancel_operation(session, session.get_one(Operation, each), "Its task has ended.")
                for attempt in silent:
                    leasing.vouch_for(session, attempt)
                for attempt in lapsed:
                    leasing.note_lapse(session, attempt)
            sweep_scratch(self._installation)

    def _begin(self, descriptors: list[int]) -> None:
        with self._database.read() as session:
            columns = select(Operation.id, Operation.project_id, Operation.is_quick, Operation.phase)
            unfinished = session.execute(columns.where(Operation.phase.in_(UNFINISHED))).all()
        self._needed_at = time.monotonic() if unfinished else self._needed_at
        for is_quick, places in AT_ONCE.items():
            lane = [each for each in unfinished if each.is_quick == is_quick]
            own = {attempt.operation_id for attempt, child in self._children.items() if not child.is_dismissed}
            free = places - sum(each.id in own for each in lane)
            shares = Counter(each.project_id for each in lane if each.phase == "Running")
            pending = [each for each in lane if each.phase == "Pending"]
            while pending and free > 0:
                # One project's hundred imports must not keep another's single one waiting.
                pending.remove(chosen := min(pending, key=lambda each: (shares[each.project_id], each.id)))
                with self._database.write() as session:
                    attempt = leasing.claim(session, chosen.id)
                if attempt:
                    self._database.close()  # no connection may cross a fork, least of all one to SQLite
                    self._children[attempt] = Child(self._settings, attempt, [*descriptors, *self._living()])
                    shares[chosen.project_id] += 1
                    free -= 1

    def _leave(self) -> None:
        """The children notice that they were relieved, and have time to cancel what they began elsewhere."""
        with suppress(OperationalError), self._database.write() as session:
            for attempt in self._children:
                leasing.give_back(session, attempt)
        while living := [child for child in self._children.values() if not child.poll()]:
            for child in living:
                child.dismiss()
            waiting.select(self._living(), [], [], _LOOK_SECONDS)
        for attempt in self._children:
            remove_scratch(self._installation.home, attempt)


def main() -> None:
    settings, _ = pickle.load(sys.stdin.buffer)
    logging.basicConfig(format="operations: %(message)s", level=logging.WARNING)
    subject_modules("models")
    subject_modules("operations")
    configure_mappers()
    without_threads = settings.model_copy(update={"broker_url": None})
    with closing(open_home(without_threads)) as installation:
        sweep_scratch(installation)
        Dispatcher(installation, settings).run()
    os._exit(0)


if __name__ == "__main__":
    main()
