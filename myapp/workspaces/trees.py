"""What holds for any tree of files that a user hands in to be kept, be it a model or a dataset."""

import gzip
import hashlib
import tarfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cubeyard.archives import ArchiveError, Format, Naming, UnpackLimits, unpack_whole
from myapp.archives import DAMAGED, is_gzip, is_tar, is_zip
from myapp.errors import InvalidInputError
from myapp.workspaces.paths import MAX_NAME_BYTES

_DEEPEST = 32
_LITTER = (".git", ".DS_Store", "__MACOSX", "__pycache__", ".ipynb_checkpoints", "Thumbs.db", "desktop.ini")


def is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")


def path_fault(path: str, most_bytes: int) -> str | None:
    """It must be a key of the storage, a line of `sha256sum` and a path in any container. Goes on from "its path"."""
    names = path.split("/")
    if any(each < " " or each in "\\\x7f" or "\ud800" <= each <= "\udfff" for each in path):
        return "holds a control character, a backslash or bytes that are not UTF-8"
    if any(name in ("", ".", "..") for name in names):
        return "has a part that is empty, . or .."
    if len(path.encode()) > most_bytes or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        return f"is longer than {most_bytes} bytes, or has a name longer than {MAX_NAME_BYTES}"
    return f"lies more than {_DEEPEST} folders deep" if len(names) > _DEEPEST else None


def checksum_of_tree(digests: Iterable[tuple[str, str]]) -> str:
    """Of what `sha256sum` prints for these paths and digests."""
    return hashlib.sha256("".join(f"{digest}  {path}\n" for path, digest in digests).encode()).hexdigest()


def packing_of(file: Path) -> Format | None:
    """A zip with a suffix of its own, such as a workbook, is a file and no archive."""
    name = file.name.lower()
    with file.open("rb") as stream:
        head = stream.read(tarfile.BLOCKSIZE)
    if is_zip(head):
        return "zip" if file.suffix.lower() in ("", ".zip") else None
    if is_gzip(head):
        with suppress(*DAMAGED), gzip.open(file) as inner:
            head = inner.read(tarfile.BLOCKSIZE)
        return "tar" if is_tar(head) or name.endswith((".tgz", ".tar.gz")) else None
    return "plain-tar" if is_tar(head) or name.endswith(".tar") else None


def unpack_archive(
    archive: Path, target: Path, kind: Format, limits: UnpackLimits, naming: Naming | None = None
) -> Path:
    """Gives the new folder `target`, or the one folder that is all it holds."""
    try:
        unpack_whole(str(archive), str(target), kind, limits, naming)
    except (ArchiveError, FileExistsError, FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
        cause = error if isinstance(error, ArchiveError) else "its entries contradict each other"
        raise InvalidInputError(f"The archive {archive.name} cannot be unpacked: {cause}.") from None
    contents = [each for each in target.iterdir() if not is_litter(each.name)]
    return contents[0] if len(contents) == 1 and contents[0].is_dir() and not contents[0].is_symlink() else target
