"""Makes a model's folder of what was received: unpacked, with plain files alone, and each with its checksum."""

import gzip
import hashlib
import os
import shutil
import tarfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cubeyard.archives import ArchiveError, Format, UnpackLimits, unpack_whole
from cubeyard.serving.formats.files import read_file
from cubeyard.wording import size_text
from myapp.archives import DAMAGED, is_gzip, is_tar, is_zip
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, TooLargeError
from myapp.serving.registry.models import ModelFile
from myapp.workspaces.staging import require_room

MOST_FILES = 10_000
MOST_BYTES = 512 * 2**30
MOST_PATH_BYTES = 900  # with the version's prefix, within a key of the storage
MOST_NAME_BYTES = 255
_DEEPEST = 32
_LIMITS = UnpackLimits(size=MOST_BYTES, entries=3 * MOST_FILES)
_LITTER = (".git", ".DS_Store", "__MACOSX", "__pycache__")


def is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")


def check_path(path: str) -> str:
    """It must be a key of the storage, a line of `sha256sum` and a path in any container."""
    names = path.split("/")
    if any(each < " " or each in "\\\x7f" or "\ud800" <= each <= "\udfff" for each in path):
        fault = "holds a control character, a backslash or bytes that are not UTF-8"
    elif any(name in ("", ".", "..") for name in names):
        fault = "has a part that is empty, . or .."
    elif len(path.encode()) > MOST_PATH_BYTES or any(len(name.encode()) > MOST_NAME_BYTES for name in names):
        fault = f"is longer than {MOST_PATH_BYTES} bytes, or has a name longer than {MOST_NAME_BYTES}"
    elif len(names) > _DEEPEST:
        fault = f"lies more than {_DEEPEST} folders deep"
    else:
        return path
    raise InvalidInputError(f"The file {excerpt(path)!r} cannot be part of a model: its path {fault}. Rename it.")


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
    try:
        unpack_whole(str(archive), str(target), kind, _LIMITS)
    except (ArchiveError, FileExistsError, FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
        cause = error if isinstance(error, ArchiveError) else "its entries contradict each other"
        raise InvalidInputError(f"The archive {archive.name} cannot be unpacked: {cause}.") from None
    archive.unlink()
    contents = [each for each in target.iterdir() if not is_litter(each.name)]
    return contents[0] if len(contents) == 1 and contents[0].is_dir() and not contents[0].is_symlink() else target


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
    """Of what `sha256sum` prints for them."""
    return hashlib.sha256("".join(f"{file['sha256']}  {file['path']}\n" for file in files).encode()).hexdigest()


def _packing_of(file: Path) -> Format | None:
    """PyTorch's files are zips and joblib's may be gzipped, and those stay as they are."""
    name = file.name.lower()
    with file.open("rb") as stream:
        head = stream.read(tarfile.BLOCKSIZE)
    if is_zip(head):
        return "zip" if file.suffix.lower() in ("", ".zip") and read_file(file) is None else None
    if is_gzip(head):
        with suppress(*DAMAGED), gzip.open(file) as inner:
            head = inner.read(tarfile.BLOCKSIZE)
        return "tar" if is_tar(head) or name.endswith((".tgz", ".tar.gz")) else None
    return "plain-tar" if is_tar(head) or name.endswith(".tar") else None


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
