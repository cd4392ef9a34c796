"""A source's tables and columns, read live, with what members have written about them."""

import hashlib
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.data.sources.connections.interface import Column, Connection, Table
from myapp.data.sources.connections.opening import Login, connect, login_of
from myapp.data.sources.inputs import SourceTableNotes
from myapp.data.sources.limits import BROWSE_SECONDS, LISTED_TABLES
from myapp.data.sources.models import Source, SourceTable
from myapp.data.sources.views import SourceCheck, SourceColumn, SourceTables, SourceTableSummary, SourceTableView
from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError, RefusedError
from myapp.home import Installation


def check_login(installation: Installation, login: Login) -> SourceCheck:
    try:
        with connect(installation, login, BROWSE_SECONDS) as connection:
            count = len(connection.tables("", LISTED_TABLES + 1))
    except RefusedError as error:
        return SourceCheck(ok=False, message=str(error), field=next((str(p.path[-1]) for p in error.problems), None))
    amount = f"more than {LISTED_TABLES:,}" if count > LISTED_TABLES else f"{count or 'no'}"
    noun = ("table file" if login.address.kind == "s3" else "table") + "s" * (count != 1)
    return SourceCheck(ok=True, message=f"Connected to {connection.server}, with {amount} {noun} to read.")


def list_tables(installation: Installation, source: Source, search: str) -> SourceTables:
    with connect(installation, login_of(installation, source), BROWSE_SECONDS) as connection:
        found = connection.tables(search, LISTED_TABLES + 1)
    tables = sorted(found[:LISTED_TABLES], key=lambda each: (each.schema or "", each.name.casefold(), each.name))
    with installation.database.read() as session:
        wanted = select(SourceTable).filter_by(source_id=source.id).where(SourceTable.key.in_(map(_key, tables)))
        known = {each.key: each for each in session.scalars(wanted)}
    items = [_summary(connection, table, known.get(_key(table))) for table in tables]
    return SourceTables(items=items, is_complete=len(found) <= LISTED_TABLES)


def read_table(installation: Installation, source: Source, reference: str) -> SourceTableView:
    connection, table, columns = _look_up(installation, source, reference)
    with installation.database.read() as session:
        return _view(connection, table, columns, session.get(SourceTable, (source.id, _key(table))))


def describe_table(
    installation: Installation, actor: Actor, source: Source, notes: SourceTableNotes
) -> SourceTableView:
    connection, table, columns = _look_up(installation, source, notes.table)
    with installation.database.write() as session:
        known = _row_of(session, source, table)
        names = {column.name for column in _columns(table, columns, known) or ()}
        if unknown := sorted(notes.columns.keys() - names):
            raise NotFoundError(f"{table.reference} has no known column {excerpt(unknown[0])!r}.")
        known.owner = known.owner if notes.owner is None else notes.owner.strip()
        known.description = known.description if notes.description is None else notes.description.strip()
        merged = known.column_descriptions | notes.columns
        known.column_descriptions = {name: text.strip() for name, text in merged.items() if text.strip()}
        record_change(session, actor, "source.describe", source.name, source.project_id, table=table.reference)
        return _view(connection, table, columns, known)


def remember_columns(session: Session, source: Source, file: Table, columns: Mapping[str, str]) -> None:
    known = _row_of(session, source, file)
    known.file_tag, known.file_columns = file.tag, [list(each) for each in columns.items()]


def _look_up(installation: Installation, source: Source, name: str) -> tuple[Connection, Table, list[Column] | None]:
    with connect(installation, login_of(installation, source), BROWSE_SECONDS) as connection:
        table = connection.require_table(name)
        return connection, table, connection.columns(table)


def _key(table: Table) -> str:
    return hashlib.sha256(f"{table.schema or ''}\0{table.name}".encode()).hexdigest()


def _row_of(session: Session, source: Source, table: Table) -> SourceTable:
    """The source's lock keeps two writers from both making it."""
    if session.scalar(select(Source.id).filter_by(id=source.id).with_for_update()) is None:
        raise NotFoundError(f"The source {source.name!r} has just been deleted.")
    if (known := session.get(SourceTable, (source.id, _key(table)))) is None:
        session.add(known := SourceTable(source_id=source.id, key=_key(table)))
        session.flush()
    return known


def _summary(connection: Connection, table: Table, known: SourceTable | None) -> SourceTableSummary:
    return SourceTableSummary(
        reference=table.reference,
        schema_name=table.schema,
        name=table.name,
        name_in_sql=connection.name_in_sql(table),
        kind=table.kind,
        owner=(known.owner if known else None) or table.owner,
        description=(known.description if known else None) or table.comment,
        estimated_rows=table.rows,
        size=table.size,
    )


def _columns(table: Table, columns: list[Column] | None, known: SourceTable | None) -> list[Column] | None:
    if columns is None and known and known.file_columns and known.file_tag == table.tag:
        return [Column(name, type_) for name, type_ in known.file_columns]
    return columns


def _view(
    connection: Connection, table: Table, columns: list[Column] | None, known: SourceTable | None
) -> SourceTableView:
    written, columns = known.column_descriptions if known else {}, _columns(table, columns, known)
    listed = [
        SourceColumn(
            name=each.name,
            type=each.type,
            is_nullable=each.is_nullable,
            is_key=each.is_key,
            description=written.get(each.name) or each.comment,
        )
        for each in columns or ()
    ]
    return SourceTableView(**dict(_summary(connection, table, known)), columns=None if columns is None else listed)
