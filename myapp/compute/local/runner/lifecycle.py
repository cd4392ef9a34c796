"""Does for a container what a kubelet would: its hooks, and its startup and liveness probes."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from .faults import Fault, TaskError
from .plan import Container, Lifecycle, Probe
from .probes import find_fault
from .root import Root

STARTED, HOOK_FAILED, STARTUP_FAILED, UNHEALTHY = "Started", "PostStartHookFailed", "StartupFailed", "Unhealthy"
_FIRST_PAUSE = 0.02
_LISTEN_SECONDS = 2  # a kubelet is slower than we are, and so leaves a server some time before its hook
_SUBJECTS = {HOOK_FAILED: "postStart hook", STARTUP_FAILED: "startup probe", UNHEALTHY: "liveness probe"}


def fork_keeper(container: Container, lifecycle: Lifecycle, root: Root, env: dict[str, str], news: int) -> int:
    """The child writes to the pipe `news` once the container has started, and if it is to be ended.

    It leads a group with all that the hook leaves running, and stays until that is killed, so its id stays its own.
    """
    supervisor = os.getpid()

    def tell(reason: str, fault: str = "") -> None:
        os.write(3, f"{container['name']} {reason} {fault}\n".encode(errors="replace"))

    def keep() -> None:
        hook, startup, liveness = lifecycle["post_start"], lifecycle["startup"], lifecycle["liveness"]
        began = time.monotonic()
        if hook and (fault := _run_hook(hook, root, env, 0 if hook["kind"] == "exec" else _LISTEN_SECONDS)):
            tell(HOOK_FAILED, fault)
        elif startup and (fault := _await_start(startup, began, root, env)):
            tell(STARTUP_FAILED, fault)
        else:
            tell(STARTED)
            if liveness:
                tell(UNHEALTHY, _await_failure(liveness, began, root, env, lambda: os.getppid() == supervisor))
        while os.getppid() == supervisor:
            time.sleep(1)

    return _fork(container, root, news, keep)


def fork_pre_stop(container: Container, hook: Probe, root: Root, env: dict[str, str]) -> int:
    """The child ends with the hook. Whether that fails makes no difference."""
    return _fork(container, root, None, lambda: _run_hook(hook, root, env, 0))


def fault_of(container: Container, reason: str, fault: str) -> Fault:
    name, subject = container["name"], _SUBJECTS[reason]
    whose = f"its {subject}" if name == "main" else f"the {subject} of its container `{name}`"
    advice = f"Read its log, and check the {subject} against what the program does."
    return TaskError(reason, f"{whose} failed: {fault}", advice, message=f"the {subject} failed").fault


def _fork(container: Container, root: Root, pipe: int | None, work: Callable[[], object]) -> int:
    if child := os.fork():
        with suppress(OSError):  # both do this, since either may come first
            os.setpgid(child, child)
        return child
    try:
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        root.enter(container["working_dir"])
        if pipe is not None:
            os.dup2(pipe, 3)
        os.closerange(3 if pipe is None else 4, 4096)  # above all the journal, whose lock must die with the supervisor
        work()
    finally:
        os._exit(0)


def _run_hook(hook: Probe, root: Root, env: dict[str, str], patience: float) -> str:
    if hook["kind"] == "sleep":
        time.sleep(hook["delay"])
        return ""
    # Any answer will do for a hook, whatever its status.
    return _retry(lambda: find_fault(hook, root, env, any_status=True), patience, 1)


def _await_start(probe: Probe, began: float, root: Root, env: dict[str, str]) -> str:
    time.sleep(max(0.0, began + probe["delay"] - time.monotonic()))
    return _retry(lambda: find_fault(probe, root, env), probe["failures"] * probe["period"], probe["period"])


def _retry(attempt: Callable[[], str], seconds: float, longest_pause: float) -> str:
    """A local program is often up in milliseconds, so the first pauses are short."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    while (fault := attempt()) and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause := min(pause * 1.5, longest_pause), left))
    return fault


def _await_failure(probe: Probe, began: float, root: Root, env: dict[str, str], is_wanted: Callable[[], bool]) -> str:
    """A kubelet's first probe falls anywhere in the first period. Ours is at its end, which is the most lenient."""
    time.sleep(max(0.0, began + probe["delay"] - time.monotonic()))
    failures, fault = 0, ""
    while failures < probe["failures"] and is_wanted():
        time.sleep(probe["period"])
        fault = find_fault(probe, root, env)
        failures = failures + 1 if fault else 0
    return fault
