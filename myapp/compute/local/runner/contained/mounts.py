"""Decides what of this machine a container gets, and readies it."""

import os
import stat
from contextlib import suppress

from ..faults import TaskError
from ..files import is_within, move_over, touch
from ..layout import hidden_inside
from ..plan import Engine, Host, Mount
from ..roots import source_of
from ..view import View, ViewRecord
from .options import mount_option


class Mounts:
    """`root` gets the outputs that lie in none of them, once the container has ended."""

    def __init__(self, root: str, host: Host, engine: Engine) -> None:
        self._host = host
        self._engine = engine
        self._sources: dict[str, str] = {}
        self._read_only: set[str] = set()
        self._masks: dict[str, str] = {}
        self.view = View(ViewRecord(root=root, volumes=self._sources, borrowed=[], originals={}))

    def add(self, mount: Mount) -> None:
        path, source = mount["path"], source_of(mount)
        if socket := next((each for each in self._engine["sockets"] if _holds(source, each)), None):
            raise TaskError(
                "InvalidVolume",
                f"the mount at {path} would give it {socket}, where a container engine listens",
                "Mount a narrower folder. To make an image, use `cubeyard image`.",
            )
        self._sources[path] = source
        self._read_only = self._read_only | {path} if mount["read_only"] else self._read_only - {path}
        if not self._is_platforms(source):
            for mask, is_folder in hidden_inside(self._host, path, source).items():
                self._masks[mask] = f"{self.view.record['root']}.empty" if is_folder else os.devnull
                os.makedirs(f"{self.view.record['root']}.empty", exist_ok=True)

    def place(self, staged: str, path: str) -> None:
        """An input is moved into the volume that it lies in, or else mounted, as Argo does."""
        if self.covers(path):
            move_over(staged, self.locate(path))
        elif os.path.islink(staged):  # the engine would follow it on this machine
            raise TaskError("InputUnreadable", f"its input artifact at {path} is only a link", "Pass what it names.")
        else:
            self._sources[path] = staged

    def covers(self, path: str) -> bool:
        return any(is_within(path, mount) for mount in self._sources)

    def locate(self, path: str) -> str:
        """The host path of a covered one. Its parent is made, and a link at its end is not followed."""
        if path in self._sources:
            return self._sources[path]
        return self._under(path)

    def writable(self) -> list[str]:
        return [source for path, source in self._sources.items() if path not in self._read_only]

    def open_to_all(self) -> None:
        """For a user other than the platform's. The folders above them keep the machine's other users out."""
        for source in filter(self._is_platforms, self.writable()):
            if stat.S_ISDIR(mode := os.stat(source).st_mode):
                with suppress(PermissionError):
                    os.chmod(source, mode | 0o777)

    def options(self) -> list[str]:
        for path, source in sorted(self._sources.items()):
            # Inside a volume the engine would make the mount point as root, or fail if that is read-only.
            if self.covers(os.path.dirname(path)) and not os.path.lexists(place := self._under(path)):
                (os.mkdir if os.path.isdir(source) else touch)(place)
        mounts = sorted((self._sources | self._masks).items())
        read_only = self._read_only | set(self._masks)
        return [mount_option(path, source, read_only=path in read_only) for path, source in mounts]

    def _under(self, path: str) -> str:
        folder, name = os.path.split(path)
        parent = self.view.locate(self.view.resolve(folder))
        os.makedirs(parent, exist_ok=True)
        return f"{parent}/{name}"

    def _is_platforms(self, source: str) -> bool:
        return any(is_within(source, hidden) for hidden in self._host["hidden"])


def _holds(source: str, socket: str) -> bool:
    return is_within(os.path.realpath(socket), source) or is_within(source, os.path.realpath(socket))
