"""Routes that add, read, describe and delete versions."""

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from myapp.audit.recording import record_change
from myapp.data.datasets import changing
from myapp.data.datasets.api.datasets import DATASET, find, find_to_change
from myapp.data.datasets.finding import (
    LATEST,
    check_dataset_name,
    check_kind,
    find_dataset,
    require_version,
    version_of,
)
from myapp.data.datasets.inputs import DatasetChange, DatasetVersionInput
from myapp.data.datasets.models import DatasetVersion
from myapp.data.datasets.operations import import_version
from myapp.data.datasets.uploading import require_whole
from myapp.data.datasets.views import DatasetVersionSummary, DatasetVersionView, summaries, version_view
from myapp.data.operations.models import UNFINISHED
from myapp.data.operations.starting import start_operation
from myapp.data.operations.views import OperationView, operation_view
from myapp.errors import ConflictError, blaming
from myapp.projects.access import require_project
from myapp.rest import Call, Page, PageQuery, Router, paginate

router = Router("Datasets")
VERSION = f"{DATASET}/versions/{{version}}"


@router.post(f"{DATASET}/versions", status=202)
def add_dataset_version(call: Call, project: str, dataset: str, body: DatasetVersionInput) -> OperationView:
    """Import an upload, or change a base version, as a new version. A missing dataset is made. For developers.

    The result has `dataset` (NAME@NUMBER), `name`, `number`, `files`, `size` and `rows`. After a failure the upload is
    still there: ask again, with a choice's `options` laid over yours.
    """
    session, own = call.session, require_project(call.session, call.actor, project, "developer")
    with blaming("dataset"):
        check_dataset_name(dataset)
        check_kind(find_dataset(session, own, dataset), body.kind)
    if body.base:
        named = body.base if "@" in body.base else f"{dataset}@{body.base}"
        with blaming("base"):
            base = require_version(session, own, named)
        body.base = named if named == f"{dataset}@{LATEST}" else base.reference
    upload = require_whole(session, call.actor, own, body.upload) if body.upload else None
    arguments = {"dataset": dataset, "name": upload and upload.name, "version": body.model_dump(mode="json")}
    if upload and (earlier := upload.operation) and earlier.phase in UNFINISHED:
        if earlier.arguments != arguments:
            raise ConflictError(f"The upload is being read by the operation {earlier.uid}. Wait for it, or cancel it.")
        return operation_view(session, earlier)
    title = f"Import {upload.name} into {dataset}" if upload else f"Make a version of {dataset} from {body.base}"
    operation = start_operation(
        session, call.actor, own, import_version, arguments, title=title, target=f"datasets/{dataset}"
    )
    if upload:
        upload.operation = operation
    record_change(session, call.actor, "dataset.import", dataset, own.id, operation=operation.uid)
    return operation_view(session, operation)


@router.get(f"{DATASET}/versions")
def list_dataset_versions(call: Call, project: str, dataset: str, query: PageQuery) -> Page[DatasetVersionSummary]:
    """A dataset's versions, newest first."""
    found = select(DatasetVersion).filter_by(dataset_id=find(call, project, dataset).id)
    found = found.options(selectinload(DatasetVersion.creator))
    page = paginate(call.session, found, query, DatasetVersion.number, lambda each: each, newest_first=True)
    return Page(items=summaries(call.session, page.items), next_cursor=page.next_cursor)


@router.get(VERSION)
def read_dataset_version(call: Call, project: str, dataset: str, version: str) -> DatasetVersionView:
    """A version, by its number or `latest`. A table comes with its first rows and its columns' statistics."""
    return version_view(call.session, find_version(call, project, dataset, version))


@router.patch(VERSION)
def describe_dataset_version(
    call: Call, project: str, dataset: str, version: str, body: DatasetChange
) -> DatasetVersionView:
    """Change a version's description, the only part of it that can change. For developers."""
    found = version_of(call.session, find_to_change(call, project, dataset), version)
    changing.describe_version(call.session, call.actor, found, body.description)
    return version_view(call.session, found)


@router.delete(VERSION)
def delete_dataset_version(call: Call, project: str, dataset: str, version: str) -> None:
    """Delete a version, and the files that no other has, unless something depends on it. For developers."""
    found = version_of(call.session, find_to_change(call, project, dataset), version)
    changing.delete_version(call.session, call.actor, found)


def find_version(call: Call, project: str, dataset: str, version: str) -> DatasetVersion:
    return version_of(call.session, find(call, project, dataset), version)
