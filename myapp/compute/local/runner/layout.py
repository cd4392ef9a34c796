"""Decides which paths of a container are its own and which are the host's."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from .files import ancestors, is_within
from .plan import PYTHON_PATH, SCRIPT_PATH, Host

DEVICES = ("/dev", "/proc", "/sys")
_IMAGE_FOLDERS = ("/tmp", "/var/tmp", "/var/log", "/run", "/mnt", "/home", "/srv", os.path.dirname(SCRIPT_PATH))
"""What tasks expect of any image. The parents of outputs are not made: tasks make them, with a plain `mkdir`."""


class Declared(NamedTuple):
    """The paths that a template names for one container."""

    supplied: list[str]
    """Volumes and input artifacts, which replace whatever the host has there."""
    outputs: list[str]
    working_dir: str
    inputs: tuple[str, ...] = ()

    def claims(self, workspace: str) -> bool:
        """Whether the template's own use of a workspace's path leaves no place for the workspace.

        An input inside it would overwrite people's files, and an output around it would publish them.
        """
        covered = any(is_within(workspace, path) for path in (*self.supplied, *self.outputs))
        return covered or any(is_within(path, workspace) for path in self.inputs)


class Layout:
    """What a root holds. The host is only read here."""

    def __init__(self, host: Host, declared: Declared) -> None:
        self.host = host
        self.workspaces = [path for path in host["workspaces"] if not declared.claims(path)]
        self.folders = set(_IMAGE_FOLDERS)
        self.links: dict[str, str] = {}
        self.copies: set[str] = set()
        """Host files that are outputs too."""
        self.binds: dict[str, bool] = {}
        """Host paths that are mounted in place, and whether each is a folder."""
        self.masks: dict[str, bool] = {}
        """Hidden paths inside those, likewise. The root's own entry of that name is mounted over each."""
        self.private: set[str] = set()
        """The prefixes to rewrite."""

    def canonical(self, path: str) -> str:
        """Follow the links that the container shares with the host, as in `/bin/tool`."""
        return path

    def is_shared(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in (*self.host["shared"], *self.host["links"], *DEVICES))

    def _keep_host_files(self, path: str) -> None:
        """An output starts as what the host has there, as it would start as what the image has."""
        if not self.is_shared(path) or self._is_hidden(os.path.realpath(path)):
            return
        if os.path.isfile(path):
            self.copies.add(path)
        elif not any(is_within(path, device) for device in DEVICES):
            # Subfolders may be of any size, and what not everybody may read has no place in a project's storage.
            with suppress(OSError), os.scandir(path) as entries:
                files = (entry for entry in entries if entry.is_file(follow_symlinks=False))
                self.copies.update(file.path for file in files if file.stat().st_mode & stat.S_IROTH)

    def _is_hidden(self, path: str) -> bool:
        return any(is_within(path, hidden) for hidden in self.host["hidden"])

    def _yield_to(self, supplied: list[str]) -> None:
        def is_free(path: str) -> bool:
            return not any(is_within(path, other) for other in supplied)

        self.folders = set(filter(is_free, self.folders))
        self.copies = set(filter(is_free, self.copies))
        self.links = {path: target for path, target in self.links.items() if is_free(path)}


class MountedLayout(Layout):
    """Host folders are mounted into the root. One that holds a declared path is mounted entry by entry instead."""

    def __init__(self, host: Host, declared: Declared) -> None:
        super().__init__(host, declared)
        self.folders.update((host["home"], *self.workspaces))
        self.links = dict(host["links"])
        self.binds = {path: os.path.isdir(path) for path in (*DEVICES, *host["shared"]) if os.path.exists(path)}
        supplied = sorted(map(self.canonical, declared.supplied))
        for path in (*supplied, *self.workspaces):
            self._split_above(path)
            self.binds.pop(path, None)
        for path in map(self.canonical, declared.outputs):
            self._split_above(path)
            self._split(path)
            self._keep_host_files(path)
        if declared.working_dir != "/":
            path = self.canonical(f"{declared.working_dir}/.")
            self._split_above(path)
            self._split(path)
        for path in self.copies:
            self.binds.pop(path, None)
            self.links.pop(path, None)
        self._yield_to(supplied)
        for path in filter(self.binds.get, self.binds):
            self.masks |= hidden_inside(host, path, os.path.realpath(path))

    def canonical(self, path: str) -> str:
        folder, name = os.path.split(path)
        for _ in range(len(self.host["links"])):
            for link, target in self.host["links"].items():
                if is_within(folder, link):
                    folder = os.path.normpath(os.path.join(os.path.dirname(link), target) + folder[len(link) :])
        for shared in self.host["shared"]:
            if is_within(folder, shared):
                real, source = os.path.realpath(folder), os.path.realpath(shared)
                folder = shared + real[len(source) :] if is_within(real, source) else real
                break
        return os.path.normpath(os.path.join(folder, name))

    def _split_above(self, path: str) -> None:
        for folder in ancestors(path):
            self._split(folder)

    def _split(self, folder: str) -> None:
        if not self.binds.get(folder) or folder == "/proc":
            return
        del self.binds[folder]
        self.folders.add(folder)
        source = os.path.realpath(folder)
        with suppress(PermissionError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_symlink():
                    self.links[entry.path] = os.readlink(entry.path)
                elif f"{source}/{entry.name}" not in self.host["hidden"]:
                    self.binds[entry.path] = entry.is_dir()


class RewrittenLayout(Layout):
    """Nothing is mounted. A declared path is private from its outermost folder that tasks do not need of the host."""

    def __init__(self, host: Host, declared: Declared) -> None:
        super().__init__(host, declared)
        self.private = {"/tmp", "/var/tmp", SCRIPT_PATH, PYTHON_PATH}
        paths = declared.supplied + declared.outputs
        if declared.working_dir != "/" and not self._holds_host_files(declared.working_dir):
            paths.append(declared.working_dir)
        for path in paths:
            if any(is_within(path, workspace) for workspace in self.workspaces):
                continue
            prefix = self._private_prefix(path)
            self.private.add(prefix)
            self.folders.update(ancestors(prefix))
            if prefix not in declared.supplied and self.is_shared(prefix) and os.path.isdir(prefix):
                self.folders.add(prefix)
        self.private.discard("/")
        for path in declared.outputs:
            self._keep_host_files(path)
        self._yield_to(declared.supplied)

    def _private_prefix(self, path: str) -> str:
        return next((up for up in ancestors(path) if not (self.is_shared(path) and os.path.exists(up))), path)

    def _holds_host_files(self, folder: str) -> bool:
        try:
            return self.is_shared(folder) and bool(os.listdir(folder))
        except OSError:
            return False


def hidden_inside(host: Host, path: str, source: str) -> dict[str, bool]:
    """Where the hidden paths would show if `source` were mounted at `path`, and whether each is a folder."""
    inside = (hidden for hidden in host["hidden"] if is_within(hidden, source) and os.path.exists(hidden))
    return {path + hidden[len(source.rstrip("/")) :]: os.path.isdir(hidden) for hidden in inside}
