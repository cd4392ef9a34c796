"""The processes below a supervisor."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from typing import NamedTuple

_PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")
_GIVE_UP_SECONDS = 10  # a process can be stuck in the kernel, or belong to another user


class Process(NamedTuple):
    pid: int
    branch: int
    """Its ancestor among the supervisor's children."""
    group: int
    resident: int


def descendants(parent: int) -> list[Process]:
    if os.path.exists(f"/proc/{parent}/task/{parent}/children"):
        return descendants_from_proc(parent)
    return descendants_from_ps(parent)


def descendants_from_proc(parent: int) -> list[Process]:
    found, pending = [], [(child, child) for child in _children(parent)]
    while pending:
        pid, branch = pending.pop()
        with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            found.append(Process(pid, branch, int(fields[2]), int(fields[21]) * _PAGE_SIZE))
            pending += [(child, branch) for child in _children(pid)]
    return found


def _children(pid: int) -> list[int]:
    children: list[int] = []
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as file:
            children += map(int, file.read().split())
    return children


def descendants_from_ps(parent: int) -> list[Process]:
    command = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss="]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ps:
        rows = [tuple(map(int, line.split())) for line in ps.communicate()[0].splitlines()]
    children: dict[int, list[tuple[int, ...]]] = {}
    for row in rows:
        children.setdefault(row[1], []).append(row)
    found, pending = [], [(row, row[0]) for row in children.get(parent, []) if row[0] != ps.pid]
    while pending:
        (pid, _, group, kibibytes), branch = pending.pop()
        found.append(Process(pid, branch, group, kibibytes * 1024))
        pending += [(row, branch) for row in children.get(pid, [])]
    return found


def exceeds(processes: list[Process], limit: int) -> bool:
    """Resident sizes count shared pages many times, and files too, so they only say when to look closer."""
    return sum(process.resident for process in processes) > limit and sum(map(_own_memory, processes)) > limit


def _own_memory(process: Process) -> int:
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


def reap() -> tuple[dict[int, int], bool]:
    """The exit codes, as a shell gives them, of the children that have ended, and whether others remain."""
    codes = {}
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            code = os.waitstatus_to_exitcode(ended[1])
            codes[ended[0]] = code if code >= 0 else 128 - code
    except ChildProcessError:
        return codes, False
    return codes, True


def kill_descendants() -> bool:
    """Returns whether all are gone."""
    deadline = time.monotonic() + _GIVE_UP_SECONDS
    while reap()[1]:
        if time.monotonic() > deadline:
            return False
        for process in descendants(os.getpid()):
            send(process.pid, signal.SIGKILL)
        time.sleep(0.002)
    return True
