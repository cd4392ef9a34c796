"""A folder that holds the newest state of one training. A checkpoint is whole or absent, and holds no pickle."""

import errno
import fcntl
import hashlib
import json
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from cubeyard.jobs.errors import JobError, first_line, listed
from cubeyard.jobs.language.ranks import Ranks
from cubeyard.jobs.language.telling import tell
from cubeyard.jobs.workspaces import SHARED, in_workspace, workspace_name

_FORMAT = 1
_WHOLE = re.compile(r"step-([0-9]+)")
_DRAFT, _STATE, _TENSORS = ".unfinished", "state.json", "tensors.safetensors"


class Checkpoints:
    """Only the first process writes. `identity` is all that must be the same for a training to go on."""

    def __init__(self, given: str, identity: Mapping[str, Any], steps: int, ranks: Ranks) -> None:
        self._identity, self._ranks, self.is_kept = identity, ranks, bool(given)
        # A retry keeps the run's id. The digest tells a run's trainings apart.
        key = hashlib.sha256(json.dumps([identity, steps], sort_keys=True).encode()).hexdigest()[:12]
        self._folder = in_workspace(
            given or f"{SHARED}/checkpoints/{os.environ.get('CUBEYARD_RUN_ID', 'no-run')}-{key}"
        )
        self.name = workspace_name(self._folder) or given
        if ranks.is_first:
            self._lock()

    def load(self) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """The state and the tensors of the newest."""
        step = self._ranks.of_first(max(self._steps(), default=None) if self._ranks.is_first else None)
        if step is None:
            return None
        folder = self._folder / f"step-{step}"
        try:
            state = json.loads((folder / _STATE).read_bytes())
            if changed := [name for name, value in self._identity.items() if state["identity"].get(name) != value]:
                raise JobError(
                    f"The checkpoint in {self.name} is of a training with another {listed(changed)}: "
                    "name another folder, or delete it."
                )
            return state, load_file(folder / _TENSORS)
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise JobError(
                f"The checkpoint {self.name}/{folder.name} cannot be read ({first_line(error)}): delete it."
            ) from None

    def save(self, state: Mapping[str, Any], tensors: Mapping[str, Any]) -> None:
        if not self._ranks.is_first:
            return
        draft, older = self._folder / _DRAFT, self._steps()
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        (draft / _STATE).write_text(json.dumps({"format": _FORMAT, "identity": self._identity, **state}, indent=2))
        try:
            save_file({name: each.detach().contiguous() for name, each in tensors.items()}, draft / _TENSORS)
        except SafetensorError as error:
            shutil.rmtree(draft, ignore_errors=True)
            raise JobError(f"A checkpoint cannot be written to {self.name}: {first_line(error)}.") from None
        shutil.copymode(draft / _STATE, draft / _TENSORS)  # a later task may run as another user
        for path in (draft / _STATE, draft / _TENSORS, draft):
            _flush(path)
        draft.rename(self._folder / f"step-{state['step']}")
        _flush(self._folder)
        for step in older:
            shutil.rmtree(self._folder / f"step-{step}")

    def close(self) -> None:
        """For when the model is saved."""
        if self._ranks.is_first and not self.is_kept:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _steps(self) -> list[int]:
        return [int(found[1]) for each in self._folder.iterdir() if (found := _WHOLE.fullmatch(each.name))]

    def _lock(self) -> None:
        """Until this process ends."""
        while True:
            self._folder.mkdir(parents=True, exist_ok=True)
            lock = os.open(self._folder / ".lock", os.O_RDWR | os.O_CREAT, 0o666)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                tell(f"Waiting for another task that writes checkpoints to {self.name}.")
                fcntl.flock(lock, fcntl.LOCK_EX)
            except OSError as error:
                if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):  # a volume without locks
                    raise
            with suppress(FileNotFoundError):  # its last holder may have removed the folder
                if os.path.samestat(os.fstat(lock), os.stat(self._folder / ".lock")):
                    return
            os.close(lock)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
