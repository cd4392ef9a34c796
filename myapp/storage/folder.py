"""Storage in a folder: an object is a file."""

import errno
import os
import shutil
import stat
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from myapp.storage.interface import InvalidKeyError, MissingObjectError, StorageError, StoredFolder, StoredObject
from myapp.storage.keys import check_key

_INCOMING = ".incoming"
_ABANDONED_AFTER_SECONDS = 24 * 3600


class FolderStorage:
    """An object is written aside and renamed into place, so a reader never sees part of one."""

    def __init__(self, root: Path) -> None:
        self._root = root.absolute()
        self._incoming = self._root / _INCOMING
        self._incoming.mkdir(parents=True, exist_ok=True)
        self._remove_abandoned_writes()

    def put_file(self, key: str, source: Path, *, final: bool = False, replace: bool = True) -> None:
        with self._writing(key, replace=replace) as draft:
            if final:
                with suppress(OSError):  # another file system, or one without hard links
                    os.link(source, draft)
                    return
            shutil.copyfile(source, draft)

    def put_stream(self, key: str, source: BinaryIO) -> None:
        with self._writing(key) as draft, draft.open("wb") as target:
            shutil.copyfileobj(source, target)

    def open(self, key: str, offset: int = 0) -> BinaryIO:
        if offset < 0:
            raise StorageError(f"the offset {offset} is negative")
        try:
            stream = self._path(key).open("rb")
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            raise MissingObjectError(key) from None
        stream.seek(offset)
        return stream

    def stat(self, key: str) -> StoredObject | None:
        try:
            facts = self._path(key).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(facts.st_mode):
            return None
        return StoredObject(key, facts.st_size, datetime.fromtimestamp(facts.st_mtime, UTC))

    def exists(self, key: str) -> bool:
        return self.stat(key) is not None

    def list(self, prefix: str) -> Iterator[StoredObject]:
        if found := self.stat(prefix):
            yield found
            return
        try:
            with os.scandir(self._path(prefix)) as entries:
                names = sorted(entry.name + "/" * entry.is_dir() for entry in entries)
        except (FileNotFoundError, NotADirectoryError):
            return
        for name in names:
            yield from self.list(f"{prefix}/{name.rstrip('/')}")

    def list_level(
        self, prefix: str, limit: int, *, after: str = "", start: str = ""
    ) -> Sequence[StoredObject | StoredFolder]:
        folder = self._path(prefix)
        try:
            with os.scandir(folder) as entries:
                names = [entry.name + "/" * entry.is_dir() for entry in entries if entry.name.startswith(start)]
        except (FileNotFoundError, NotADirectoryError):
            return []

        def describe(name: str) -> StoredObject | StoredFolder | None:
            if not name.endswith("/"):
                return self.stat(f"{prefix}/{name}")
            return StoredFolder(f"{prefix}/{name[:-1]}") if _holds_a_file(folder / name) else None

        return [*islice(filter(None, map(describe, sorted(name for name in names if name > after))), limit)]

    def delete(self, prefix: str) -> None:
        path, doomed = self._path(prefix), self._incoming / uuid.uuid4().hex
        try:
            path.rename(doomed)
        except (FileNotFoundError, NotADirectoryError):
            return
        _remove(doomed)

    def _path(self, key: str) -> Path:
        if check_key(key).partition("/")[0].lower() == _INCOMING:
            raise InvalidKeyError(f"keys under {_INCOMING!r} are reserved")
        return self._root / key

    @contextmanager
    def _writing(self, key: str, *, replace: bool = True) -> Iterator[Path]:
        path, draft = self._path(key), self._incoming / uuid.uuid4().hex
        try:
            yield draft
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                is_taken = not _put(draft, path, replace=replace)
            except (FileExistsError, IsADirectoryError, NotADirectoryError):
                raise StorageError(f"the key {key!r} would make one name both a file and a folder") from None
            if is_taken:
                raise FileExistsError(errno.EEXIST, "the key is taken", key)
        finally:
            draft.unlink(missing_ok=True)

    def _remove_abandoned_writes(self) -> None:
        for draft in self._incoming.iterdir():
            with suppress(FileNotFoundError):
                if draft.stat().st_ctime < time.time() - _ABANDONED_AFTER_SECONDS:
                    _remove(draft)


def _put(draft: Path, path: Path, *, replace: bool) -> bool:
    """False if the path is taken and must not be replaced."""
    if path.is_dir() and not _holds_a_file(path):  # left by a deletion; in a bucket it would be gone
        for folder, _, _ in os.walk(path, topdown=False):
            with suppress(OSError):
                os.rmdir(folder)
    if not replace:
        try:
            os.link(draft, path)
        except OSError:  # taken, or a file system without hard links
            if path.is_file():
                return False
        else:
            return True
    draft.replace(path)
    return True


def _holds_a_file(folder: Path) -> bool:
    """Depth first, and only as far as the first file."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir() or _holds_a_file(Path(entry.path)):
                return True
    return False


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
