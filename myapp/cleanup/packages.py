"""Prunes the caches that local tasks fill with packages (cubeyard/dsl/runtime/packages.py)."""

import fcntl
import logging
import os
from datetime import datetime, timedelta
from pathlib import Path

from myapp.compute.local.runner.files import remove_tree
from myapp.home import Home

log = logging.getLogger(__name__)

KEPT_UNUSED = timedelta(days=14)
_USED = "used"


def prune_packages(home: Home, now: datetime) -> None:
    for entry in list(home.packages.glob("*/*")):
        try:
            # A task could have left a link to anywhere.
            if entry.is_dir() and not (entry.is_symlink() or entry.parent.is_symlink()):
                _prune(entry, (now - KEPT_UNUSED).timestamp())
        except (BlockingIOError, FileNotFoundError):  # a task has it, or another sweep was quicker
            continue
        except OSError as error:
            log.warning("%s could not be removed: %s", entry, error)


def _prune(entry: Path, unused_since: float) -> None:
    """Renamed under the lock, it is whole or gone for a task. What a killed sweep leaves is pruned like any entry."""
    with open(entry / _USED, "a", opener=lambda path, flags: os.open(path, flags | os.O_NOFOLLOW, 0o600)) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fstat(lock.fileno()).st_mtime >= unused_since:
            return
        aside = entry.rename(entry.with_name(f"discarded-{os.urandom(8).hex()}"))
        (aside / _USED).unlink()  # which tells a task that waits for this lock to begin anew
    remove_tree(str(aside))
