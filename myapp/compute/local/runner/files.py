"""Paths and folder trees."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def ancestors(path: str) -> Iterator[str]:
    """The folders above an absolute path, outermost first, without `/`."""
    end = path.find("/", 1)
    while end != -1:
        yield path[:end]
        end = path.find("/", end + 1)


def log_path(folder: str, container: str) -> str:
    return f"{folder}/{container}.log"


def read_tail(path: str, size: int) -> bytes:
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - size))
        return file.read(size)
    return b""


def touch(path: str) -> None:
    os.close(os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644))


def write_file(path: str, content: bytes, mode: int) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), "wb") as file:
        file.write(content)
        os.fchmod(file.fileno(), mode)


def is_real_folder(path: str) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False


def remove_tree(path: str) -> None:
    """Remove a path if it exists, whatever permissions a task left on it. Links are not followed."""
    pending = [(path, False)]
    while pending:
        current, emptied = pending.pop()
        with suppress(FileNotFoundError):  # someone else is removing it too
            if emptied:
                os.rmdir(current)
            elif stat.S_ISDIR(mode := os.lstat(current).st_mode):
                if mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(current, stat.S_IRWXU)
                pending.append((current, True))
                pending += [(f"{current}/{name}", False) for name in os.listdir(current)]
            else:
                os.unlink(current)


def move_over(source: str, target: str) -> None:
    """Move a file or folder. A folder is merged into one that is there, as that may be a volume with other data."""
    if is_real_folder(target):
        if is_real_folder(source):
            for name in os.listdir(source):
                move_over(f"{source}/{name}", f"{target}/{name}")
            return
        os.rmdir(target)
    elif os.path.lexists(target):
        os.unlink(target)
    shutil.move(source, target)


def measure_tree(path: str) -> int:
    if not is_real_folder(path):
        return os.lstat(path).st_size
    return sum(os.lstat(f"{folder}/{name}").st_size for folder, _, names in os.walk(path) for name in names)
