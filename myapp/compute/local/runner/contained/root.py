"""A container of the engine's. The supervisor's child is the command that is attached to it."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .. import processes
from ..faults import TaskError
from ..files import log_path, read_tail
from ..plan import Container
from ..root import Root, Verdict
from ..view import View
from .causes import engine_fault, image_of, program_fault
from .client import Client

_FIRST_PAUSE_SECONDS = 0.1  # no engine is quicker, and asking it slows it down
_EXIT_SECONDS = 5
_TAIL_BYTES = 2048
_NEVER_STARTED = ("created", "configured", "initialized")
_INIT_SPEAKS = ("ERROR (catatonit", "[FATAL tini")


class ContainerRoot(Root):
    has_client = True

    def __init__(
        self,
        client: Client,
        name: str,
        container: Container,
        program: str,
        view: View,
        count_cpu: Callable[[float], None],
        *,
        has_console: bool,
    ) -> None:
        self.view = view
        self.name = name
        self.has_run = False
        self._client = client
        self._container = container
        self._program = program
        self._count_cpu = count_cpu
        self._has_console = has_console
        self._folder = f"{view.record['root']}.engine"
        self._pid: int | None = None
        """Of its first process."""
        self._cpu_seconds = 0.0
        self._is_killed = False
        self._last_start = ""
        """Of the last attempt."""
        os.mkdir(self._folder)

    def command(self, container: Container) -> list[str]:
        console = ["--interactive", f"--detach-keys={self._client.no_detach_keys}"] if self._has_console else []
        return [self._client.engine["program"], "start", "--attach", *console, self.name]

    def inner_command(self, words: list[str]) -> list[str]:
        return [self._client.engine["program"], "exec", self.name, *words]

    def environment(self, container: Container) -> dict[str, str]:
        return self._client.engine["environment"]

    def enter(self, working_dir: str) -> None:
        os.chdir(self._folder)

    def leave(self) -> None:
        os.chdir("/")

    def await_start(self, pid: int) -> bool:
        pause = _FIRST_PAUSE_SECONDS
        with suppress(TaskError):  # an engine that does not answer fails the child too
            while not _exits_within(pid, pause):
                if self._has_started(state := self._client.state(self.name)):
                    self._pid = state["Pid"]
                    return bool(state["Running"])
                pause = min(pause * 1.2, 1)
        return False

    def _has_started(self, state: dict[str, Any]) -> bool:
        return state["Status"] not in _NEVER_STARTED and state["StartedAt"] != self._last_start

    def send(self, pid: int, number: int) -> None:
        if number == signal.SIGTERM and self._tell_group(number):
            return
        self._client.ask("kill", f"--signal={signal.Signals(number).name}", self.name)
        if number == signal.SIGKILL:
            self._is_killed = True
            if not _exits_within(pid, _EXIT_SECONDS):
                processes.send(-pid, number)

    def _tell_group(self, number: int) -> bool:
        """Podman's init passes a signal on to one process, and Argo's to that one's whole group."""
        children = [each.pid for each in self._tree()[1:] if each.pid == each.branch == each.group]
        with suppress(OSError, IndexError):
            os.killpg(children[-1], number)  # the eldest; the others are orphans
            return True
        return False

    def inner_processes(self) -> list[processes.Process]:
        tree = self._tree()
        self._cpu_seconds = max(self._cpu_seconds, sum(process.cpu_seconds for process in tree))
        return tree

    def _tree(self) -> list[processes.Process]:
        return processes.tree_from_proc(self._pid) if self._pid and _is_first_process(self._pid) else []

    def judge(self, code: int) -> Verdict:
        """By the engine's record, since its command has the same exit codes for faults of its own."""
        self._count_cpu(self._cpu_seconds)
        self._pid, self._cpu_seconds = None, 0.0
        name, kind = self._container["name"], self._client.engine["kind"]
        subject, said = image_of(name, self._container["image"]["name"]), self._last_words()
        try:
            state = self._client.state(self.name)
        except TaskError as error:
            return Verdict(code, error.fault)
        if not self._has_started(state):
            fault = program_fault(self._program, subject, said) or engine_fault(kind, "start its container", said)
            return Verdict(None, fault.fault)
        self.has_run, self._last_start = True, state["StartedAt"]
        if not state["Running"]:
            code = state["ExitCode"]
        elif not self._is_killed:
            self._client.ask("kill", self.name)
            return Verdict(code, engine_fault(kind, "stay attached to its container", f"exit code {code}").fault)
        if not code:
            return Verdict(code)
        line = said.rpartition("\n")[2]
        if line.startswith(_INIT_SPEAKS) and (unusable := program_fault(self._program, subject, line)):
            return Verdict(None, unusable.fault)
        # Podman 4 does not learn of it from its monitor, which leaves this file.
        is_short = state.get("OOMKilled") or os.path.exists(f"{self._folder}/oom")
        return Verdict(code, exceeded_memory=self._container["memory_limit"] if is_short else None)

    def _last_words(self) -> str:
        log = log_path(os.path.dirname(self._folder), self._container["name"])
        return read_tail(log, _TAIL_BYTES).decode(errors="replace").strip()


def _exits_within(pid: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if processes.has_exited(pid):
            return True
        time.sleep(0.005)
    return False


def _is_first_process(pid: int) -> bool:
    """An engine in a virtual machine gives ids that mean nothing here."""
    with suppress(OSError), open(f"/proc/{pid}/status") as file:
        return any(line.startswith("NSpid:") and line.split()[2:][-1:] == ["1"] for line in file)
    return False
