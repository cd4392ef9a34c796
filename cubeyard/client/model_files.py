"""Sends a model's file or folder, and saves a version's files. For the client and the command line."""

import hashlib
import tarfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from cubeyard.client.errors import InvalidInputError, ServerError
from cubeyard.client.files import Content
from cubeyard.client.saving import inside, saving

PATIENCE_SECONDS = 3600
"""The server copies all files before it answers."""
_BLOCK_BYTES = 2**20


def upload_of(path: Path) -> tuple[str, Iterable[bytes]]:
    """Its name and its content. A folder goes as a tar archive that is never written down."""
    if path.is_dir():
        return f"{path.resolve().name}.tar", _Folder(path)
    return path.name, Content(path)


def save_files(
    files: Iterable[Mapping[str, Any]], target: Path, fetch: Callable[[str, Path], object], *, overwrite: bool
) -> None:
    """`target` appears only once every file has its checksum."""
    with saving(target, overwrite=overwrite) as draft:
        for file in files:
            place = reduce(inside, file["path"].split("/"), draft)
            place.parent.mkdir(parents=True, exist_ok=True)
            fetch(file["path"], place)
            with place.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != file["sha256"]:
                    raise ServerError(f"{file['path']} is not as it was registered. Restore the storage from a backup.")


class _Folder:
    def __init__(self, folder: Path) -> None:
        self._folder, self._files = folder, list(files_in(folder))
        if not self._files:
            raise InvalidInputError(f"There are no files to register: {folder} is empty.")

    def __iter__(self) -> Iterator[bytes]:
        for file in self._files:
            member = tarfile.TarInfo(f"model/{file.relative_to(self._folder).as_posix()}")
            member.size = left = file.stat().st_size
            yield member.tobuf()
            with file.open("rb") as stream:
                while block := stream.read(_BLOCK_BYTES):
                    if (left := left - len(block)) < 0:
                        break
                    yield block
            if left:
                raise InvalidInputError(f"{file} changed while it was sent. Register it once it is written.")
            yield bytes(-member.size % tarfile.BLOCKSIZE)
        yield bytes(2 * tarfile.BLOCKSIZE)


def files_in(folder: Path) -> Iterator[Path]:
    """A link to a file counts as that file, since a Hugging Face cache holds nothing else."""
    for each in sorted(folder.iterdir()):
        if each.name == ".git":
            continue
        if each.is_file():
            yield each
        elif each.is_dir() and not each.is_symlink():
            yield from files_in(each)
        else:
            raise InvalidInputError(f"{each} is a pipe, a device or a link to no file. Remove it, or copy its target.")


def workspace_source(path: str) -> dict[str, str] | None:
    """The request's fields for a path as tasks see it, such as /workspaces/shared/model.onnx."""
    for name in ("shared", "private"):
        if path.startswith(top := f"/workspaces/{name}/"):
            return {"workspace": name, "path": path.removeprefix(top)}
    return None
