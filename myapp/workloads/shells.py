"""What the kinds whose console is a shell have in common."""

import asyncio
from contextlib import suppress
from datetime import datetime

from myapp.clusters.models import LOCAL
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.workloads import reaching
from myapp.workloads.targets import Target

SHELL_SETTINGS = "export TERM=xterm-256color HISTFILE="
"""What is typed is kept in no file."""
SHELL = ("/bin/sh", "-c", f"{SHELL_SETTINGS}; command -v bash >/dev/null && exec bash; exec /bin/sh")
_LIST_PROCESSES = ("/bin/sh", "-c", 'for file in /proc/[0-9]*/stat; do read -r line <"$file" && echo "$line"; done')
_SHELLS = (b"sh", b"bash", b"dash", b"ash", b"zsh", b"fish")
_MOST_LISTED_BYTES = 4 * 2**20
_PATIENCE_SECONDS = 10


def shell_active_at(installation: Installation, target: Target, now: datetime) -> datetime | None:
    """For `Kind.active_at`: a shell is at work while a program runs in its foreground."""
    return asyncio.run(_active_at(installation, target, now))


def has_foreground_job(processes: bytes) -> bool:
    """From lines of Linux's `/proc/PID/stat`. A shell inside the shell is no job."""
    for line in processes.splitlines():
        head, _, tail = line.rpartition(b") ")
        match tail.split()[:6]:
            case [_, _, group, _, terminal, foreground] if terminal != b"0" and group == foreground:
                if head.partition(b" (")[2] not in _SHELLS:
                    return True
    return False


async def _active_at(installation: Installation, target: Target, now: datetime) -> datetime | None:
    async with asyncio.timeout(_PATIENCE_SECONDS):
        if target.cluster.kind != LOCAL:
            return now if has_foreground_job(await _list_processes(installation, target)) else None
        from myapp.workloads.local import console

        if installation.settings.local_containers != "off":
            with suppress(ConflictError):  # it may be a plain process all the same
                if has_foreground_job(await _list_processes(installation, target)):
                    return now
        return await console.active_at(installation, target, now)


async def _list_processes(installation: Installation, target: Target) -> bytes:
    listed = bytearray()
    async with reaching.execute(installation, target, _LIST_PROCESSES) as channel:
        async for _, data in channel.output():
            listed += data
            if len(listed) > _MOST_LISTED_BYTES:
                break
    return bytes(listed)
