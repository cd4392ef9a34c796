"""Installs a program into a folder of its own, so that the server's packages stay as they are.

The installer is a process of its own, which outlives the server. Its log is locked while it works.
"""

import fcntl
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import BinaryIO, Literal

from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.notebooks.installer import verdict_of
from myapp.notebooks.programs import Program, find_program, folder_of
from myapp.rest import View
from myapp.workspaces.staging import explaining_full_disk

_LOG_TAIL_BYTES = 64 * 1024
_TURNS = "programs"
"""The home's lock, under which a log is locked only by an installer."""


class InstallationView(View):
    state: Literal["running", "succeeded", "failed"]
    log: str
    """The end of what pip has printed. Only admins get it, since it names the package index."""
    cause: str | None


def start_installing(installation: Installation, program: Program) -> None:
    """Nothing happens if it is installed, or being installed."""
    if program.requirement is None:
        raise ConflictError(f"Cubeyard cannot install {program.title} itself. {program.advice}")
    if find_program(installation, program) is not None:
        return
    log = _log_of(installation, program)
    with explaining_full_disk(program.title), installation.home.lock(_TURNS), open(log, "ab") as output:
        if not _lock(output) or folder_of(installation, program).exists():
            return
        output.truncate(0)
        python = installation.settings.local_python or sys.executable
        arguments = [program.requirement, folder_of(installation, program), python]
        installer = subprocess.Popen(  # the lock goes with its output
            [sys.executable, "-P", "-m", "myapp.notebooks.installer", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    threading.Thread(target=installer.wait, name="installer", daemon=True).start()


def progress_of(installation: Installation, program: Program, *, with_log: bool) -> InstallationView | None:
    """Of the latest attempt, if there was one."""
    if not (path := _log_of(installation, program)).exists():
        return None
    with installation.home.lock(_TURNS), open(path, "rb") as file:
        has_ended = _lock(file)
        file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        text = file.read().decode(errors="replace")
    log = text if with_log else ""
    if not has_ended:
        return InstallationView(state="running", log=log, cause=None)
    if find_program(installation, program) is not None:
        return InstallationView(state="succeeded", log=log, cause=None)
    return InstallationView(state="failed", log=log, cause=verdict_of(text, installation.home.programs))


def _lock(log: BinaryIO) -> bool:
    try:
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _log_of(installation: Installation, program: Program) -> Path:
    return installation.home.logs / f"install-{program.name}.log"
