"""Copies the files of a model or a dataset from where they lie to a folder that nobody else can change."""

import io
import os
import posixpath
from collections.abc import Callable
from pathlib import Path

from myapp.archives import Readable
from myapp.errors import InvalidInputError
from myapp.runs.artifacts import MissingArtifactError
from myapp.storage import Storage
from myapp.workspaces.folders import Workspace
from myapp.workspaces.paths import Names, spell
from myapp.workspaces.staging import require_room
from myapp.workspaces.trees import is_litter

_BLOCK_BYTES = 2**20


class Gatherer:
    def __init__(
        self, folder: Path, check_path: Callable[[str], str], check_amounts: Callable[[int, int], None]
    ) -> None:
        self._check_path, self._check_amounts = check_path, check_amounts
        self._folder, self._count, self._size = folder, 0, 0

    def add(self, path: str, content: Readable, size: int | None = None) -> None:
        """`size` only lets it refuse early."""
        place = self._folder / self._check_path(path)
        self._count += 1
        self._check_amounts(self._count, self._size + (size or 0))
        require_room(self._folder, size or 0)
        place.parent.mkdir(parents=True, exist_ok=True)
        with place.open("xb") as file:
            while block := content.read(_BLOCK_BYTES):
                self._size += len(block)
                self._check_amounts(self._count, self._size)
                require_room(self._folder, len(block))
                file.write(block)

    def add_stored(self, storage: Storage, place: str | bytes, name: str) -> None:
        """`place` is a key in the storage, or the content of a raw artifact."""
        if isinstance(place, bytes):
            return self.add(name, io.BytesIO(place))
        for each in storage.list(place):
            with storage.open(each.key) as content:
                path = posixpath.basename(place) if each.key == place else each.key.removeprefix(f"{place}/")
                self.add(path, content, each.size)
        if not self._count:
            raise MissingArtifactError(f"The artifact {name} is no longer in the storage, or is an empty folder.")
        return None

    def add_workspace(self, workspace: Workspace, top: Names) -> None:
        """A link to a file of the workspace comes as that file."""
        try:
            pending: list[tuple[Names, bool]] = [((name,), is_folder) for name, is_folder in workspace.children(top)]
        except InvalidInputError:  # a file, or else opening it says what is wrong
            return self._add_from(workspace, top, top[-1:])
        while pending:
            below, is_folder = pending.pop()
            if is_litter(os.fsdecode(below[-1])):
                continue
            if is_folder:
                self._check_path(spell(*below))
                pending += [((*below, name), inner) for name, inner in workspace.children((*top, *below))]
            else:
                self._add_from(workspace, (*top, *below), below)
        return None

    def _add_from(self, workspace: Workspace, source: Names, target: Names) -> None:
        content, facts = workspace.open(source)
        with content:
            self.add(os.fsdecode(b"/".join(target)), content, facts.st_size)
