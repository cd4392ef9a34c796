"""Finds, from outside, the file that a container means by a path."""

import errno
import os
from collections.abc import Iterator
from typing import NotRequired, TypedDict

from .files import ancestors, is_real_folder, is_within
from .rewriting import Rewriter

_MAX_LINKS = 40  # as in Linux


class ViewRecord(TypedDict):
    root: str
    volumes: dict[str, str]
    """The host path behind each mount path."""
    borrowed: list[str]
    """Paths where the root has only a mount point for something of the host's."""
    originals: dict[str, str]
    """The declared path behind each rewritten one."""
    working_dir: NotRequired[str]
    """The image's, for a container that names none."""


class View:
    """Only the container's root and volumes can be reached. A link never leads to the rest of the host."""

    def __init__(self, record: ViewRecord) -> None:
        self.record = record
        self._borrowed = set(record["borrowed"])
        self._scaffold = {folder for path in self._borrowed for folder in ancestors(path)}
        self._restorer = Rewriter(record["originals"], anywhere=True)

    def restore(self, text: str) -> str:
        """Undo the rewriting of paths in something that the container wrote."""
        return self._restorer.apply(text)

    def locate(self, path: str) -> str:
        """The host path of a path that has no links in it."""
        volumes = self.record["volumes"]
        if mount := max((mount for mount in volumes if is_within(path, mount)), key=len, default=None):
            return volumes[mount] + path[len(mount) :]
        return self.record["root"] + path.rstrip("/")

    def resolve(self, path: str) -> str:
        """Follow links as the container would. The path need not exist."""
        pending, resolved, links = path.split("/")[::-1], "", 0
        while pending:
            name = pending.pop()
            if name == "..":
                resolved = resolved.rpartition("/")[0]
            elif name not in ("", "."):
                if not os.path.islink(place := self.locate(f"{resolved}/{name}")):
                    resolved += f"/{name}"
                    continue
                if (links := links + 1) > _MAX_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
                target = self.restore(os.readlink(place))
                pending += target.split("/")[::-1]
                resolved = "" if target.startswith("/") else resolved
        return resolved or "/"

    def find(self, path: str) -> str | None:
        """The resolved path, if something of the container's own is there."""
        resolved = self.resolve(path)
        return resolved if resolved not in self._borrowed and os.path.exists(self.locate(resolved)) else None

    def walk(self, folder: str) -> Iterator[str]:
        """Everything below a resolved folder, parents first. Links are listed, not followed."""
        for name in sorted(os.listdir(self.locate(folder))):
            path = f"{folder.rstrip('/')}/{name}"
            if path in self._borrowed:
                continue
            if not is_real_folder(self.locate(path)):
                yield path
            elif path not in self._scaffold or next(self.walk(path), None):
                yield path
                yield from self.walk(path)
