from datetime import datetime

from cubeyard.tables.results import ColumnType
from myapp.data.sources.addresses import Address, parse_address
from myapp.data.sources.connections.interface import TableKind
from myapp.data.sources.models import Source, SourceKind
from myapp.rest import View


class SourceView(View):
    id: int
    name: str
    kind: SourceKind
    description: str
    address: Address
    place: str
    """The address in one line."""
    has_password: bool
    updated_by: str
    created_at: datetime
    updated_at: datetime


class SourceCheck(View):
    ok: bool
    message: str
    field: str | None = None
    """The one to mend, such as `host` or `password`."""


class SourceTableSummary(View):
    reference: str
    """By which the other routes know it."""
    schema_name: str | None
    name: str
    name_in_sql: str
    kind: TableKind
    owner: str | None
    """What members wrote, or else what the database says. So is the description."""
    description: str | None
    estimated_rows: int | None
    size: int | None
    """Of a file."""


class SourceTables(View):
    items: list[SourceTableSummary]
    is_complete: bool
    """If not, a search finds the others."""


class SourceColumn(View):
    name: str
    type: str
    """In the source's own words."""
    is_nullable: bool
    is_key: bool
    description: str | None


class SourceTableView(SourceTableSummary):
    columns: list[SourceColumn] | None
    """Null for a file until a query has read it."""


class SourceResultColumn(View):
    name: str
    type: ColumnType


class SourceResult(View):
    columns: list[SourceResultColumn]
    rows: list[list[str | None]]
    """Each value is text, so that no digit is lost. Bytes are in hex, and times with a zone in UTC."""
    is_complete: bool
    """False if it has more rows, or a value was shortened."""
    notes: list[str]
    seconds: float


def source_view(source: Source) -> SourceView:
    address = parse_address(source.address)
    own = ("id", "name", "kind", "description", "updated_by", "created_at", "updated_at")
    return SourceView(
        **{name: getattr(source, name) for name in own},
        address=address,
        place=address.place,
        has_password=source.encrypted_password is not None,
    )
