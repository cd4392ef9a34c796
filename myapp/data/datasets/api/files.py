"""Routes that list and download what a version holds."""

import posixpath
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from myapp.audit.recording import record_change
from myapp.data.datasets.api.versions import VERSION, find_version
from myapp.data.datasets.blobs import key_of
from myapp.data.datasets.fetching import read_text, require_table
from myapp.data.datasets.finding import LATEST, files_of, require_file
from myapp.data.datasets.models import Blob, DatasetFile, FileKind
from myapp.data.datasets.operations import prepare_csv
from myapp.data.datasets.views import DatasetFileView, DatasetText
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.starting import start_operation, visible_operations
from myapp.data.operations.views import OperationView, operation_view
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, InvalidInputError, NotFoundError
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate
from myapp.rest.downloads import RANGE_HEADERS, SavedFile, ranged_file
from myapp.storage import MissingObjectError
from myapp.workspaces.zipping import Member, zipped

router = Router("Datasets")
_FILES_AT_ONCE = 1000


class DatasetFilesQuery(PageQuery):
    kind: FileKind | None = None
    search: str = Field(default="", max_length=200)
    """A part of the path."""


class DatasetFileQuery(Input):
    path: str


class DatasetTextQuery(DatasetFileQuery):
    bytes: int = Field(default=64 * 1024, ge=1, le=1024 * 1024)
    """How much of the file is read."""


class DatasetTableQuery(Input):
    format: Literal["parquet", "csv"] = "parquet"


@router.get(f"{VERSION}/files")
def list_dataset_files(
    call: Call, project: str, dataset: str, version: str, query: DatasetFilesQuery
) -> Page[DatasetFileView]:
    """A version's files, in the order of their paths. A table's are those that it was read from, as read."""
    found = files_of(find_version(call, project, dataset, version)).order_by(None)
    if query.kind:
        found = found.filter_by(kind=query.kind)
    if query.search:
        found = found.where(DatasetFile.path.icontains(query.search, autoescape=True))
    return paginate(call.session, found, query, DatasetFile.position, DatasetFileView.model_validate)


@router.get(f"{VERSION}/file", headers=RANGE_HEADERS)
def download_dataset_file(call: Call, project: str, dataset: str, version: str, query: DatasetFileQuery) -> SavedFile:
    """One file, or one range of it. A page can show it as an image or play it, but never open it as a document."""
    file = require_file(call.session, find_version(call, project, dataset, version), query.path)
    return _download(call, version, file.blob, posixpath.basename(file.path), file.media_type)


@router.get(f"{VERSION}/thumbnail")
def read_dataset_thumbnail(call: Call, project: str, dataset: str, version: str, query: DatasetFileQuery) -> SavedFile:
    """A small WebP picture of an image."""
    file = require_file(call.session, find_version(call, project, dataset, version), query.path)
    if file.thumbnail is None:
        raise NotFoundError(f"{excerpt(file.path)!r} has no thumbnail.")
    return _download(call, version, file.thumbnail, "thumbnail.webp", "image/webp")


@router.get(f"{VERSION}/text")
def read_dataset_text(call: Call, project: str, dataset: str, version: str, query: DatasetTextQuery) -> DatasetText:
    """The start of a text file, from whatever encoding it was saved in."""
    file = require_file(call.session, find_version(call, project, dataset, version), query.path)
    if not file.media_type.startswith("text/"):
        raise InvalidInputError(f"{excerpt(file.path)!r} is no text of a media dataset. Download it instead.")
    return DatasetText(text=read_text(call.installation, file, query.bytes), is_whole=file.size <= query.bytes)


@router.get(f"{VERSION}/table", headers=RANGE_HEADERS)
def download_dataset_table(call: Call, project: str, dataset: str, version: str, query: DatasetTableQuery) -> SavedFile:
    """All rows of a table, as they were read. CSV has to be prepared once, by a POST to `csv` beside this."""
    found = find_version(call, project, dataset, version)
    table, name = require_table(found), f"{dataset}-{found.number}.{query.format}"
    if query.format == "parquet":
        return _download(call, version, table, name, "application/vnd.apache.parquet")
    if found.csv_blob is None:
        raise ConflictError(f"The CSV of {found.reference} is not prepared yet. POST to the version's `csv` first.")
    return _download(call, version, found.csv_blob, name, "text/csv; charset=utf-8")


@router.post(f"{VERSION}/csv", status=202)
def prepare_dataset_csv(call: Call, project: str, dataset: str, version: str) -> OperationView:
    """Prepare a table's CSV for download. The result has `dataset` (NAME@NUMBER) and `size`."""
    found = find_version(call, project, dataset, version)
    require_table(found)
    own, arguments, target = found.dataset.project, {"dataset": found.reference}, f"datasets/{found.reference}"
    under_way = visible_operations(call.session, call.actor, own).filter_by(kind=prepare_csv.name, target=target)
    operation = call.session.scalar(under_way.where(Operation.phase.in_(UNFINISHED)).limit(1)) or start_operation(
        call.session, call.actor, own, prepare_csv, arguments, title=f"Write {found.reference} as CSV", target=target
    )
    record_change(call.session, call.actor, "dataset.export", found.reference, own.id, format="csv")
    return operation_view(call.session, operation)


@router.get(f"{VERSION}/archive")
def download_dataset_version(call: Call, project: str, dataset: str, version: str) -> SavedFile:
    """All files of a version, as a zip file."""
    found, installation = find_version(call, project, dataset, version), call.installation
    name, files, count, moment = f"{dataset}-{found.number}", files_of(found), found.file_count, found.created_at

    def members() -> Iterator[Member]:
        for first in range(0, count, _FILES_AT_ONCE):
            with installation.database.read() as session:
                batch = session.scalars(files.where(DatasetFile.position >= first).limit(_FILES_AT_ONCE)).all()
            if not batch:  # to break off is the only way left to say so
                raise ConflictError(f"{name} was deleted during its download.")
            for file in batch:
                yield Member(f"{name}/{file.path}", installation.storage.open(key_of(file.blob)), file.size, moment)

    return SavedFile(f"{name}.zip", zipped(members()))


def _download(call: Call, version: str, blob: Blob, name: str, media_type: str) -> SavedFile:
    storage, key = call.installation.storage, key_of(blob)
    try:
        response = ranged_file(call.headers, name, blob.size, blob.sha256, lambda offset: storage.open(key, offset))
    except MissingObjectError:
        raise NotFoundError(f"The storage has lost {name!r}. Restore it from a backup.") from None
    response.headers["Content-Type"] = media_type
    if version != LATEST:  # a number never means anything else
        response.headers["Cache-Control"] = "private, max-age=3600, immutable"
    return response
