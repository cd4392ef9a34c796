"""The leader's thread for workloads. It loads the rest only when there is one, or a cluster."""

import logging
import select
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from sqlalchemy.exc import OperationalError

from myapp.clusters.finding import KUBERNETES_CLUSTERS
from myapp.compute.local.runner.files import remove_tree
from myapp.compute.local.scratch import SPARES
from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.runs.driving.reserve import spend_reserve
from myapp.wake import ACCESS, DRIVERS
from myapp.workloads.leading.unsettled import UNSETTLED

if TYPE_CHECKING:
    from myapp.workloads.leading.reconciler import Reconciler

log = logging.getLogger(__name__)

_REMINDER_SECONDS = 2
"""Makes up for a lost wake-up."""
_RIGHTS_SECONDS = 30
_PAUSE_SECONDS = 0.02
"""Runs wake the drivers far more often than workloads do."""
_FAREWELL_SECONDS = 5


@contextmanager
def keeping_workloads(installation: Installation) -> Iterator[None]:
    """Until the block ends, after which they go on unattended. The installation must be a leader's."""
    loop = _Loop(installation)
    thread = threading.Thread(target=loop.work, name="workloads", daemon=True)
    thread.start()
    try:
        yield
    finally:
        loop.stopping.set()
        loop.poke()
        thread.join(_FAREWELL_SECONDS)


class _Loop:
    def __init__(self, installation: Installation) -> None:
        self.stopping = threading.Event()
        self._installation = installation
        self._reconciler: Reconciler | None = None
        self._has_swept = False
        self._bell, self._button = socket.socketpair()
        self._button.setblocking(False)

    def poke(self) -> None:
        with suppress(OSError):  # a full buffer holds a poke already
            self._button.send(b"!")

    def work(self) -> None:
        wake, thorough_at, rights_at = self._installation.wake, 0.0, 0.0
        with closing(wake.listen(DRIVERS)) as wishes, closing(wake.listen(ACCESS)) as rights, self._bell, self._button:
            poll = select.poll()
            for source in (wishes, rights, self._bell):
                poll.register(source.fileno(), select.POLLIN)
            with suppress(DeposedError):
                while not self.stopping.is_set():
                    wishes.drain()
                    with suppress(BlockingIOError):
                        self._bell.recv(1 << 16, socket.MSG_DONTWAIT)
                    now = time.monotonic()
                    if is_thorough := now >= thorough_at:
                        thorough_at = now + _REMINDER_SECONDS
                    if checks_rights := rights.drain() or now >= rights_at:
                        rights_at = now + _RIGHTS_SECONDS
                    self._take_turn(is_thorough, checks_rights)
                    self.stopping.wait(_PAUSE_SECONDS)
                    poll.poll(max(thorough_at - time.monotonic(), 0) * 1000)
        if self._reconciler:
            self._reconciler.close()

    def _take_turn(self, is_thorough: bool, checks_rights: bool) -> None:
        try:
            if reconciler := self._reconciler or self._load():
                reconciler.take_turn(is_thorough=is_thorough, checks_rights=checks_rights)
        except DeposedError:
            raise
        except OperationalError as error:
            if not spend_reserve(self._installation.home.reserve):
                log.error("Workloads wait for the database: %s", error.orig)
        except Exception:  # the next turn starts from the database
            log.exception("The workloads' turn failed")

    def _load(self) -> "Reconciler | None":
        with self._installation.database.read() as session:
            unsettled = {row.uid for row in session.execute(UNSETTLED)}
            has_kubernetes = session.scalar(KUBERNETES_CLUSTERS.limit(1)) is not None
        if not self._has_swept:
            self._has_swept = True
            for folder in self._installation.home.workloads.iterdir():  # left by a crash just after an end was stored
                if folder.name not in (SPARES, *unsettled):
                    remove_tree(str(folder))
        if unsettled or has_kubernetes:
            from myapp.workloads.leading.reconciler import Reconciler

            self._reconciler = Reconciler(self._installation, self.poke)
        return self._reconciler
