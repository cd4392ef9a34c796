"""A version's files in the storage. A row owns each folder before its first byte and until after its last has gone."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import delete, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from myapp.database import utc_now
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.serving.registry.models import LooseFolder, ModelFile, ModelVersion
from myapp.storage.keys import model_prefix

_TIME_TO_FILL = timedelta(hours=12)
_log = logging.getLogger(__name__)


def file_key(version: ModelVersion, path: str) -> str:
    return f"{model_prefix(version.model.project_id, version.uid)}/{path}"


@contextmanager
def stored(installation: Installation, project_id: int, folder: Path, files: Sequence[ModelFile]) -> Iterator[str]:
    """Gives the uid of a new folder with these files. Unless the block commits `adopt`, the folder goes again."""
    uid, storage = secrets.token_hex(10), installation.storage
    with installation.database.write() as session:
        session.add(LooseFolder(uid=uid, project_id=project_id, kept_until=utc_now() + _TIME_TO_FILL))
    try:
        for file in files:
            storage.put_file(f"{model_prefix(project_id, uid)}/{file['path']}", folder / file["path"], final=True)
        yield uid
    finally:
        try:
            _abandon(installation, project_id, uid)
        except SQLAlchemyError as error:
            _log.warning("The model folder %s is left to a later sweep: %s", uid, error)


def adopt(session: Session, uid: str) -> None:
    """In the transaction that adds the folder's version."""
    filled = delete(LooseFolder).where(LooseFolder.uid == uid, LooseFolder.kept_until.is_not(None))
    if not session.connection().execute(filled).rowcount:
        raise ConflictError("Storing the model's files took so long that they were given up. Register it again.")


def release(session: Session, version: ModelVersion) -> None:
    """In the transaction that deletes it. The files go at the next `sweep`."""
    session.add(LooseFolder(uid=version.uid, project_id=version.model.project_id, kept_until=None))


def sweep(installation: Installation, now: datetime) -> None:
    """Removes the files of deleted versions, and of registrations that were killed."""
    overdue = LooseFolder.kept_until < now
    with installation.database.read() as session:
        if session.scalar(select(LooseFolder.uid).where(overdue | LooseFolder.kept_until.is_(None)).limit(1)) is None:
            return
    with installation.database.write() as session:
        session.execute(update(LooseFolder).where(overdue).values(kept_until=None))
        doomed = session.scalars(select(LooseFolder).filter_by(kept_until=None)).all()
    for each in doomed:
        _remove(installation, each.project_id, each.uid)


def _abandon(installation: Installation, project_id: int, uid: str) -> None:
    """The database is asked, since a commit that seemed to fail may have taken effect."""
    with installation.database.write() as session:
        session.execute(update(LooseFolder).filter_by(uid=uid).values(kept_until=None))
        is_adopted = session.scalar(select(ModelVersion.id).filter_by(uid=uid)) is not None
    if not is_adopted:
        _remove(installation, project_id, uid)


def _remove(installation: Installation, project_id: int, uid: str) -> None:
    try:
        installation.storage.delete(model_prefix(project_id, uid))
    except OSError as error:
        _log.warning("The model folder %s is left to a later sweep: %s", uid, error)
        return
    with installation.database.write() as session:
        session.execute(delete(LooseFolder).filter_by(uid=uid))
