"""Describing and deleting datasets and versions."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.data.datasets.blobs import SWEEP
from myapp.data.datasets.dependants import find_uses
from myapp.data.datasets.models import Dataset, DatasetFile, DatasetVersion
from myapp.database import notify_after_commit, utc_now
from myapp.errors import ConflictError

_NAMED_USES = 5


def describe_dataset(session: Session, actor: Actor, dataset: Dataset, description: str) -> None:
    dataset.description, dataset.updated_at = description, utc_now()
    record_change(session, actor, "dataset.describe", dataset.name, dataset.project_id)


def describe_version(session: Session, actor: Actor, version: DatasetVersion, description: str) -> None:
    version.description = description
    record_change(session, actor, "dataset.describe", version.reference, version.dataset.project_id)


def delete_dataset(session: Session, actor: Actor, dataset: Dataset) -> None:
    """The caller has locked it."""
    versions = session.scalars(select(DatasetVersion).filter_by(dataset_id=dataset.id)).all()
    _delete(session, actor, dataset, dataset.name, versions)
    dataset.description, dataset.deleted_at = "", utc_now()


def delete_version(session: Session, actor: Actor, version: DatasetVersion) -> None:
    """The caller has locked its dataset."""
    _delete(session, actor, version.dataset, version.reference, [version])


def _delete(session: Session, actor: Actor, dataset: Dataset, target: str, versions: Sequence[DatasetVersion]) -> None:
    numbers = {version.id: version.number for version in versions}
    if uses := find_uses(session, numbers):
        named = [f"the {use.kind} {use.name} uses version {numbers[use.version_id]}" for use in uses[:_NAMED_USES]]
        more = f"; and {len(uses) - _NAMED_USES} more" if len(uses) > _NAMED_USES else ""
        raise ConflictError(f"{target} cannot be deleted: {'; '.join(named)}{more}. Delete or change what uses it.")
    for version_id in numbers:
        session.connection().execute(delete(DatasetFile).filter_by(version_id=version_id))
        session.execute(delete(DatasetVersion).filter_by(id=version_id))
    dataset.updated_at = utc_now()
    record_change(session, actor, "dataset.delete", target, dataset.project_id, versions=len(versions))
    notify_after_commit(session, SWEEP)
