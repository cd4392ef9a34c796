"""The processes below a supervisor."""

import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

_PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_GIVE_UP_SECONDS = 10  # a process can be stuck in the kernel, or belong to another user

Count = Callable[[resource.struct_rusage], None]


class Process(NamedTuple):
    pid: int
    branch: int
    """Its ancestor among the supervisor's children."""
    group: int
    resident: int
    cpu_seconds: float
    """On Linux, with that of the children that it has waited for."""


def descendants(parent: int) -> list[Process]:
    if os.path.exists(f"/proc/{parent}/task/{parent}/children"):
        return descendants_from_proc(parent)
    return descendants_from_ps(parent)


def descendants_from_proc(parent: int) -> list[Process]:
    found, pending = [], [(child, child) for child in _children(parent)]
    while pending:
        pid, branch = pending.pop()
        with suppress(OSError, IndexError):
            found.append(_from_proc(pid, branch))
            pending += [(child, branch) for child in _children(pid)]
    return found


def tree_from_proc(pid: int) -> list[Process]:
    """A process that is not ours, and then its descendants."""
    try:
        return [_from_proc(pid, pid), *descendants_from_proc(pid)]
    except (OSError, IndexError):
        return []


def _from_proc(pid: int, branch: int) -> Process:
    with open(f"/proc/{pid}/stat", "rb") as file:
        fields = file.read().rpartition(b")")[2].split()
    cpu_seconds = sum(map(int, fields[11:15])) / _TICKS_A_SECOND
    return Process(pid, branch, int(fields[2]), int(fields[21]) * _PAGE_SIZE, cpu_seconds)


def _children(pid: int) -> list[int]:
    children: list[int] = []
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as file:
            children += map(int, file.read().split())
    return children


def descendants_from_ps(parent: int) -> list[Process]:
    command = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=", "-o", "time="]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ps:
        lines = [line.split() for line in ps.communicate()[0].splitlines()]
    rows = [(*map(int, line[:4]), _hundredths(line[4])) for line in lines]
    children: dict[int, list[tuple[int, ...]]] = {}
    for row in rows:
        children.setdefault(row[1], []).append(row)
    found, pending = [], [(row, row[0]) for row in children.get(parent, []) if row[0] != ps.pid]
    while pending:
        (pid, _, group, kibibytes, hundredths), branch = pending.pop()
        found.append(Process(pid, branch, group, kibibytes * 1024, hundredths / 100))
        pending += [(row, branch) for row in children.get(pid, [])]
    return found


def _hundredths(text: bytes) -> int:
    """Of a second, from `[[days-]hours:]minutes:seconds`."""
    parts = reversed(text.replace(b"-", b":").replace(b",", b".").split(b":"))
    return round(100 * sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False)))


def exceeds(processes: list[Process], limit: int) -> bool:
    """Resident sizes count shared pages many times, and files too, so they only say when to look closer."""
    return sum(process.resident for process in processes) > limit and sum(map(own_memory, processes)) > limit


def own_memory(process: Process) -> int:
    """Without files, and with only its share of the pages that others have too."""
    if not os.path.exists("/proc/self/smaps_rollup"):
        return process.resident
    try:
        with open(f"/proc/{process.pid}/smaps_rollup") as file:
            sizes = {row[0]: int(row[1]) * 1024 for row in map(str.split, file) if row[-1] == "kB"}
    except PermissionError:
        return process.resident
    except OSError:
        return 0
    return sizes["Pss_Anon:"] + sizes["Pss_Shmem:"] if "Pss_Anon:" in sizes else sizes.get("Pss:", 0)


def send(pid: int, number: int) -> None:
    """Signal a process or, by a negative id, a group. It may be gone."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def has_exited(child: int) -> bool:
    """It is left to be reaped."""
    if sys.platform == "darwin":  # where Python has no `waitid`
        return subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(child)], capture_output=True).stdout[:1] == b"Z"
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def reap(count: Callable[[int, resource.struct_rusage], None]) -> tuple[dict[int, int], bool]:
    """The exit codes, as a shell gives them, of the children that have ended, and whether others remain."""
    codes = {}
    try:
        while (ended := os.wait4(-1, os.WNOHANG))[0]:
            count(ended[0], ended[2])
            code = os.waitstatus_to_exitcode(ended[1])
            codes[ended[0]] = code if code >= 0 else 128 - code
    except ChildProcessError:
        return codes, False
    return codes, True


def kill_descendants(count: Count) -> bool:
    """Returns whether all are gone."""
    deadline = time.monotonic() + _GIVE_UP_SECONDS
    while reap(lambda _, used: count(used))[1]:
        if time.monotonic() > deadline:
            return False
        for process in descendants(os.getpid()):
            send(process.pid, signal.SIGKILL)
        time.sleep(0.002)
    return True
