"""What the kinds of sources have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from myapp.data.sources.statements import Statement
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, NotFoundError

TableKind = Literal["table", "view", "file"]
TextRow = Sequence[str | None]
ANY_DECIMAL = "DECIMAL"
"""Of which the values decide the digits."""


@dataclass(frozen=True)
class Table:
    schema: str | None
    name: str
    kind: TableKind = "table"
    owner: str | None = None
    comment: str | None = None
    rows: int | None = None
    size: int | None = None
    tag: str | None = None

    @property
    def reference(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    is_nullable: bool = True
    is_key: bool = False
    comment: str | None = None


@dataclass(frozen=True)
class Rows:
    """Values travel as the text that DuckDB reads them from, so none is rounded on the way. Bytes are in hex."""

    names: list[str]
    values: Iterator[TextRow]
    types: Callable[[], list[str]]
    """DuckDB's. Ask after reading, since in SQLite the values decide."""


@dataclass(frozen=True)
class Copied:
    rows: int
    columns: dict[str, str]
    """DuckDB's types by name."""
    notes: list[str]
    """Sentences on what a person should know, such as a column that was kept as text."""


class SourceError(InvalidInputError):
    """What the source itself refused."""


class Connection(ABC):
    """Methods raise a RefusedError. After `rows`, whose result may be left unread, it is good only for closing."""

    server: str
    """Its product and version."""
    default_schema: str | None = None

    @abstractmethod
    def tables(self, search: str, limit: int) -> list[Table]:
        """Those whose reference holds the text, the shortest references being certain to be among them."""

    @abstractmethod
    def columns(self, table: Table) -> list[Column] | None:
        """None where only a query can tell."""

    @abstractmethod
    def rows(self, statement: Statement) -> Rows: ...

    @abstractmethod
    def interrupt(self) -> None:
        """From another thread. It ends the work on the server too."""

    def write_parquet(self, statement: Statement, target: Path, progress: Callable[[int], None]) -> Copied:
        from myapp.data.sources.spooling import write_rows

        return write_rows(self.rows(statement), target, progress)

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def name_in_sql(self, table: Table) -> str:
        return ".".join(self.quote(name) for name in (table.schema, table.name) if name)

    def require_table(self, reference: str) -> Table:
        """A name alone is looked for in the default schema, and then in all."""
        tables = self.tables(reference, 1000)
        for wanted in (reference, f"{self.default_schema}.{reference}"):
            if exact := [table for table in tables if table.reference == wanted]:
                return exact[0]
        alike = [
            table for table in tables if reference.casefold() in (table.name.casefold(), table.reference.casefold())
        ]
        if len(alike) == 1:
            return alike[0]
        near = ", ".join(table.reference for table in (alike or tables)[:5])
        advice = f"Choose among {near}." if near else "`cubeyard source tables` lists those that its account may read."
        raise NotFoundError(
            f"The source has {'more than one' if alike else 'no'} table {excerpt(reference)!r}. {advice}"
        )


def as_text(rows: Iterable[Sequence[Any]], spellers: Sequence[Callable[[Any], str] | None]) -> Iterator[TextRow]:
    """A column without a speller is text already."""
    spelled = [(index, speller) for index, speller in enumerate(spellers) if speller]
    for row in rows:
        cells = list(row)
        for index, speller in spelled:
            if cells[index] is not None:
                cells[index] = speller(cells[index])
        yield cells
