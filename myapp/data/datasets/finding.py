"""Finds datasets, versions by reference (NAME, NAME@NUMBER or NAME@latest), and their files."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.data.datasets.models import Dataset, DatasetFile, DatasetKind, DatasetVersion
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, InvalidInputError, NotFoundError
from myapp.names import check_name
from myapp.projects.models import Project

LATEST = "latest"
PRESENT = Dataset.deleted_at.is_(None)


def check_dataset_name(name: str) -> None:
    check_name("dataset", name)
    if "@" in name:
        raise InvalidInputError("The name of a dataset cannot hold an @, which comes before its version.")


def check_kind(dataset: Dataset | None, kind: DatasetKind | None) -> None:
    if dataset and kind and dataset.kind != kind:
        held = "a table" if dataset.kind == "table" else "media"
        raise ConflictError(f"The dataset {dataset.name} holds {held}, and its kind cannot change. Give another name.")


def find_row(session: Session, project: Project, name: str, *, lock: bool = False) -> Dataset | None:
    """Also that of a deleted dataset. Whoever adds or removes a version first locks its dataset."""
    if lock:
        session.execute(select(Dataset.id).filter_by(project_id=project.id, name=name).with_for_update())
    named = select(Dataset).filter_by(project_id=project.id, name=name)
    return session.scalar(named.execution_options(populate_existing=lock))


def find_dataset(session: Session, project: Project, name: str, *, lock: bool = False) -> Dataset | None:
    dataset = find_row(session, project, name, lock=lock)
    return dataset if dataset and dataset.deleted_at is None else None


def require_dataset(session: Session, project: Project, name: str, *, lock: bool = False) -> Dataset:
    if (dataset := find_dataset(session, project, name, lock=lock)) is None:
        raise NotFoundError(
            f"There is no dataset {excerpt(name)!r} in the project {project.name}. `cubeyard dataset list` shows them."
        )
    return dataset


def require_version(session: Session, project: Project, reference: str, *, hold: bool = False) -> DatasetVersion:
    """With `hold`, it cannot be deleted before this transaction ends."""
    name, is_chosen, which = reference.partition("@")
    return version_of(session, require_dataset(session, project, name, lock=hold), which if is_chosen else LATEST)


def version_of(session: Session, dataset: Dataset, which: str) -> DatasetVersion:
    if which != LATEST and not which.isdecimal():
        raise InvalidInputError(f"{excerpt(which)!r} is no version of {dataset.name}. Give a number, or `{LATEST}`.")
    versions = select(DatasetVersion).filter_by(dataset_id=dataset.id).order_by(DatasetVersion.number.desc()).limit(1)
    chosen = versions if which == LATEST else versions.filter_by(number=int(which) if len(which) < 10 else 0)
    if version := session.scalar(chosen):
        return version
    if (newest := session.scalar(versions)) is None:
        raise NotFoundError(f"The dataset {dataset.name} has no versions. Upload one.")
    raise NotFoundError(f"The dataset {dataset.name} has no version {excerpt(which)}. Its newest is {newest.number}.")


def files_of(version: DatasetVersion) -> Select[DatasetFile]:
    return select(DatasetFile).filter_by(version_id=version.id).order_by(DatasetFile.position)


def require_file(session: Session, version: DatasetVersion, path: str) -> DatasetFile:
    for file in session.scalars(files_of(version).order_by(None).filter_by(path=path)):
        if file.path == path:  # MySQL overlooks spaces at the end
            return file
    raise NotFoundError(f"{version.reference} has no file {excerpt(path)!r}.")
