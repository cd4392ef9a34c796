"""Chooses how paths are kept private, and makes roots that way."""

import os
import stat
import sys
import time
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from . import linux
from .faults import TaskError
from .files import remove_tree
from .layout import Declared, Layout, MountedLayout, RewrittenLayout
from .plan import SCRIPT_PATH, Host, Mount
from .roots import FolderRoot, MountedRoot, RewrittenRoot

_NOTHING_DECLARED = Declared([], [], "/")


class _Entry(NamedTuple):
    mode: int
    modified: int
    content: list[str] | str | None
    """A folder's names or a link's target."""


_Snapshot = dict[str, _Entry]


class RootMaker:
    """Making and removing a root's folders costs more than all the rest of a short task. So a root that its
    task left untouched is kept for the next task that declares no paths.
    """

    def __init__(self, host: Host, *, mounted: bool, obstacle: str = "") -> None:
        self.host = host
        self.spares = host["spares"]
        self._outside = linux.current_namespace() if mounted else None
        self._obstacle = obstacle
        self._plain = self._layout(_NOTHING_DECLARED)
        self._pristine: _Snapshot = {}
        self._has_spare = False

    @property
    def _spare(self) -> str:
        return f"{self.spares}/{os.getpid()}"

    def _layout(self, declared: Declared) -> Layout:
        return (RewrittenLayout if self._outside is None else MountedLayout)(self.host, declared)

    def make(
        self, path: str, declared: Declared, mounts: list[Mount], inputs: dict[str, str], workspaces: dict[str, str]
    ) -> FolderRoot:
        """`inputs` maps declared paths to the files that are moved there."""
        if self._obstacle:
            raise TaskError(
                "IsolationUnavailable",
                f"namespaces are required, but this machine does not allow them ({self._obstacle})",
                "Allow user namespaces, or set the isolation to `auto`.",
            )
        layout = self._plain if declared == _NOTHING_DECLARED else self._layout(declared)
        root: FolderRoot
        if self._outside is None:
            root = RewrittenRoot(path, layout, mounts)
        else:
            root = MountedRoot(path, layout, mounts, self._outside)
        if layout is not self._plain or not self._take_spare(path):
            os.mkdir(path)
            root.make_python()
            for target, staged in sorted(inputs.items()):
                root.place(staged, target)
            root.furnish()
            if layout is self._plain:
                self._pristine = _snapshot(path, self._plain.binds, (int(time.time()) - 10) * 10**9)
        root.attach(workspaces)
        if layout is not self._plain:
            root.make_folder(declared.working_dir)
        return root

    def _take_spare(self, path: str) -> bool:
        if self._has_spare:
            self._has_spare = False
            with suppress(OSError):
                os.rename(self._spare, path)
                return True
        return False

    def recycle(self, root: FolderRoot) -> None:
        """Call once no process is left in the root."""
        if root.layout is not self._plain or self._has_spare:
            return
        with suppress(OSError):
            if os.path.realpath(script := root.path + SCRIPT_PATH) == script and os.path.exists(script):
                os.unlink(script)
            if _is_unchanged(root.path, self._pristine):
                os.rename(root.path, self._spare)
                self._has_spare = True

    def drop_spare(self) -> None:
        remove_tree(self._spare)


def _snapshot(root: str, mount_points: Container[str], past: int, path: str = "") -> _Snapshot:
    """Entries are dated back to `past`, so that a change shows in their time however coarse the clock is."""
    place = root + path
    mode = os.lstat(place).st_mode
    if stat.S_ISLNK(mode):
        return {path: _Entry(mode, 0, os.readlink(place))}
    os.utime(place, ns=(past, past))
    names = sorted(os.listdir(place)) if stat.S_ISDIR(mode) else None
    snapshot = {path: _Entry(mode, past, names)}
    for name in names or ():
        if f"{path}/{name}" not in mount_points:
            snapshot |= _snapshot(root, mount_points, past, f"{path}/{name}")
    return snapshot


def _is_unchanged(root: str, snapshot: _Snapshot) -> bool:
    """Only a folder whose time has moved is listed, and only its links are read."""
    touched = set()
    for path, entry in snapshot.items():
        if isinstance(entry.content, str):
            if path.rpartition("/")[0] in touched and os.readlink(root + path) != entry.content:
                return False
            continue
        facts = os.lstat(root + path)
        if facts.st_mode != entry.mode:
            return False
        if facts.st_mtime_ns != entry.modified:
            touched.add(path)
            if entry.content is None or sorted(os.listdir(root + path)) != entry.content:
                return False
    return True


def remove_abandoned_spares(host: Host) -> None:
    for name in filter(str.isdecimal, os.listdir(host["spares"])):
        with suppress(OSError):
            try:
                os.kill(int(name), 0)
            except ProcessLookupError:
                remove_tree(f"{host['spares']}/{name}")


def choose(host: Host) -> tuple[RootMaker, str, str]:
    """Prepare this process and its future children. Also returns the way taken, and why."""
    if host["isolation"] == "rewrite":
        return RootMaker(host, mounted=False), "rewrite", "the settings ask for it"
    obstacle = _try_namespaces(host) if sys.platform == "linux" else "only Linux has them"
    if not obstacle:
        linux.gain_mount_rights()
        return RootMaker(host, mounted=True), "namespaces", "this machine allows mount namespaces"
    reason = f"mount namespaces are not available: {obstacle}"
    if host["isolation"] == "namespaces":
        return RootMaker(host, mounted=False, obstacle=obstacle), "unavailable", reason
    return RootMaker(host, mounted=False), "rewrite", reason


def _try_namespaces(host: Host) -> str:
    """Run a program in a root, in a child: some systems grant a namespace and then forbid its use."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            linux.gain_mount_rights()
            place = f"{host['spares']}/{os.getpid()}"
            remove_tree(place)
            root = RootMaker(host, mounted=True).make(place, _NOTHING_DECLARED, [], {}, {})
            root.open()
            with root.entered("/"):
                _, status = os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", ":"], {}), 0)
            os.write(writer, b"/bin/sh does not run in a private root" if status else b"ok")
        except OSError as error:
            os.write(writer, str(error).encode(errors="replace"))
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as file:
        answer = file.read().decode()
    os.waitpid(child, 0)
    return "" if answer == "ok" else answer or "the system ended the attempt"
