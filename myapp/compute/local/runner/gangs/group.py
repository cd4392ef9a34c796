"""Runs a gang's members until its outcome is known, and then stops the rest."""

import os
import resource
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress

from .. import journal, processes
from ..files import log_path, read_tail
from ..group import Group, Scope
from ..member import Member
from ..meter import Meter, OutsideMeter
from ..plan import MEMBER_VARIABLE, Plan
from . import blame
from .arrivals import Arrivals
from .merging import GangCapture


class GangGroup(Group):
    def __init__(
        self,
        plan: Plan,
        members: list[Member],
        capture: GangCapture,
        meter: Meter,
        wakeup: int,
        note: Callable[[journal.Record], None],
    ) -> None:
        super().__init__(plan, members, capture, meter, wakeup, note)
        self._gang_capture = capture
        self._awaited = set(plan["gang"]["awaited"])
        self._meters = {
            name: (OutsideMeter if "engine" in plan else Meter)(plan["folder"], name) for name in self._members
        }
        self._arrivals = Arrivals()
        self._ends: dict[str, None] = {}
        """The members that have exited or were killed for their memory, in that order."""
        self._failures: dict[str, blame.Failure] = {}
        self._outcome: blame.Outcome | None = None

    def run(self) -> bool:
        with closing(self._arrivals):
            return super().run()

    def _gives_result(self, member: Member) -> bool:
        return member.container["name"] == self._plan["primary"]

    def _start(self, member: Member) -> None:
        self._meters[member.container["name"]].restart()
        super()._start(member)
        if member.pid:
            self._arrivals.watch_end(member.container["name"], member.pid)

    def _take_stock(self) -> None:
        self._gang_capture.show_overdue()
        if self._outcome:
            return
        left = [member for member in self._members.values() if member.code is None]
        if any(member.exceeded_memory for member in left):  # its peers may be reaped before it is
            return
        self._ends |= dict.fromkeys([*self._arrivals.take_ends(), *self._failures])
        is_done = all(self._members[name].code == 0 for name in self._awaited)
        self._outcome = blame.judge(
            self._failures_that_count(is_done),
            time.monotonic(),
            is_done=is_done,
            is_anyone_left=any(not member.stopped for member in left),
        )
        if self._outcome:
            self._note(journal.Decided(kind="decided", at=time.time(), culprit=self._outcome.culprit))
            self._terminate(left)

    def _failures_that_count(self, is_done: bool) -> list[blame.Failure]:
        names = list(self._ends)
        while is_done and names and names[-1] not in self._awaited and self._awaited <= self._ends.keys():
            names.pop()  # the gang had succeeded by then
        return [self._failures[name] for name in names if name in self._failures]

    def _exit_record(self, member: Member, record: journal.Exited) -> journal.Exited:
        name, code = member.container["name"], record["code"]
        self._gang_capture.end_line(log := log_path(self._plan["folder"], name))
        # One that we ended for a probe or a hook has failed too.
        if code and (not member.stopped or record["fault"]):
            is_own = bool(record["fault"] or record["exceeded_memory"])
            has_lost_peer = not is_own and blame.has_lost_peer(code, read_tail(log, blame.LAST_WORDS_BYTES))
            self._failures[name] = blame.Failure(name, time.monotonic(), has_lost_peer)
        if member.attempts and self._meters[name].has_figures:
            record["usage"] = self._meters[name].totals()
        return record

    def _count_ended(self, pid: int, used: resource.struct_rusage) -> None:
        super()._count_ended(pid, used)
        for name, member in self._members.items():
            if member.pid == pid:
                self._meters[name].count_ended(used)

    def _enforce_memory(self) -> None:
        self._ends |= dict.fromkeys(self._arrivals.take_ends())
        super()._enforce_memory()
        self._ends |= dict.fromkeys(name for name, member in self._members.items() if member.exceeded_memory)

    def _look(self, scopes: list[Scope], since: float) -> None:
        for (member,), tree, limit in scopes[:-1]:
            self._meters[member.container["name"]].look([(tree, limit)], since)
        super()._look(scopes, since)

    def _owner_of_stray(self, process: processes.Process, running: Mapping[int, Member]) -> int | None:
        with suppress(OSError), open(f"/proc/{process.branch}/environ", "rb") as file:
            variables = set(map(os.fsdecode, file.read().split(b"\0")))
            marked = (
                pid for pid, each in running.items() if f"{MEMBER_VARIABLE}={each.container['name']}" in variables
            )
            return next(marked, None)
        return None
