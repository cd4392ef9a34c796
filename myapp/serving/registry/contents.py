"""Makes a model's folder of what was received: unpacked, with plain files alone, and each with its checksum."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from cubeyard.archives import Format, UnpackLimits
from cubeyard.serving.formats.files import read_file
from cubeyard.wording import size_text
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, TooLargeError
from myapp.serving.registry.models import ModelFile
from myapp.workspaces.staging import require_room
from myapp.workspaces.trees import checksum_of_tree, is_litter, packing_of, path_fault, unpack_archive

MOST_FILES = 10_000
MOST_BYTES = 512 * 2**30
MOST_PATH_BYTES = 900  # with the version's prefix, within a key of the storage
_LIMITS = UnpackLimits(size=MOST_BYTES, entries=3 * MOST_FILES)


def check_path(path: str) -> str:
    if fault := path_fault(path, MOST_PATH_BYTES):
        raise InvalidInputError(f"The file {excerpt(path)!r} cannot be part of a model: its path {fault}. Rename it.")
    return path


def check_amounts(count: int, size: int) -> None:
    if count > MOST_FILES:
        raise TooLargeError(f"A version may have {MOST_FILES:,} files, and this one has more. Leave out the rest.")
    if size > MOST_BYTES:
        raise TooLargeError(f"A version may have {size_text(MOST_BYTES)}, and this one has more.")


def unpacked(folder: Path) -> Path:
    """If all that it holds is an archive, a new folder beside it with the archive's files. Otherwise itself."""
    contents = list(folder.iterdir())
    if len(contents) != 1 or contents[0].is_symlink() or not contents[0].is_file():
        return folder
    archive, target = contents[0], folder.with_name(f"{folder.name}-unpacked")
    if (kind := _packing_of(archive)) is None:
        return folder
    top = unpack_archive(archive, target, kind, _LIMITS)
    archive.unlink()
    return top


def settle(folder: Path) -> list[ModelFile]:
    """By path. Afterwards the folder holds these files alone, so whoever reads it cannot be led out by a link."""
    paths, size = [], 0
    for parent, folders, names in os.walk(folder):
        for name in [*folders, *names]:
            place = Path(parent, name)
            if is_litter(name):
                shutil.rmtree(place) if place.is_dir() and not place.is_symlink() else place.unlink()
                continue
            path = check_path(place.relative_to(folder).as_posix())
            if place.is_symlink():
                _replace_link(place, folder)
            if place.is_file():
                paths.append(path)
                check_amounts(len(paths), size := size + place.stat().st_size)
    if not paths:
        raise InvalidInputError("There are no files to register: the folder or the archive is empty.")
    if not size:
        raise InvalidInputError(f"There is nothing to register: {excerpt(paths[0])!r} is empty. Save the model again.")
    return [_describe(folder, path) for path in sorted(paths, key=str.encode)]


def checksum_of(files: Sequence[ModelFile]) -> str:
    return checksum_of_tree((file["path"], file["sha256"]) for file in files)


def _packing_of(file: Path) -> Format | None:
    """PyTorch's files are zips and joblib's may be gzipped, and those stay as they are."""
    kind = packing_of(file)
    return None if kind == "zip" and read_file(file) is not None else kind


def _replace_link(link: Path, folder: Path) -> None:
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(folder.resolve()) or not target.is_file():
        path = link.relative_to(folder).as_posix()
        raise InvalidInputError(f"{path!r} is a link to no file of the model. Put what it leads to in its place.")
    require_room(folder, target.stat().st_size)
    link.unlink()
    shutil.copyfile(target, link)


def _describe(folder: Path, path: str) -> ModelFile:
    with (folder / path).open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return ModelFile(path=path, size=stream.tell(), sha256=digest)
