"""Puts a download in its place, whole or not at all."""

import errno
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cubeyard.client.errors import ServerError


@contextmanager
def saving(target: Path, *, overwrite: bool) -> Iterator[Path]:
    """What the block makes at the path that it is given becomes `target`. It may keep other files beside that."""
    _check_free(target, overwrite)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".cubeyard-", dir=target.parent) as folder:
        # No link in an archive can know this name, so one that stays inside here does so under any name.
        draft, replaced = Path(folder, secrets.token_hex(8)), Path(folder, "replaced")
        yield draft
        _check_free(target, overwrite)
        try:
            if target.is_dir() or (draft.is_dir() and os.path.lexists(target)):
                target.rename(replaced)
            draft.replace(target)
        except BaseException:
            if os.path.lexists(replaced) and not os.path.lexists(target):
                replaced.rename(target)
            raise


def inside(folder: str | os.PathLike[str], name: str) -> Path:
    """For a name that the server gave."""
    if name in ("", "..") or Path(name).name != name:
        raise ServerError(f"{name!r} cannot be the name of a file.")
    return Path(folder).expanduser() / name


def _check_free(target: Path, overwrite: bool) -> None:
    if not overwrite and os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, "To replace it, pass overwrite=True. This exists", str(target))
