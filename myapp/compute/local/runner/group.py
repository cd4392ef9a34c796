"""Runs containers side by side until all have ended."""

import os
import resource
import select
import signal
import time
from collections.abc import Callable, Mapping

from . import journal, processes
from .capture import Capture
from .faults import Fault, TaskError
from .files import log_path
from .lifecycle import STARTED, STARTUP_FAILED, UNHEALTHY, fault_of, fork_keeper, fork_pre_stop
from .member import Member
from .meter import Meter
from .plan import Plan
from .probes import NOT_READY, fork_prober
from .root import Verdict

NEVER_RAN = 64
"""The exit code that Argo gives a container whose program it did not start."""
_TERMINATED = 128 + signal.SIGTERM
_KILLED = 128 + signal.SIGKILL
_GRACE_AFTER_HOOK = 2  # as in Kubernetes, for a container whose hook has used up its own
_GRACE_AT_CONSOLE = 1  # in an image a shell is process 1, which ignores the signals that it does not handle
_MEMORY_CHECK_SECONDS = 0.05 if os.path.isdir("/proc/self") else 0.5  # elsewhere each check runs `ps`

Scope = tuple[list[Member], list[processes.Process], int | None]
"""Some containers, their processes, and their limit of memory."""


class Group:
    def __init__(
        self,
        plan: Plan,
        members: list[Member],
        capture: Capture,
        meter: Meter,
        wakeup: int,
        note: Callable[[journal.Record], None],
    ) -> None:
        self._plan = plan
        self._members = {member.container["name"]: member for member in members}
        self._capture = capture
        self._meter = meter
        self._wakeup = wakeup
        self._note = note
        self._awaits_readiness = plan["daemon"] and members[0].container["role"] == "main"
        self._probers: set[int] = set()
        self._complaints: tuple[int, int] | tuple[()] = ()
        """The pipe on which probers and keepers report."""
        limited = plan["memory_limit"] or any(member.container["memory_limit"] for member in members)
        self._check_memory_at = time.monotonic() + _MEMORY_CHECK_SECONDS if limited else None

    def run(self) -> bool:
        """Returns whether every container succeeded."""
        has_keepers = any(member.container["lifecycle"] for member in self._members.values())
        self._complaints = os.pipe() if self._awaits_readiness or has_keepers else ()
        try:
            return self._run()
        finally:
            for descriptor in self._complaints:
                os.close(descriptor)
            for member in self._members.values():
                if member.console:
                    member.console.close(_KILLED)

    def _run(self) -> bool:
        members = self._members.values()
        self._heed_stop()
        while True:
            while any([self._advance(member) for member in members]):  # noqa: C419 (every member gets its turn)
                pass
            self._take_stock()
            remaining = [member for member in members if member.code is None]
            if not remaining:
                return not any(member.code for member in members)
            if all(member.container["role"] == "sidecar" for member in remaining):
                self._terminate(remaining)
            elif self._awaits_readiness and not self._probers and all(each.has_started for each in members):
                self._awaits_readiness = False
                self._note(journal.Probed(kind="ready", at=time.time()))
            self._wait()

    def _take_stock(self) -> None:
        """Called after each change, and at least as often as the task is measured."""

    def _gives_result(self, member: Member) -> bool:
        return member.container["role"] == "main" and member.container["name"] == "main"

    def _advance(self, member: Member) -> bool:
        """Start or fail a waiting container if its time has come. Returns whether it did."""
        if member.pid is not None or member.code is not None or member.start_at > time.monotonic():
            return False
        needed = [self._members[name] for name in member.container["after"]]
        if failed := next((other for other in needed if other.code), None):
            name = failed.container["name"]
            error = TaskError(
                "DependencyFailed",
                f"the container `{name}`, which `{member.container['name']}` depends on, failed",
                f"Read the log of `{name}`.",
                message=f'dependency "{name}" exited with non-zero code: {failed.code}',
            )
            self._end(member, NEVER_RAN, error.fault)
        elif all(other.code == 0 for other in needed):
            try:
                self._start(member)
            except TaskError as error:
                self._end(member, NEVER_RAN, error.fault)
        else:
            return False
        return True

    def _start(self, member: Member) -> None:
        container, root = member.container, member.root
        name, role = container["name"], container["role"]
        log = log_path(self._plan["folder"], name)
        is_result = self._plan["keep_result"] and self._gives_result(member)
        stdout = self._capture.open_pipe(log, is_result=is_result)
        stderr = self._capture.open_pipe(log, is_result=False) if is_result else stdout
        try:
            if root and self._plan["console"] and name == self._plan["primary"]:
                member.open_console(self._plan["folder"])
            pid = member.spawn(stdout, stderr)
        finally:
            for descriptor in {stdout, stderr}:
                os.close(descriptor)
        member.is_up = root.await_start(pid) if root else True
        member.attempts += 1
        self._note(journal.Running(kind="running", at=time.time(), container=name, role=role, pid=pid))
        if self._awaits_readiness and self._complaints and container["probe"] and root and member.attempts == 1:
            probe, pipe = container["probe"], self._complaints[1]
            self._probers.add(
                fork_prober(container, probe, root, member.env, pipe, is_awaited=self._plan["is_awaited"])
            )
        if self._complaints and (lifecycle := container["lifecycle"]) and root and member.attempts == 1:
            member.keeper = fork_keeper(container, lifecycle, root, member.env, self._complaints[1])
            member.is_starting = True

    def _wait(self) -> None:
        members = self._members.values()
        now = time.monotonic()
        moments = [member.kill_at for member in members if member.pid] + [self._check_memory_at, self._meter.look_at]
        moments += [member.start_at for member in members if member.attempts and not member.pid and member.code is None]
        due = min(moment for moment in moments if moment is not None)
        poll = select.poll()
        consoles = {each.console.fileno(): each.console for each in members if each.console and each.code is None}
        for descriptor in (self._wakeup, *self._complaints[:1], *self._capture.pipes, *consoles):
            poll.register(descriptor, select.POLLIN)
        signals, pipes = b"", []
        for descriptor, _ in poll.poll(max(0.0, due - now) * 1000):
            if descriptor == self._wakeup:
                signals = os.read(descriptor, 4096)
            elif descriptor in self._complaints:
                self._note_complaints(os.read(descriptor, 65536).decode())
            elif descriptor in consoles:
                consoles[descriptor].serve()
            else:
                pipes.append(descriptor)
        self._capture.pump_all(pipes)
        if signals:
            self._reap()
        if signal.SIGUSR1 in signals:
            self._heed_stop()
        now = time.monotonic()
        for member in members:
            if not member.pid or member.kill_at is None or member.kill_at > now:
                continue
            if member.pre_stop:
                processes.send(-member.pre_stop, signal.SIGKILL)  # SIGTERM follows when it is reaped
                member.kill_at = now + _GRACE_AFTER_HOOK
            else:
                member.kill_at = None
                member.send(signal.SIGKILL)
                processes.send(member.pid, signal.SIGKILL)
        if self._check_memory_at is not None and self._check_memory_at <= now:
            self._enforce_memory()
            # However large the tree, measuring it takes at most a twentieth of a core.
            self._check_memory_at = now + max(_MEMORY_CHECK_SECONDS, 20 * (time.monotonic() - now))
        if self._meter.look_at <= now:
            since = time.process_time()
            self._look(self._scopes(), since)

    def _note_complaints(self, lines: str) -> None:
        for line in lines.splitlines():
            name, reason, fault = line.split(" ", 2)
            member = self._members[name]
            if reason == STARTED:
                member.is_starting = False
            elif reason != NOT_READY:
                self._end_for_fault(member, reason, fault)
            elif self._awaits_readiness:
                subject = "its readiness probe" if name == "main" else f"the readiness probe of its container `{name}`"
                cause, advice = f"{subject} fails: {fault}", "Read its log, and check the probe against what it serves."
                self._note(
                    journal.Waiting(kind="waiting", at=time.time(), reason=reason, cause=cause, next_step=advice)
                )

    def _end_for_fault(self, member: Member, reason: str, fault: str) -> None:
        if member.code is None and not member.stopped and (lifecycle := member.container["lifecycle"]):
            member.fault = fault_of(member.container, reason, fault)
            probe = {STARTUP_FAILED: lifecycle["startup"], UNHEALTHY: lifecycle["liveness"]}.get(reason)
            self._terminate([member], probe["grace"] if probe else None)

    def _count_ended(self, pid: int, used: resource.struct_rusage) -> None:
        self._meter.count_ended(used)

    def _reap(self) -> None:
        codes, _ = processes.reap(self._count_ended)
        self._probers -= {pid for pid, code in codes.items() if code == 0}
        for member in self._members.values():
            if member.keeper in codes:  # somebody killed it
                member.keeper, member.is_starting = None, False
            if member.pre_stop in codes:
                member.pre_stop = None
                if member.pid and member.pid not in codes:
                    member.ask_to_end()
            if member.pid is None or member.pid not in codes:
                continue
            processes.send(-member.pid, signal.SIGKILL)
            self._capture.drain()  # the verdict may be in its last words
            code, fault, limit = member.root.judge(codes[member.pid]) if member.root else Verdict(codes[member.pid])
            member.pid = None
            if limit and not member.stopped:  # one that was stopped has outlived the loss of some process
                member.exceeded_memory = limit
            if member.exceeded_memory:
                self._end(member, _KILLED)
            elif code is None or fault:
                self._end(member, code or NEVER_RAN, fault)
            elif code and not member.stopped and member.attempts < member.container["attempts"]:
                member.start_at = time.monotonic() + member.container["retry_delay"]
            else:
                self._end(member, code)

    def _end(self, member: Member, code: int, fault: Fault | None = None) -> None:
        member.code, member.is_starting = int(code), False
        for helper in filter(None, (member.keeper, member.pre_stop)):
            processes.send(-helper, signal.SIGKILL)
        if member.console:
            member.console.close(member.code)
        exited = journal.Exited(
            kind="exited",
            at=time.time(),
            container=member.container["name"],
            role=member.container["role"],
            code=member.code,
            stopped=member.stopped,
            exceeded_memory=member.exceeded_memory,
            fault=fault or (member.fault if code else None),
        )
        if code and member.root:
            exited["view"] = member.root.view.record
        if "image" in member.container:
            exited["image"] = member.container["image"]["name"]
        self._note(self._exit_record(member, exited))

    def _exit_record(self, member: Member, record: journal.Exited) -> journal.Exited:
        return record

    def _heed_stop(self) -> None:
        if journal.stop_requested(self._plan["folder"]):
            self._awaits_readiness = False
            self._terminate([member for member in self._members.values() if member.code is None])

    def _terminate(self, members: list[Member], grace: float | None = None) -> None:
        for member in members:
            if member.stopped:
                continue
            member.stopped = True
            if member.pid is None:
                self._end(member, _TERMINATED)
                continue
            seconds = self._plan["grace"] if grace is None else grace
            if member.console and member.root and member.root.has_client:
                seconds = min(seconds, _GRACE_AT_CONSOLE)
            member.kill_at = time.monotonic() + seconds
            if (lifecycle := member.container["lifecycle"]) and lifecycle["pre_stop"] and member.root:
                member.pre_stop = fork_pre_stop(member.container, lifecycle["pre_stop"], member.root, member.env)
            else:
                member.ask_to_end()

    def _look(self, scopes: list[Scope], since: float) -> None:
        self._meter.look([(tree, limit) for _, tree, limit in scopes] or [([], None)], since)

    def _enforce_memory(self) -> None:
        for members, tree, limit in self._scopes():
            if limit and processes.exceeds(tree, limit):
                for member in members:
                    member.exceeded_memory = limit
                    member.send(signal.SIGKILL)
                for process in tree:
                    processes.send(process.pid, signal.SIGKILL)

    def _scopes(self) -> list[Scope]:
        """Each running container, and then all of them."""
        running = {member.pid: member for member in self._members.values() if member.pid}
        if not running:
            return []
        trees = {pid: member.root.inner_processes() if member.root else [] for pid, member in running.items()}
        has_clients = any(member.root and member.root.has_client for member in running.values())
        helpers = self._probers.union(*(filter(None, (each.keeper, each.pre_stop)) for each in self._members.values()))
        for process in () if has_clients else processes.descendants(os.getpid()):
            if process.branch not in helpers:
                kin = next((pid for pid in (process.branch, process.group) if pid in running), None)
                if owner := kin or self._owner_of_stray(process, running):
                    trees[owner].append(process)
        scopes = [([member], trees[pid], member.container["memory_limit"]) for pid, member in running.items()]
        whole = [process for tree in trees.values() for process in tree]
        return [*scopes, (list(running.values()), whole, self._plan["memory_limit"])]

    def _owner_of_stray(self, process: processes.Process, running: Mapping[int, Member]) -> int | None:
        """Of one that has left both its parent and its group."""
        return next(iter(running))
