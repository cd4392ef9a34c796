"""Makes this machine's copy of a model version, which its replicas mount. A copy is whole and checked, or absent."""

import hashlib
import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from myapp.compute.local.runner.files import remove_tree
from myapp.engine.diagnosis import Diagnosis, SetupError, excerpt
from myapp.home import Installation
from myapp.serving.local.folders import CACHE, FILES, folder_name, has_copy
from myapp.serving.registry.models import ModelFile, ModelVersion
from myapp.serving.registry.storing import file_key
from myapp.storage.interface import MissingObjectError
from myapp.workloads.leading.beginning import explain

_PARTIAL = "partial-"
_BLOCK_BYTES = 2**20
_REGISTER_AGAIN = "Register the model again, and deploy that version."


class Copies:
    """For one thread. Each copy is made in another, which calls `done` at its end."""

    def __init__(self, installation: Installation, done: Callable[[], None]) -> None:
        self._installation, self._done = installation, done
        self._making: set[str] = set()
        self._ended: deque[tuple[str, Diagnosis | None]] = deque()
        self._outcomes: dict[str, Diagnosis | None] = {}
        self._is_closed = False

    def collect(self) -> bool:
        """Whether any has ended since the last call. A failure is told only until the next."""
        self._outcomes = dict(self._ended.popleft() for _ in range(len(self._ended)))
        self._making -= self._outcomes.keys()
        return bool(self._outcomes)

    def provide(self, version: ModelVersion) -> bool | Diagnosis:
        """Whether it is there yet, or why it cannot be."""
        if has_copy(self._installation.home, version.uid):
            return True
        if fault := self._outcomes.get(version.uid):
            return fault
        if version.uid not in self._making:
            files = {file_key(version, file["path"]): file for file in version.files}
            threading.Thread(target=self._make, args=(version.uid, files), name="model", daemon=True).start()
            self._making.add(version.uid)
        return False

    def close(self) -> None:
        self._is_closed = True

    def _make(self, uid: str, files: dict[str, ModelFile]) -> None:
        folder, fault = self._installation.home.volumes / folder_name(uid), None
        partial = folder / f"{_PARTIAL}{os.urandom(6).hex()}"
        try:
            for left_over in folder.glob(f"{_PARTIAL}*"):
                remove_tree(str(left_over))
            # All at once, so that a sweep in between fails the copy and does not leave a part of it.
            for parent in {folder / CACHE, *((partial / file["path"]).parent for file in files.values())}:
                parent.mkdir(parents=True, exist_ok=True)
            for key, file in files.items():
                self._copy(key, file, partial / file["path"])
            partial.rename(folder / FILES)
        except CancelledError:
            pass
        except OSError as error:
            cause = f"its model could not be copied from the storage: {error.strerror or error}"
            fault = Diagnosis("ModelUnreachable", cause, "It is tried again. Check the disk's room and the storage.")
        except Exception as error:
            fault = explain(error, uid)
        with suppress(OSError):
            remove_tree(str(partial))
        self._ended.append((uid, fault))
        self._done()

    def _copy(self, key: str, file: ModelFile, target: Path) -> None:
        digest, subject = hashlib.sha256(), f"its model's file {excerpt(file['path'])!r}"
        try:
            source = self._installation.patient_storage.open(key)
        except MissingObjectError:
            raise SetupError("ModelUnreadable", f"{subject} is missing from the storage", _REGISTER_AGAIN) from None
        with source, target.open("wb") as copy:
            while block := source.read(_BLOCK_BYTES):
                if self._is_closed:
                    raise CancelledError
                digest.update(block)
                copy.write(block)
            copy.flush()
            os.fsync(copy.fileno())
        if digest.hexdigest() != file["sha256"]:
            cause = f"{subject} does not match its checksum: the stored copy is damaged"
            raise SetupError("ModelUnreadable", cause, _REGISTER_AGAIN)
        target.chmod(0o444)
