"""Gives a version whose contents are stored its number and its rows."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, undefer

from myapp.audit.recording import record_change
from myapp.data.datasets.blobs import Holder
from myapp.data.datasets.entries import Entry
from myapp.data.datasets.finding import LATEST, check_kind, find_row, version_of
from myapp.data.datasets.models import Dataset, DatasetFile, DatasetKind, DatasetVersion
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.operations.work import Work
from myapp.database import utc_now
from myapp.errors import OutdatedError
from myapp.projects.access import require_project
from myapp.runs.models import Run, RunNode


class Draft(NamedTuple):
    dataset: str
    kind: DatasetKind
    origin: DatasetOrigin
    version: DatasetVersion
    entries: Mapping[str, Entry]
    follows: int | None
    """The number of its base, if that has to be the dataset's newest version still."""


def made_by(session: Session, work: Work) -> DatasetVersion | None:
    return session.scalar(select(DatasetVersion).filter_by(once_key=work.key).options(undefer("*")))


def record(work: Work, holder: Holder, draft: Draft) -> DatasetVersion:
    _ensure_row(work, draft.dataset, draft.kind)
    with work.installation.database.write() as session:
        return _add(session, work, holder, draft)


def _ensure_row(work: Work, name: str, kind: DatasetKind) -> None:
    """So that there is a row to lock. It counts as deleted until it has its first version."""
    try:
        with work.installation.database.write() as session:
            if find_row(session, work.project, name) is None:
                session.add(Dataset(project_id=work.project.id, name=name, kind=kind, deleted_at=utc_now()))
    except IntegrityError:  # another publication made it at the same moment
        pass


def _add(session: Session, work: Work, holder: Holder, draft: Draft) -> DatasetVersion:
    name, kind, origin, version, entries, follows = draft
    project = require_project(session, work.actor, work.project.name, "developer")  # the copy may outlast the role
    dataset, now = find_row(session, project, name, lock=True), utc_now()
    assert dataset is not None  # no row is ever deleted
    if earlier := made_by(session, work):
        return earlier
    if follows and version_of(session, dataset, LATEST).number != follows:
        raise OutdatedError(f"Other versions of {name} kept overtaking this one. Ask again when they have come.")
    holder.hand_over(session)
    if dataset.deleted_at:
        dataset.kind, dataset.description, dataset.created_at, dataset.deleted_at = kind, "", now, None
    check_kind(dataset, kind)
    dataset.last_number, dataset.updated_at = dataset.last_number + 1, now
    origin = _with_step(session, work, origin)
    version.origin = origin.model_dump(mode="json", exclude_none=True)
    version.run_id = session.scalar(select(Run.id).filter_by(uid=origin.run_id, project_id=project.id))
    version.dataset, version.number = dataset, dataset.last_number
    version.creator_id, version.once_key = work.actor.id, work.key
    session.add(version)
    session.flush()
    rows = [
        {
            "version_id": version.id,
            "position": position,
            "path": path,
            "blob_id": holder.ids[entry.content.sha256],
            "thumbnail_id": entry.thumbnail and holder.ids[entry.thumbnail.sha256],
            **{each: getattr(entry, each) for each in ("kind", "media_type", "width", "height")},
        }
        for position, (path, entry) in enumerate(entries.items())
    ]
    session.connection().execute(insert(DatasetFile), rows)
    record_change(session, work.actor, "dataset.publish", version.reference, project.id, checksum=version.checksum)
    session.expire(version)
    return session.get_one(DatasetVersion, version.id, options=[undefer("*")], populate_existing=True)


def _with_step(session: Session, work: Work, origin: DatasetOrigin) -> DatasetOrigin:
    if origin.run_id or not work.step or (run := session.get(Run, work.step[0])) is None:
        return origin
    node = session.scalar(select(RunNode).filter_by(run_id=run.id, number=work.step[1]))
    task = {"node_id": node.node_id, "task": node.display_name} if node else {}
    return origin.model_copy(update={"run_id": run.uid, "run_name": run.name, **task})
