from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.data.operations.models import Operation
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project

DatasetKind = Literal["table", "media"]
FileKind = Literal["image", "audio", "video", "text", "other"]
PATH_BYTES = 700
"""MySQL can index no longer one."""


class Dataset(Base):
    __tablename__ = "dataset"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    kind: Mapped[DatasetKind] = mapped_column(String(16))
    description: Mapped[str] = mapped_column(LongText, default="")
    last_number: Mapped[int] = mapped_column(Integer, default=0)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)
    deleted_at: Mapped[datetime | None]
    """The row stays, so that a new dataset of this name goes on counting and `name@3` never means other data."""

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)


class Blob(Base):
    """One content, stored once for all versions of a project."""

    __tablename__ = "dataset_blob"
    __table_args__ = (UniqueConstraint("project_id", "sha256", "is_live"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    sha256: Mapped[str] = mapped_column(String(64))
    size: Mapped[int]
    is_stored: Mapped[bool] = mapped_column(default=False)
    is_live: Mapped[bool | None] = mapped_column(default=True)
    """None once its removal is decided. The same content then gets a new row, and with it another key."""


class BlobHold(Base):
    """Keeps a blob for a version that is still being made."""

    __tablename__ = "dataset_blob_hold"

    holder: Mapped[str] = mapped_column(String(20), primary_key=True)
    blob_id: Mapped[int] = mapped_column(ForeignKey("dataset_blob.id"), primary_key=True, index=True)
    kept_until: Mapped[datetime]


class DatasetVersion(Base):
    """Its files, rows and origin never change."""

    __tablename__ = "dataset_version"
    __table_args__ = (UniqueConstraint("dataset_id", "number"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    dataset_id: Mapped[int] = mapped_column(ForeignKey("dataset.id"))
    number: Mapped[int] = mapped_column(Integer)
    description: Mapped[str] = mapped_column(LongText, default="")
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    file_count: Mapped[int] = mapped_column(Integer)
    file_kinds: Mapped[dict[FileKind, int]] = mapped_column(JsonText, default=dict)
    size: Mapped[int]
    new_size: Mapped[int] = mapped_column(default=0)
    """The bytes of its files that the project did not have yet."""
    checksum: Mapped[str] = mapped_column(String(64))
    notes: Mapped[list[dict[str, Any]]] = mapped_column(JsonText, default=list, deferred=True)
    """What reading its files decided or found amiss: each a `ReadNote`."""

    table_blob_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_blob.id"), index=True)
    """All rows of a table, as one Parquet file."""
    csv_blob_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_blob.id"), index=True)
    """The same rows as CSV, once somebody has asked for that."""
    row_count: Mapped[int | None]
    columns: Mapped[list[dict[str, Any]] | None] = mapped_column(JsonText)
    """Each with its `name` and `type`, as the reader of tables gives them."""
    first_rows: Mapped[list[list[Any]] | None] = mapped_column(JsonText, deferred=True)
    statistics: Mapped[list[dict[str, Any]] | None] = mapped_column(JsonText, deferred=True)
    options: Mapped[dict[str, Any] | None] = mapped_column(JsonText, deferred=True)
    """The reader's options that were given."""
    read_as: Mapped[dict[str, Any] | None] = mapped_column(JsonText, deferred=True)
    skipped_rows: Mapped[int] = mapped_column(default=0)

    origin: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """A `DatasetOrigin`, which outlives what it names."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), index=True)
    once_key: Mapped[str | None] = mapped_column(String(64), unique=True)
    """Names the operation that made it, so that a repeated one finds it and makes no second one."""

    dataset: Mapped[Dataset] = relationship(lazy="joined", innerjoin=True)
    table_blob: Mapped[Blob | None] = relationship(lazy="joined", foreign_keys=table_blob_id)
    csv_blob: Mapped[Blob | None] = relationship(foreign_keys=csv_blob_id)
    creator: Mapped[User | None] = relationship()

    @property
    def reference(self) -> str:
        return f"{self.dataset.name}@{self.number}"


class DatasetFile(Base):
    __tablename__ = "dataset_file"
    __table_args__ = (Index(None, "version_id", "path"),)

    version_id: Mapped[int] = mapped_column(ForeignKey("dataset_version.id"), primary_key=True)
    position: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    """From 0, in the order of the paths, or for a table in that of its rows."""
    path: Mapped[str] = mapped_column(ExactString(PATH_BYTES))
    blob_id: Mapped[int] = mapped_column(ForeignKey("dataset_blob.id"), index=True)
    kind: Mapped[FileKind] = mapped_column(String(8))
    media_type: Mapped[str] = mapped_column(String(100))
    """With the charset, if it is a text."""
    width: Mapped[int | None] = mapped_column(Integer)
    """Of an image as it is displayed, which is after any turn that its EXIF data asks for."""
    height: Mapped[int | None] = mapped_column(Integer)
    thumbnail_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_blob.id"), index=True)

    blob: Mapped[Blob] = relationship(lazy="joined", innerjoin=True, foreign_keys=blob_id)
    thumbnail: Mapped[Blob | None] = relationship(lazy="joined", foreign_keys=thumbnail_id)

    @property
    def size(self) -> int:
        return self.blob.size

    @property
    def sha256(self) -> str:
        return self.blob.sha256

    @property
    def has_thumbnail(self) -> bool:
        return self.thumbnail_id is not None


class DatasetUpload(Base):
    """Files on their way in. They are sent as one run of bytes, one file after the other, cut into equal parts."""

    __tablename__ = "dataset_upload"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(20), unique=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"), index=True)
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    name: Mapped[str] = mapped_column(LongText)
    files: Mapped[list[tuple[str, int]]] = mapped_column(JsonText, deferred=True)
    file_count: Mapped[int] = mapped_column(Integer)
    size: Mapped[int]
    part_size: Mapped[int] = mapped_column(Integer)
    fingerprint: Mapped[str | None] = mapped_column(String(64))
    operation_id: Mapped[int | None] = mapped_column(ForeignKey("operation.id", ondelete="SET NULL"), index=True)
    """The latest that was to read it."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    kept_until: Mapped[datetime | None]
    """None once its removal is decided."""

    operation: Mapped[Operation | None] = relationship()

    @property
    def part_count(self) -> int:
        return -(-self.size // self.part_size)


class UploadPart(Base):
    __tablename__ = "dataset_upload_part"

    upload_id: Mapped[int] = mapped_column(ForeignKey("dataset_upload.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    sha256: Mapped[str] = mapped_column(String(64))
