"""Turns containers' exits into a phase, a message in Argo's words and a diagnosis in the user's."""

import math
import signal
from collections.abc import Sequence

from myapp.compute.local.runner.faults import Fault, TaskError
from myapp.compute.local.runner.journal import Exited

_TERMINATED_OR_KILLED = (128 + signal.SIGTERM, 128 + signal.SIGKILL)
_MEBIBYTE = 1024 * 1024
_RETRY = "Retry the run if that was not meant."
_KNOWN_CODES = {
    126: (
        "ProgramNotExecutable",
        "which shells give for a program that cannot be executed",
        "Read the log for its name, and make it executable.",
    ),
    127: (
        "ProgramNotFound",
        "which shells give for a program that they cannot find",
        "Read the log for its name. Local runs do not use the image, so install it on this machine.",
    ),
    137: (
        "Killed",
        "as it was killed (SIGKILL), most often by a system that is out of memory",
        "Check the machine's free memory, and set a memory request so that the task waits for room.",
    ),
    143: ("Terminated", "as something outside the platform told it to end (SIGTERM)", _RETRY),
}


def first_failure(exits: Sequence[Exited]) -> Exited | None:
    """The earliest failure is the cause of the later ones. A sidecar's counts only if nothing else failed."""
    failed = [each for each in exits if each["code"]]
    own = [each for each in failed if each["role"] != "sidecar"]
    sidecars = [each for each in failed if each["code"] not in _TERMINATED_OR_KILLED]
    return next(iter(own + sidecars), None)


def exit_message(exited: Exited) -> str:
    state = "OOMKilled" if exited["exceeded_memory"] else "Error"
    detail = f": {exited['fault']['message']}" if exited["fault"] else ""
    return f"{exited['container']}: {state} (exit code {exited['code']}){detail}"


def describe_failure(exited: Exited, hint: str | None, last_words: str) -> Fault:
    reason, cause, next_step = _diagnose(exited)
    if last_words and reason == "NonZeroExit":
        cause += f", after printing “{last_words.removesuffix('.')}”"
    is_ours = exited["role"] == "transfer" and not exited["stopped"]
    return TaskError(
        reason, cause, hint or next_step, message=exit_message(exited), phase="Error" if is_ours else "Failed"
    ).fault


def _diagnose(exited: Exited) -> tuple[str, str, str]:
    code, name = exited["code"], exited["container"]
    kind = {"init": "init container", "sidecar": "sidecar"}.get(exited["role"], "container")
    subject = "its transfer" if exited["role"] == "transfer" else "it" if name == "main" else f"its {kind} `{name}`"
    if fault := exited["fault"]:
        return fault["reason"], fault["cause"], fault["next_step"]
    if limit := exited["exceeded_memory"]:
        return (
            "OutOfMemory",
            f"{subject} used more than its memory limit of {limit / _MEBIBYTE:.10g}Mi",
            f"Raise `resources.limits.memory`, to {math.ceil(2 * limit / _MEBIBYTE)}Mi for example, or use less.",
        )
    if exited["stopped"] and exited["role"] != "sidecar":
        return "Stopped", f"{subject} was stopped", _RETRY
    if code in _KNOWN_CODES:
        reason, explanation, next_step = _KNOWN_CODES[code]
        if code == 127 and "image" in exited:
            next_step = f"Read the log for its name, and check that the image `{exited['image']}` has it."
        return reason, f"{subject} exited with code {code}, {explanation}", next_step
    if code - 128 in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE):
        cause = f"{subject} crashed with {signal.Signals(code - 128).name} (exit code {code})"
        return "Crashed", cause, "Read the end of its log. The fault is in the program or a native library."
    return "NonZeroExit", f"{subject} exited with code {code}", "Read the end of its log."
