"""The files and folders that tasks saved."""

import errno
import os
import tempfile
import warnings
from pathlib import Path

from cubeyard.archives import ArchiveError, Format, unpack
from cubeyard.client.records import Field, Project, Record
from cubeyard.client.saving import inside, saving
from cubeyard.client.transport import Json


class Artifact(Record):
    name = Field[str]()
    task = Field[str | None]()
    """None for one that the run publishes by a `globalName`."""
    key = Field[str | None]()
    """Its place in the project's storage."""

    def __init__(self, project: Project, view: Json, route: str, query: Json) -> None:
        super().__init__(project, view)
        self._route, self._query = route, query

    def download(self, folder: str | os.PathLike[str] = ".", *, unpack: bool = True, overwrite: bool = False) -> Path:
        """Save the file or folder that the task wrote as `folder/name`, and give that path.

        With `unpack=False` that is one file, as it is stored.
        """
        target = inside(folder, self.name)
        with saving(target, overwrite=overwrite) as draft:
            stored = draft.with_name("stored")
            file_name = self._connection.download(self._route, self._query, stored)
            self._unpack(stored, draft, self._format(file_name) if unpack else "none")
        return target

    def read_bytes(self) -> bytes:
        """The content of an artifact that is one file."""
        with tempfile.TemporaryDirectory() as folder:
            if (saved := self.download(folder)).is_dir():
                raise IsADirectoryError(errno.EISDIR, "Use download(). This artifact is a folder", self.name)
            return saved.read_bytes()

    def read_text(self, encoding: str = "utf-8") -> str:
        return self.read_bytes().decode(encoding)

    def __repr__(self) -> str:
        return f"Artifact(name={self.name!r}, task={self.task!r})"

    def _identity(self) -> object:
        return self._connection.transport.address(self._route, self._query)

    def _format(self, file_name: str) -> Format:
        if self.key and file_name == self.key.rstrip("/").rpartition("/")[2] + ".tar":
            return "plain-tar"  # the server's packing of a folder that was saved without an archive
        return self._view.get("archive") or "detect"

    def _unpack(self, stored: Path, draft: Path, kind: Format) -> None:
        try:
            unpack(str(stored), str(draft), kind)
            if draft.is_symlink():
                raise ArchiveError("it is only a symbolic link")
        except ArchiveError as error:
            advice = "download(unpack=False) gives it as it is stored"
            raise OSError(f"The artifact {self.name} cannot be unpacked: {error}. {advice}.") from None
        if left_out := _remove_links_out_of(draft):
            some = ", ".join(map(repr, left_out[:5]))
            warnings.warn(f"Links that lead out of the artifact {self.name} were left out: {some}.", stacklevel=3)


def _remove_links_out_of(tree: Path) -> list[str]:
    """They would stand for this machine's files, wherever the folder is read or sent next."""
    real = os.path.realpath(tree)
    entries = (Path(folder, name) for folder, folders, files in os.walk(real) for name in (*folders, *files))
    links = [each for each in entries if each.is_symlink() and not Path(os.path.realpath(each)).is_relative_to(real)]
    for link in links:
        link.unlink()
    return sorted(str(link.relative_to(real)) for link in links)
