"""This machine's copy of a model version, which all of its replicas mount. A copy is whole and checked, or absent."""

import hashlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import exists, select

from myapp.compute.local.runner.files import remove_tree
from myapp.engine.diagnosis import Diagnosis, SetupError, excerpt
from myapp.home import Installation, put_aside
from myapp.serving.models import GONE, LIVE, Replica, Revision
from myapp.serving.registry.models import ModelFile, ModelVersion
from myapp.serving.registry.storing import file_key
from myapp.storage.interface import MissingObjectError
from myapp.workloads.leading.beginning import explain

FILES, CACHE = "files", "cache"
"""The folders of a copy. The second is its servers' own, as for a TensorRT engine."""
KEPT_FOR_A_ROLLBACK = timedelta(days=1)
_PREFIX, _PARTIAL = "model-", "partial-"
_BLOCK_BYTES = 2**20
_REGISTER_AGAIN = "Register the model again, and deploy that version."


def folder_name(version_uid: str) -> str:
    """Among the home's volumes. Running replicas depend on it."""
    return _PREFIX + version_uid


class Copies:
    """For one thread. Each copy is made in another, which calls `done` at its end."""

    def __init__(self, installation: Installation, done: Callable[[], None]) -> None:
        self._installation, self._done = installation, done
        self._making: dict[str, Future[Diagnosis | None]] = {}
        self._is_closed = False

    def provide(self, version: ModelVersion) -> bool | Diagnosis:
        """Whether it is there yet, or why it cannot be. The call after a failure tries again."""
        if (making := self._making.get(version.uid)) and making.done():
            return self._making.pop(version.uid).result() or self.provide(version)
        if (self._folder(version.uid) / FILES).is_dir():
            return True
        if making is None:
            self._making[version.uid] = making = Future()
            files = {file_key(version, file["path"]): file for file in version.files}
            threading.Thread(target=self._make, args=(version.uid, files, making), name="model", daemon=True).start()
        return False

    def sweep(self, now: datetime) -> None:
        self._making = {uid: making for uid, making in self._making.items() if not making.done() or making.result()}
        has_replicas = exists().where(Replica.revision_id == Revision.id, Replica.phase.not_in(GONE))
        is_needed = Revision.phase.in_(LIVE) | (Revision.ended_at > now - KEPT_FOR_A_ROLLBACK) | has_replicas
        with self._installation.database.read() as session:
            needed = session.scalars(select(ModelVersion.uid).join_from(Revision, ModelVersion).where(is_needed))
            kept = {*needed, *(uid for uid, making in self._making.items() if not making.done())}
        for folder in self._installation.home.volumes.glob(f"{_PREFIX}*"):
            if folder.name.removeprefix(_PREFIX) not in kept and (aside := put_aside(folder)):
                remove_tree(str(aside))

    def close(self) -> None:
        self._is_closed = True

    def _folder(self, uid: str) -> Path:
        return self._installation.home.volumes / folder_name(uid)

    def _make(self, uid: str, files: dict[str, ModelFile], outcome: "Future[Diagnosis | None]") -> None:
        folder, fault = self._folder(uid), None
        partial = folder / f"{_PARTIAL}{os.urandom(6).hex()}"
        try:
            for left_over in folder.glob(f"{_PARTIAL}*"):
                remove_tree(str(left_over))
            (folder / CACHE).mkdir(parents=True, exist_ok=True)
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
        outcome.set_result(fault)
        self._done()

    def _copy(self, key: str, file: ModelFile, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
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
