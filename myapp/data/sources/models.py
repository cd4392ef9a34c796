from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH

SourceKind = Literal["postgresql", "mysql", "sqlite", "s3"]


class Source(Base):
    __tablename__ = "data_source"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    kind: Mapped[SourceKind] = mapped_column(String(16))
    description: Mapped[str] = mapped_column(LongText, default="")
    address: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """One of `addresses.Address`."""
    encrypted_password: Mapped[str | None] = mapped_column(LongText)
    updated_by: Mapped[str] = mapped_column(LongText)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)


class SourceTable(Base):
    """What is known here about a table of a source, beyond what its server says."""

    __tablename__ = "data_source_table"

    source_id: Mapped[int] = mapped_column(ForeignKey("data_source.id", ondelete="CASCADE"), primary_key=True)
    key: Mapped[str] = mapped_column(String(64), primary_key=True)
    """A digest of the table's name, which may be longer than an index takes."""
    owner: Mapped[str] = mapped_column(LongText, default="")
    description: Mapped[str] = mapped_column(LongText, default="")
    column_descriptions: Mapped[dict[str, str]] = mapped_column(JsonText, default=dict)
    file_tag: Mapped[str | None] = mapped_column(LongText)
    file_columns: Mapped[list[list[str]] | None] = mapped_column(JsonText)
    """Name and type, as the last query found them in the bucket's file with that entity tag."""
