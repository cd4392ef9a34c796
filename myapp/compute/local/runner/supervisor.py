"""A supervisor runs the tasks that one backend sends it, one at a time, and finishes the last without it."""

import marshal
import os
import signal
import socket
import sys
from contextlib import closing, suppress

from . import linux
from .execution import Execution
from .isolation import RootMaker
from .journal import Journal, Record
from .plan import DONE, LENGTH_BYTES, PROGRESS, Plan


class Supervisor:
    def __init__(self, backend: socket.socket, maker: RootMaker) -> None:
        self._backend = backend
        self._maker = maker
        os.setsid()
        if sys.platform == "linux":
            linux.adopt_orphans()
        self._wakeup, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGUSR1):
            signal.signal(number, lambda *_: None)

    def serve(self) -> None:
        self._maker.drop_spare()  # of a dead process that had our id
        try:
            with self._backend.makefile("rb") as stream:
                while length := int.from_bytes(stream.read(LENGTH_BYTES)):
                    if not self._handle(marshal.loads(stream.read(length))):
                        break
        finally:
            self._maker.drop_spare()

    def _handle(self, plan: Plan) -> bool:
        """Returns whether this process is fit for another task."""
        journal = Journal.acquire(plan["folder"])
        if journal is None:
            self._tell(DONE)
            return True

        def note(record: Record) -> None:
            journal.append(record)
            if record["kind"] not in ("claimed", "finished") and (record["kind"] != "exited" or has_members):
                self._tell(PROGRESS)

        has_members = len(plan["containers"]) > 1
        with closing(_execution_for(plan)(plan, self._maker, self._wakeup, note)) as execution:
            with closing(journal):
                # The successor of a backend that is gone may have run the task and already removed its journal.
                if self._backend_is_gone() or not execution.run():
                    return False
            self._tell(DONE)
        return True

    def _backend_is_gone(self) -> bool:
        try:
            return not self._backend.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False

    def _tell(self, word: bytes) -> None:
        # A backend that is frozen must not hold up the task, and one that is gone learns from the journal.
        with suppress(OSError):
            self._backend.send(word, 0 if word == DONE else socket.MSG_DONTWAIT)


def _execution_for(plan: Plan) -> type[Execution]:
    if "gang" in plan:
        from .gangs.execution import ContainedGangExecution, GangExecution

        return ContainedGangExecution if "engine" in plan else GangExecution
    if "engine" not in plan:
        return Execution
    from .contained.execution import ContainedExecution

    return ContainedExecution
