"""The workspaces: folders that every task sees, and that outlive it."""

import os
import posixpath
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from cubeyard.client.errors import ConflictError, InvalidInputError, NotFoundError
from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.saving import inside, saving

_BLOCK_BYTES = 256 * 1024


class FileEntry(Record):
    name = Field[str]()
    path = Field[str]()
    kind = Field[str]()
    """`file` or `folder`; or `link` or `special`, which cannot be read."""
    size = Field[int | None]()
    modified_at = Instant[datetime | None]()

    def __repr__(self) -> str:
        return f"FileEntry(path={self.path!r}, kind={self.kind!r}, size={self.size})"

    def _identity(self) -> object:
        return tuple(self._view.items())


class Workspace:
    """A path in it is from its top, as in `data/train.csv`, or as tasks see it: `/workspaces/shared/data/train.csv`."""

    def __init__(self, project: Project, route: str, mount: str) -> None:
        self._project, self._connection, self._route, self._mount = project, project.connection, route, mount

    def list(self, path: str = "") -> Sequence[FileEntry]:
        """A folder's folders, then its files."""
        return self._project.listing(FileEntry, self._route, path=self._relative(path))

    def upload(self, source: str | os.PathLike[str], path: str | None = None, *, overwrite: bool = False) -> str:
        """Copy a file or folder to `path`, by default its own name. Gives the path at which tasks find it."""
        local = Path(os.path.abspath(Path(source).expanduser()))
        if path is None or path.endswith("/"):
            path = (path or "") + local.name
        path = self._relative(path)
        if not local.is_dir():
            return self._put(path, Content(local), overwrite)
        if path and not overwrite and self._entry(path):
            raise ConflictError(f"{self._mount}/{path} exists. To replace the files in it, pass overwrite=True.")
        self._put_folder(path, local, overwrite or bool(path))  # in a new folder, a repeat meets only its own file
        return posixpath.join(self._mount, path)

    def write(self, path: str, data: bytes | str, *, overwrite: bool = False) -> str:
        """Store bytes, or text as UTF-8. Gives the path at which tasks find it."""
        return self._put(self._relative(path), data.encode() if isinstance(data, str) else data, overwrite)

    def download(self, path: str, folder: str | os.PathLike[str] = ".", *, overwrite: bool = False) -> Path:
        """Save a file or folder under its own name in `folder`, and give that path."""
        path = self._relative(path)
        entry = self._entry(path) if path else None
        if path and entry is None:
            raise NotFoundError(f"There is no {self._mount}/{path}.")
        target = inside(folder, posixpath.basename(path or self._mount))
        with saving(target, overwrite=overwrite) as draft:
            if entry is None or entry.kind == "folder":
                self._get_folder(path, draft)
            else:
                self._get(path, draft)
        return target

    def delete(self, path: str) -> None:
        """Delete a file, or a folder with all in it."""
        self._connection.send("DELETE", self._route, params={"path": self._relative(path)})

    def _relative(self, path: str) -> str:
        if path.startswith("/") and not f"{path}/".startswith(f"{self._mount}/"):
            raise InvalidInputError(f"{path} is not in {self._mount}. Give a path such as data/train.csv.")
        return "/".join(name for name in path.removeprefix(self._mount).split("/") if name not in ("", "."))

    def _entry(self, path: str) -> FileEntry | None:
        parent, name = posixpath.split(path)
        with suppress(NotFoundError):
            similar = self._project.listing(FileEntry, self._route, path=parent, search=name)
            return next((each for each in similar if each.name == name), None)
        return None

    def _put(self, path: str, content: bytes | Iterable[bytes], overwrite: bool) -> str:
        route, query = f"{self._route}/content", {"path": path, "overwrite": overwrite}
        stored = self._connection.send("PUT", route, repeatable=overwrite, params=query, content=content)
        return f"{self._mount}/{stored['path']}"

    def _put_folder(self, path: str, folder: Path, overwrite: bool) -> None:
        if path:
            with suppress(ConflictError):
                self._connection.send("POST", f"{self._route}/folders", repeatable=True, json={"path": path})
        for entry in sorted(folder.iterdir()):
            if entry.is_file():
                self._put(posixpath.join(path, entry.name), Content(entry), overwrite)
            elif entry.is_dir() and not entry.is_symlink():
                self._put_folder(posixpath.join(path, entry.name), entry, overwrite)
            else:
                _leave_out(str(entry))

    def _get(self, path: str, target: Path) -> None:
        self._connection.download(f"{self._route}/content", {"path": path}, target)

    def _get_folder(self, path: str, target: Path) -> None:
        target.mkdir()
        for entry in self.list(path):
            if entry.kind == "file":
                self._get(entry.path, inside(target, entry.name))
            elif entry.kind == "folder" and entry._view["link_target"] is None:
                self._get_folder(entry.path, inside(target, entry.name))
            else:
                _leave_out(entry.path)


class Content:
    """Read anew for each try, and never held in memory."""

    def __init__(self, file: Path) -> None:
        file.stat()  # one that is missing is told before anything is sent
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        with self._file.open("rb") as stream:
            while block := stream.read(_BLOCK_BYTES):
                yield block


def _leave_out(path: str) -> None:
    warnings.warn(f"{path!r} was left out: it is a link that leads to no file, a pipe or a device.", stacklevel=4)
