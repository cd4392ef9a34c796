"""Runs containers side by side until all have ended."""

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import nullcontext

from . import journal, processes
from .capture import Capture
from .faults import Fault, TaskError
from .files import log_path
from .lifecycle import STARTED, STARTUP_FAILED, UNHEALTHY, fault_of, fork_keeper, fork_pre_stop
from .meter import Meter
from .plan import MARK_VARIABLE, Container, Plan
from .probes import NOT_READY, fork_prober
from .roots import Root
from .spawning import spawn

NEVER_RAN = 64
"""The exit code that Argo gives a container whose program it did not start."""
_TERMINATED = 128 + signal.SIGTERM
_KILLED = 128 + signal.SIGKILL
_GRACE_AFTER_HOOK = 2  # as in Kubernetes, for a container whose hook has used up its own
_MEMORY_CHECK_SECONDS = 0.05 if os.path.isdir("/proc/self") else 0.5  # elsewhere each check runs `ps`


class Member:
    """One container. It waits while it has neither `pid` nor `code`."""

    def __init__(self, container: Container, root: Root | None, mark: str) -> None:
        self.container = container
        self.root = root
        self.env = (root.environment(container) if root else container["fixed_env"]) | {MARK_VARIABLE: mark}
        self.pid: int | None = None
        self.code: int | None = None
        self.attempts = 0
        self.start_at = 0.0
        self.kill_at: float | None = None
        self.stopped = False
        self.exceeded_memory: int | None = None
        self.keeper: int | None = None
        self.is_starting = False
        """Whether its postStart hook or its startup probe has yet to pass."""
        self.pre_stop: int | None = None
        self.fault: Fault | None = None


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

    def _run(self) -> bool:
        members = self._members.values()
        self._heed_stop()
        while True:
            while any([self._advance(member) for member in members]):  # noqa: C419 (every member gets its turn)
                pass
            remaining = [member for member in members if member.code is None]
            if not remaining:
                return not any(member.code for member in members)
            if all(member.container["role"] == "sidecar" for member in remaining):
                self._terminate(remaining)
            elif self._awaits_readiness and not self._probers and all(map(_has_started, members)):
                self._awaits_readiness = False
                self._note(journal.Probed(kind="ready", at=time.time()))
            self._wait()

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
        is_result = self._plan["keep_result"] and role == "main" and name == "main"
        stdout = self._capture.open_pipe(log, is_result=is_result)
        stderr = self._capture.open_pipe(log, is_result=False) if is_result else stdout
        argv = list(map(root.translate, container["argv"])) if root else container["argv"]
        try:
            with root.entered(container["working_dir"]) if root else nullcontext():
                member.pid = spawn(argv, member.env, stdout, stderr)
        finally:
            for descriptor in {stdout, stderr}:
                os.close(descriptor)
        member.attempts += 1
        self._note(journal.Running(kind="running", at=time.time(), container=name, role=role, pid=member.pid))
        if self._awaits_readiness and self._complaints and container["probe"] and root and member.attempts == 1:
            self._probers.add(fork_prober(container, container["probe"], root, member.env, self._complaints[1]))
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
        for descriptor in (self._wakeup, *self._complaints[:1], *self._capture.pipes):
            poll.register(descriptor, select.POLLIN)
        signals = b""
        for descriptor, _ in poll.poll(max(0.0, due - now) * 1000):
            if descriptor == self._wakeup:
                signals = os.read(descriptor, 4096)
            elif descriptor in self._complaints:
                self._note_complaints(os.read(descriptor, 65536).decode())
            else:
                self._capture.pump(descriptor)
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
                processes.send(-member.pid, signal.SIGKILL)
                processes.send(member.pid, signal.SIGKILL)
        if self._check_memory_at is not None and self._check_memory_at <= now:
            self._enforce_memory()
            # However large the tree, measuring it takes at most a twentieth of a core.
            self._check_memory_at = now + max(_MEMORY_CHECK_SECONDS, 20 * (time.monotonic() - now))
        if self._meter.look_at <= now:
            self._measure()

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

    def _reap(self) -> None:
        codes, _ = processes.reap(self._meter.count_ended)
        self._probers -= {pid for pid, code in codes.items() if code == 0}
        for member in self._members.values():
            if member.keeper in codes:  # somebody killed it
                member.keeper, member.is_starting = None, False
            if member.pre_stop in codes:
                member.pre_stop = None
                if member.pid and member.pid not in codes:
                    processes.send(-member.pid, signal.SIGTERM)
            if member.pid is None or member.pid not in codes:
                continue
            code = codes[member.pid]
            processes.send(-member.pid, signal.SIGKILL)
            member.pid = None
            if member.exceeded_memory:
                self._end(member, _KILLED)
            elif code and not member.stopped and member.attempts < member.container["attempts"]:
                member.start_at = time.monotonic() + member.container["retry_delay"]
            else:
                self._end(member, code)

    def _end(self, member: Member, code: int, fault: Fault | None = None) -> None:
        member.code, member.is_starting = int(code), False
        for helper in filter(None, (member.keeper, member.pre_stop)):
            processes.send(-helper, signal.SIGKILL)
        self._capture.drain()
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
        self._note(exited)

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
            member.kill_at = time.monotonic() + (self._plan["grace"] if grace is None else grace)
            if (lifecycle := member.container["lifecycle"]) and lifecycle["pre_stop"] and member.root:
                member.pre_stop = fork_pre_stop(member.container, lifecycle["pre_stop"], member.root, member.env)
            else:
                processes.send(-member.pid, signal.SIGTERM)

    def _measure(self) -> None:
        since = time.process_time()
        self._meter.look([(tree, limit) for _, tree, limit in self._scopes()] or [([], None)], since)

    def _enforce_memory(self) -> None:
        for members, tree, limit in self._scopes():
            if limit and processes.exceeds(tree, limit):
                for member in members:
                    member.exceeded_memory = limit
                for process in tree:
                    processes.send(process.pid, signal.SIGKILL)

    def _scopes(self) -> list[tuple[list[Member], list[processes.Process], int | None]]:
        """Each running container, and then all of them, with the processes and the limit of memory."""
        running = {member.pid: member for member in self._members.values() if member.pid}
        if not running:
            return []
        trees: dict[int, list[processes.Process]] = {pid: [] for pid in running}
        helpers = self._probers.union(*(filter(None, (each.keeper, each.pre_stop)) for each in self._members.values()))
        for process in processes.descendants(os.getpid()):
            if process.branch not in helpers:
                # One that has left both its parent and its group is put down to the first container.
                owner = next(pid for pid in (process.branch, process.group, *running) if pid in running)
                trees[owner].append(process)
        scopes = [([member], trees[pid], member.container["memory_limit"]) for pid, member in running.items()]
        whole = [process for tree in trees.values() for process in tree]
        return [*scopes, (list(running.values()), whole, self._plan["memory_limit"])]


def _has_started(member: Member) -> bool:
    return bool(member.attempts) and not member.is_starting
