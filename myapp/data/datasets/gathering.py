"""Finds the files in what was handed in: archives unpacked, litter left out, and no link that leads outside."""

import errno
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from cubeyard.archives import ArchiveError, Naming, UnpackLimits
from myapp.archives import DAMAGED, check_zip_entry
from myapp.data.datasets import limits
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.workspaces.trees import is_litter, packing_of, unpack_archive

_ARCHIVE_SUFFIX = re.compile(r"(?<=[^/.])\.(zip|tar|tgz|tar\.gz)$", re.IGNORECASE)
_OTHER_ARCHIVES = (".7z", ".rar", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_UTF8_NAME = 0x800
_DOS_LETTERS = frozenset([*range(0x80), *range(0x80, 0x9B), *range(0xA0, 0xA6), 0xE1])
_LONE_HIGH_BYTE = re.compile(rb"(?<![\x80-\xff])[\xc0-\xff](?![\x80-\xff])")


def gather(place: Path, scratch: Path, *, unpack: bool = True) -> dict[str, Path]:
    """Where each path's content lies. `place` is a file or a folder, and stays as it is.

    If it holds only archives, they stand for their files, and each of several gets a folder of its name.
    """
    files = dict(_walk(place)) if place.is_dir() else {limits.check_path(place.name): place}
    if not unpack or not all(map(_is_archive, files, files.values())):
        return files
    found: dict[str, Path] = {}
    for path, archive in files.items():
        folder = f"{_ARCHIVE_SUFFIX.sub('', path)}/" if len(files) > 1 else ""
        for name, content in _walk(_unpacked(archive, Path(mkdtemp(dir=scratch)) / "files")):
            if found.setdefault(folder + name, content) != content:
                raise InvalidInputError(f"Two of the archives hold {excerpt(folder + name)!r}. Rename one archive.")
        limits.check_amounts(len(found), 0)
    return found


def _is_archive(path: str, place: Path) -> bool:
    if _ARCHIVE_SUFFIX.search(path) or path.lower().endswith(_OTHER_ARCHIVES):
        return True
    return not place.suffix and packing_of(place) in ("tar", "plain-tar")  # a zip might be a workbook


def _unpacked(archive: Path, target: Path) -> Path:
    if (kind := packing_of(archive)) is None:
        raise InvalidInputError(
            f"The archive {archive.name} is damaged, or is no zip, tar or tar.gz file. Pack it again as one of those."
        )
    naming = Naming(_zip_encoding(archive) if kind == "zip" else None, _entry_path)
    allowed = max(limits.ALWAYS_UNPACKED_BYTES, limits.MOST_GROWTH * archive.stat().st_size)
    bounds = UnpackLimits(size=min(allowed, limits.MOST_BYTES), entries=3 * limits.MOST_FILES)
    try:
        return unpack_archive(archive, target, kind, bounds, naming)
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise InvalidInputError(f"A name in the archive {archive.name} is too long for a file. Shorten it.") from None


def _zip_encoding(archive: Path) -> str:
    """A zip does not say which code page its maker had. One name cannot tell: 猫 in GBK is also è in UTF-8."""
    unmarked = []
    with suppress(*DAMAGED), zipfile.ZipFile(archive) as index:  # unpacking says what the damage is
        for entry in index.infolist():
            check_zip_entry(entry)
            if not entry.flag_bits & _UTF8_NAME:
                unmarked.append(entry.orig_filename.encode("cp437"))
    names = b"/".join(unmarked)
    return _first_fitting(names, "utf-8", *([] if _DOS_LETTERS.issuperset(names) else ["gb18030"])) or "cp850"


def _entry_path(name: str) -> str:
    """A tar's names come as bytes, and older tools of Windows part a zip's with backslashes."""
    raw = name.encode(errors="surrogateescape")
    encoding = _first_fitting(raw, "utf-8", *([] if _LONE_HIGH_BYTE.search(raw) else ["gb18030"])) or "latin-1"
    if _ABSOLUTE.match(path := raw.decode(encoding).replace("\\", "/")):
        raise ArchiveError(f"its entry {excerpt(path)!r} leads out of the archive")
    return path


def _first_fitting(raw: bytes, *encodings: str) -> str | None:
    for encoding in encodings:
        with suppress(UnicodeDecodeError):
            raw.decode(encoding)
            return encoding
    return None


def _walk(top: Path) -> Iterator[tuple[str, Path]]:
    root, count = top.resolve(), 0
    pending = [("", root)]
    while pending:
        above, folder = pending.pop()
        with os.scandir(folder) as listed:
            entries = [entry for entry in listed if not is_litter(entry.name)]
        for entry in entries:
            path, place = limits.check_path(above + entry.name), Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                pending.append((f"{path}/", place))
            elif entry.is_symlink() or entry.is_file():
                limits.check_amounts(count := count + 1, 0)
                yield path, _target_of(place, path, root) if entry.is_symlink() else place


def _target_of(link: Path, path: str, root: Path) -> Path:
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root):
        raise InvalidInputError(f"{excerpt(path)!r} is a link that leads out of its folder. Put the file in its place.")
    if not target.is_file():
        raise InvalidInputError(f"{excerpt(path)!r} is a link to no file. Put what it stands for in its place.")
    return target
