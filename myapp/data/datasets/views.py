"""Datasets, versions and uploads as the API shows them."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import quote, urlencode

from pydantic import JsonValue
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from cubeyard.tables.options import ReadOptions
from cubeyard.tables.results import ColumnStatistics, ReadNote, TableColumn
from myapp.data.datasets.dependants import find_uses
from myapp.data.datasets.models import Dataset, DatasetKind, DatasetUpload, DatasetVersion, FileKind
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.uploading import parts_of
from myapp.data.operations.views import OperationSummary, operation_summary
from myapp.rest import View


class DatasetUseView(View):
    kind: str
    """`labelling project` or `feature view`."""
    name: str


class DatasetVersionSummary(View):
    dataset: str
    number: int
    reference: str
    """NAME@NUMBER"""
    kind: DatasetKind
    description: str
    file_count: int
    file_kinds: dict[FileKind, int]
    """How many files it has of each kind."""
    size: int
    new_size: int
    """The bytes of its files that the project did not have yet."""
    checksum: str
    """The SHA-256 of what `sha256sum` prints for its files, in the order of their paths."""
    row_count: int | None
    columns: list[TableColumn] | None
    origin: DatasetOrigin
    creator: str | None
    created_at: datetime
    used_by: list[DatasetUseView]


class DatasetVersionView(DatasetVersionSummary):
    rows: list[list[JsonValue]] | None
    """A table's first ones. Dates and times are ISO 8601."""
    statistics: list[ColumnStatistics] | None
    read_as: ReadOptions | None
    """The options that were given or found."""
    skipped_rows: int
    notes: list[ReadNote]
    """What reading its files decided or found amiss."""
    has_csv: bool
    """Whether its CSV has been prepared for download."""


class DatasetView(View):
    name: str
    kind: DatasetKind
    description: str
    version_count: int
    latest: DatasetVersionSummary | None
    created_at: datetime
    updated_at: datetime


class DatasetFileView(View):
    path: str
    size: int
    sha256: str
    kind: FileKind
    media_type: str
    width: int | None
    """Of an image as it is displayed, which is after any turn that its EXIF data asks for."""
    height: int | None
    has_thumbnail: bool


class DatasetText(View):
    text: str
    is_whole: bool


class UploadView(View):
    id: str
    name: str
    file_count: int
    size: int
    part_size: int
    part_count: int
    parts: list[int]
    """The numbers of those that have come, counted from 0."""
    operation: OperationSummary | None
    """The latest that was to read it."""
    created_at: datetime
    expires_at: datetime | None


def file_address(version: DatasetVersion, path: str, *, thumbnail: bool = False) -> str:
    """For an `img` or `audio` element."""
    project, dataset = (quote(name, safe="") for name in (version.dataset.project.name, version.dataset.name))
    route = f"/api/v1/projects/{project}/datasets/{dataset}/versions/{version.number}"
    return f"{route}/{'thumbnail' if thumbnail else 'file'}?{urlencode({'path': path})}"


def summaries(session: Session, versions: Sequence[DatasetVersion]) -> list[DatasetVersionSummary]:
    uses = find_uses(session, [version.id for version in versions])
    own = ("number", "reference", "description", "file_count", "file_kinds", "size", "new_size", "checksum")
    return [
        DatasetVersionSummary(
            **{name: getattr(each, name) for name in (*own, "row_count", "columns", "origin", "created_at")},
            dataset=each.dataset.name,
            kind=each.dataset.kind,
            creator=each.creator.username if each.creator else None,
            used_by=[DatasetUseView.model_validate(use) for use in uses if use.version_id == each.id],
        )
        for each in versions
    ]


def version_view(session: Session, version: DatasetVersion) -> DatasetVersionView:
    return DatasetVersionView(
        **dict(summaries(session, [version])[0]),
        **{name: getattr(version, name) for name in ("statistics", "read_as", "skipped_rows", "notes")},
        rows=version.first_rows,
        has_csv=version.csv_blob_id is not None,
    )


def dataset_views(session: Session, datasets: Sequence[Dataset]) -> list[DatasetView]:
    of_these = DatasetVersion.dataset_id.in_([dataset.id for dataset in datasets])
    tallies = select(
        DatasetVersion.dataset_id, func.count().label("versions"), func.max(DatasetVersion.id).label("last")
    )
    rows = session.execute(tallies.where(of_these).group_by(DatasetVersion.dataset_id)).all()
    counts = {row.dataset_id: row.versions for row in rows}
    newest = session.scalars(select(DatasetVersion).where(DatasetVersion.id.in_([row.last for row in rows]))).all()
    latest = {summary.dataset: summary for summary in summaries(session, newest)}
    return [
        DatasetView(
            **{name: getattr(each, name) for name in ("name", "kind", "description", "created_at", "updated_at")},
            version_count=counts.get(each.id, 0),
            latest=latest.get(each.name),
        )
        for each in datasets
    ]


def upload_view(session: Session, upload: DatasetUpload) -> UploadView:
    own = ("name", "file_count", "size", "part_size", "part_count", "created_at")
    return UploadView(
        **{name: getattr(upload, name) for name in own},
        id=upload.uid,
        parts=parts_of(session, upload),
        operation=operation_summary(session, upload.operation) if upload.operation else None,
        expires_at=upload.kept_until,
    )
