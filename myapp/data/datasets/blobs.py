"""Contents in the storage, each kept once for a project.

A row owns each object before its first byte and until after its last has gone. A blob lives while a version or a hold
refers to it. Taking a hold and deciding a removal exclude each other, and a key names its row, so a slow sweep cannot
remove what a later version stored.
"""

import hashlib
import logging
import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple, TypeVar

from sqlalchemy import delete, exists, insert, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from myapp.data.datasets.models import Blob, BlobHold, DatasetFile, DatasetVersion
from myapp.data.operations.work import Work
from myapp.database import notify_after_commit, utc_now
from myapp.errors import ConflictError, DeposedError
from myapp.home import Installation
from myapp.projects.models import Project
from myapp.storage.keys import dataset_blob_key

SWEEP = "datasets.sweep"
_TIME_TO_FILL = timedelta(hours=24)
_AT_ONCE = 6  # a bucket takes several round trips for each small file
_BATCH = 500  # keeps each transaction short, and within every database's limit of parameters
_UNUSED = (
    Blob.is_live.is_not(None),
    ~exists().where(BlobHold.blob_id == Blob.id),
    ~exists().where(DatasetFile.blob_id == Blob.id),
    ~exists().where(DatasetFile.thumbnail_id == Blob.id),
    ~exists().where(DatasetVersion.table_blob_id == Blob.id),
    ~exists().where(DatasetVersion.csv_blob_id == Blob.id),
)
_log = logging.getLogger(__name__)

Item = TypeVar("Item")


class Content(NamedTuple):
    sha256: str
    size: int
    place: Path | None = None
    """None if a version has it already."""


def content_of(place: Path) -> Content:
    with place.open("rb") as stream:
        return Content(hashlib.file_digest(stream, "sha256").hexdigest(), stream.tell(), place)


def key_of(blob: Blob) -> str:
    return dataset_blob_key(blob.project_id, blob.sha256, blob.id)


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


class Holder:
    """The blobs of one version in the making."""

    def __init__(self, work: Work) -> None:
        self._installation, self._project_id, self._scratch = work.installation, work.project.id, work.scratch
        self._storage = work.installation.patient_storage
        self.name = secrets.token_hex(10)
        self.ids: dict[str, int] = {}
        """By SHA-256."""
        self.new: set[str] = set()
        """Those that had to be stored."""

    def store(self, contents: Collection[Content], stored: Callable[[int], None] = lambda _: None) -> None:
        """`stored` is told the size of each content that is done."""
        distinct = {each.sha256: each for each in sorted(contents, key=lambda each: each.place is not None)}
        for batch in batches([each for each in distinct.values() if each.sha256 not in self.ids]):
            blobs = self._hold(batch)
            with ThreadPoolExecutor(_AT_ONCE) as pool:
                for size in pool.map(self._put, batch, [blobs[each.sha256] for each in batch]):
                    stored(size)
            if fresh := [blob.id for blob in blobs.values() if not blob.is_stored]:
                with self._installation.database.write() as session:
                    session.execute(update(Blob).where(Blob.id.in_(fresh)).values(is_stored=True))

    def hand_over(self, session: Session) -> None:
        """In the transaction that adds the version."""
        if session.connection().execute(delete(BlobHold).filter_by(holder=self.name)).rowcount != len(self.ids):
            raise ConflictError("Storing the dataset's files took so long that they were given up. Publish it again.")

    def _put(self, content: Content, blob: Blob) -> int:
        if not blob.is_stored:
            if content.place is None:
                raise ConflictError("A version whose files were to be shared has been deleted meanwhile.")
            self._storage.put_file(key_of(blob), content.place, final=self._is_ours(content.place))
            self.new.add(content.sha256)
        return content.size

    def _is_ours(self, place: Path) -> bool:
        """Anybody else's file may change later, and so must be copied."""
        return place.is_relative_to(self._scratch) and place.stat().st_nlink == 1

    def _hold(self, contents: Sequence[Content]) -> dict[str, Blob]:
        wanted = select(Blob).filter_by(project_id=self._project_id, is_live=True)
        wanted = wanted.where(Blob.sha256.in_([each.sha256 for each in contents]))
        with self._installation.database.write() as session:
            _lock(session, self._project_id)
            known = {blob.sha256 for blob in session.scalars(wanted)}
            if missing := [each for each in contents if each.sha256 not in known]:
                rows = [{"project_id": self._project_id, "sha256": each.sha256, "size": each.size} for each in missing]
                session.execute(insert(Blob), rows)
            blobs = {blob.sha256: blob for blob in session.scalars(wanted)}
            hold = {"holder": self.name, "kept_until": utc_now() + _TIME_TO_FILL}
            session.execute(insert(BlobHold), [{**hold, "blob_id": blob.id} for blob in blobs.values()])
        self.ids.update({sha256: blob.id for sha256, blob in blobs.items()})
        return blobs


@contextmanager
def holding(work: Work) -> Iterator[Holder]:
    """Unless the block commits `hand_over`, what only it stored goes again."""
    holder = Holder(work)
    try:
        yield holder
    finally:
        try:
            with work.installation.database.write() as session:
                if session.connection().execute(delete(BlobHold).filter_by(holder=holder.name)).rowcount:
                    notify_after_commit(session, SWEEP)
        except (SQLAlchemyError, DeposedError) as error:
            _log.warning("The blobs of %s are held until they expire: %s", holder.name, error)


def sweep_blobs(installation: Installation, now: datetime) -> None:
    """Removes the contents of deleted versions, and of publications that failed or were killed."""
    _decide_removals(installation, now)
    with installation.database.read() as session:
        doomed = session.scalars(select(Blob).where(Blob.is_live.is_(None))).all()
    for batch in batches(doomed):
        storage = installation.storage
        for blob in batch:
            storage.delete(key_of(blob))
        with installation.database.write() as session:
            session.execute(delete(Blob).where(Blob.id.in_([blob.id for blob in batch])))


def _decide_removals(installation: Installation, now: datetime) -> None:
    with installation.database.read() as session:
        overdue = session.scalars(select(BlobHold.holder).where(BlobHold.kept_until < now).distinct()).all()
    for holder in overdue:
        with installation.database.write() as session:
            session.execute(delete(BlobHold).filter_by(holder=holder))
    with installation.database.read() as session:
        unused = session.execute(select(Blob.project_id, Blob.id).where(*_UNUSED)).all()
    for project_id in {row.project_id for row in unused}:
        for batch in batches([row.id for row in unused if row.project_id == project_id]):
            with installation.database.write() as session:
                _lock(session, project_id)
                # A plain query sees one moment on every database, and so either a hold or the version that took over.
                still = session.scalars(select(Blob.id).where(Blob.id.in_(batch), *_UNUSED)).all()
                session.execute(update(Blob).where(Blob.id.in_(still)).values(is_live=None))


def _lock(session: Session, project_id: int) -> None:
    session.execute(select(Project.id).filter_by(id=project_id).with_for_update(key_share=True))
