"""The folder beside the workspaces where uploads grow and deleted trees are taken apart, unseen by tasks."""

import errno
import logging
import os
import shutil
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from myapp.errors import DiskFullError
from myapp.rest import Upload
from myapp.workspaces.confinement import FOLDER_FLAGS, allow_changes

SPARE_BYTES = 64 * 1024 * 1024
"""An upload leaves this much of the disk free, for the database."""
_ABANDONED_AFTER_SECONDS = 6 * 3600
_BLOCK_BYTES = 1024 * 1024

_log = logging.getLogger(__name__)


@contextmanager
def explaining_full_disk(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DiskFullError(
            f"The server's disk has no room for {path!r}, so nothing was saved. Delete files, or ask an admin."
        ) from None


def require_room(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free < size + SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


class Staging:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def place(self) -> Iterator[Path]:
        """An unused path. Whatever is there afterwards is removed. It takes no space, so a full disk can be cleared."""
        self._sweep()
        place = self._folder / uuid.uuid4().hex
        try:
            yield place
        finally:
            _remove(place)

    @contextmanager
    def received(self, upload: Upload) -> Iterator[Path]:
        """The whole upload, on disk."""
        with self.place() as draft:
            require_room(self._folder, upload.size or 0)
            with open(draft, "xb") as file:
                while block := upload.read(_BLOCK_BYTES):
                    require_room(self._folder, len(block))
                    file.write(block)
                file.flush()
                os.fsync(file.fileno())
            yield draft

    def _sweep(self) -> None:
        for place in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if place.lstat().st_ctime < time.time() - _ABANDONED_AFTER_SECONDS:
                    _remove(place)


def _remove(place: Path) -> None:
    try:
        if stat.S_ISDIR(place.lstat().st_mode):
            _empty(place)
            place.rmdir()
        else:
            place.unlink()
    except OSError as error:  # a task may still be writing there; a later sweep tries again
        if os.path.lexists(place):
            _log.warning("%s could not be removed: %s", place, error)


def _empty(folder: Path) -> None:
    """Subfolders are moved up and emptied in turn, so no depth exhausts the stack or the descriptors."""
    top = os.open(folder, FOLDER_FLAGS)
    try:
        while names := os.listdir(top):
            for name in names:
                _remove_entry(top, name)
    finally:
        os.close(top)


def _remove_entry(top: int, name: str) -> None:
    if not _is_folder(top, name):
        os.unlink(name, dir_fd=top)
        return
    allow_changes(top, name)
    folder = os.open(name, FOLDER_FLAGS, dir_fd=top)
    try:
        for child in os.listdir(folder):
            if _is_folder(folder, child):
                allow_changes(folder, child)
                os.rename(child, uuid.uuid4().hex, src_dir_fd=folder, dst_dir_fd=top)
            else:
                os.unlink(child, dir_fd=folder)
    finally:
        os.close(folder)
    os.rmdir(name, dir_fd=top)


def _is_folder(parent: int, name: str) -> bool:
    return stat.S_ISDIR(os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode)
