"""What a notebook keeps in its owner's private workspace: a home for all their notebooks, and a folder of its own."""

from __future__ import annotations

import os
import shutil
import site
import stat
import sys
import sysconfig
from contextlib import suppress
from typing import NamedTuple

from .contract import STATE_FOLDER, Start, StartError

_LEAST_FREE_BYTES = 16 * 1024 * 1024


class Places(NamedTuple):
    private: str
    shared: str
    home: str
    own: str
    """No other notebook writes here."""
    python: str
    """A virtual environment over the interpreter's packages."""
    packages: str
    scratch: str
    """Goes with this start. Its path is short."""


def settle(start: Start, scratch: str) -> Places:
    """Also sets the variables that lead programs there."""
    private, shared = (_workspace(name) for name in ("PRIVATE", "SHARED"))
    if (free := shutil.disk_usage(private).free) < _LEAST_FREE_BYTES:
        raise StartError(f"The disk of the workspaces is full ({free >> 20} MiB free). Delete files, or ask an admin.")
    top = _shared_folder(private, STATE_FOLDER)
    own = _shared_folder(_shared_folder(top, "notebooks"), start["uid"])
    home = _shared_folder(top, "home")
    if not os.access(home, os.W_OK):  # an image that runs as another user made it
        home = _shared_folder(own, "home")
    library = os.path.basename(sysconfig.get_path("stdlib"))
    python = f"{own}/{library}"
    places = Places(private, shared, home, own, python, f"{python}/lib/{library}/site-packages", scratch)
    _make_python(places, start["installed_at"] if start["kind"] == "jupyterlab" else "")
    os.environ.update(
        HOME=home,
        PATH=f"{python}/bin:{os.environ.get('PATH', os.defpath)}",
        PYTHONUSERBASE=python,
        VIRTUAL_ENV=python,
        SHELL=os.environ.get("SHELL") or shutil.which("bash") or "/bin/sh",
        PWD=private,
    )
    os.chdir(private)
    return places


def write(path: str, text: str, mode: int = 0o666) -> None:
    """Whole or not at all."""
    with suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
        if file.read() == text:
            return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.partial"  # two notebooks may write the same file of the home
    try:
        with open(draft, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def link(path: str, target: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with suppress(FileNotFoundError):
        os.unlink(path)
    os.symlink(target, path)


def _workspace(name: str) -> str:
    if not os.path.isdir(folder := os.environ.get(f"CUBEYARD_{name}_WORKSPACE", "")):
        raise StartError("This cluster has no workspaces, so no work would be kept. Ask an admin to give it a claim.")
    return os.path.realpath(folder)


def _shared_folder(parent: str, name: str) -> str:
    """With its parent's mode, since the next image may run as another user."""
    folder = f"{parent}/{name}"
    with suppress(FileExistsError):
        os.mkdir(folder)
        os.chmod(folder, stat.S_IMODE(os.stat(parent).st_mode))
    return folder


def _make_python(places: Places, installed_at: str) -> None:
    """Anew at each start, as the interpreter may have moved. What pip put there stays."""
    real, folder = os.path.realpath(sys.executable), places.python
    home = getattr(sys, "_home", None) or os.path.dirname(real)
    known = [*site.getsitepackages(), site.getusersitepackages()]
    sites = [*(path for path in sys.path if path in known), *filter(None, [installed_at])]
    # pip refuses `--user` unless the system's packages are included. PREFIXES takes them out again.
    write(f"{folder}/pyvenv.cfg", f"home = {home}\ninclude-system-site-packages = true\n")
    inherit = "import site, sys; site.PREFIXES[:] = [sys.prefix]"
    write(
        f"{places.packages}/inherited.pth", inherit + "".join(f"; site.addsitedir({each!a})" for each in sites) + "\n"
    )
    # SQLite's locks do not hold between machines.
    history = f"c.HistoryManager.hist_file = {places.own + '/history.sqlite'!a}\n"
    write(f"{folder}/etc/ipython/ipython_config.py", history)
    for suffix in ("", "3", f"3.{sys.version_info[1]}"):
        link(f"{folder}/bin/python{suffix}", real)
        if not os.path.exists(pip := f"{folder}/bin/pip{suffix}"):
            write(pip, '#!/bin/sh\nexec "${0%/*}/python" -m pip "$@"\n', 0o777)
