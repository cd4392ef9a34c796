"""A little disk space set aside. When a task fills the disk, it lets its end be stored, which frees its files."""

import shutil
from contextlib import suppress
from pathlib import Path

_BYTES = 2 * 2**20


def keep_reserve(file: Path) -> None:
    with suppress(OSError):
        if not file.exists() and shutil.disk_usage(file.parent).free > 4 * _BYTES:
            file.write_bytes(bytes(_BYTES))


def spend_reserve(file: Path) -> bool:
    """False if it was spent already."""
    try:
        file.unlink()
    except FileNotFoundError:
        return False
    return True
