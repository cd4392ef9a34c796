"""Storage in a folder: an object is a file."""

import os
import shutil
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from myapp.storage.interface import InvalidKeyError, MissingObjectError, StorageError, StoredObject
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

    def put_file(self, key: str, source: Path, *, final: bool = False) -> None:
        with self._writing(key) as draft:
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
    def _writing(self, key: str) -> Iterator[Path]:
        path, draft = self._path(key), self._incoming / uuid.uuid4().hex
        try:
            yield draft
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(path)
            except (FileExistsError, IsADirectoryError, NotADirectoryError):
                raise StorageError(f"the key {key!r} would make one name both a file and a folder") from None
        finally:
            draft.unlink(missing_ok=True)

    def _remove_abandoned_writes(self) -> None:
        for draft in self._incoming.iterdir():
            with suppress(FileNotFoundError):
                if draft.stat().st_ctime < time.time() - _ABANDONED_AFTER_SECONDS:
                    _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
