"""PostgreSQL, in one read-only transaction that is never committed."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg
from psycopg.types.string import TextLoader

from myapp.data.sources.addresses import PostgresqlAddress
from myapp.data.sources.connections.interface import ANY_DECIMAL, Column, Connection, Rows, SourceError, Table, as_text
from myapp.data.sources.connections.platform import TELLTALE_TABLES, own_database, refuse_telltales
from myapp.data.sources.connections.reaching import refusal, unreachable, wrong_password
from myapp.data.sources.limits import CONNECT_SECONDS
from myapp.data.sources.statements import Statement
from myapp.errors import RefusedError
from myapp.home import Installation

_SSL_MODES = {"prefer": "prefer", "require": "require", "verify": "verify-full", "off": "disable"}
_SETTINGS = (
    "default_transaction_read_only=on standard_conforming_strings=on TimeZone=UTC DateStyle=ISO,YMD "
    "IntervalStyle=iso_8601 bytea_output=hex extra_float_digits=3 cursor_tuple_fraction=1"
)
_PLAIN_TYPES = {
    "bool": "BOOLEAN",
    "int2": "SMALLINT",
    "int4": "INTEGER",
    "int8": "BIGINT",
    "float4": "FLOAT",
    "float8": "DOUBLE",
    "text": "VARCHAR",
    "varchar": "VARCHAR",
}
"""psycopg reads these without loss, also in arrays."""
_SPELLED_TYPES = {
    "date": "DATE",
    "time": "TIME",
    "timestamp": "TIMESTAMP",
    "timestamptz": "TIMESTAMP WITH TIME ZONE",
    "uuid": "UUID",
    "json": "JSON",
    "jsonb": "JSON",
}
_BATCH_CHARACTERS = 4_000_000

# A query can take on any role of which its account is a member, through set_config.
_POWERFUL_ROLE = """
SELECT r.rolname FROM pg_catalog.pg_roles r
WHERE pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER') AND (
    r.rolsuper OR r.rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
    OR EXISTS (
        SELECT FROM pg_catalog.pg_proc p
        WHERE p.proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export')
        AND p.pronamespace = 'pg_catalog'::regnamespace AND pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE')))
LIMIT 1"""
_IDENTITY = "SELECT current_schema(), extract(epoch FROM pg_catalog.pg_postmaster_start_time()), session_user"
_ROLES_AMONG = "SELECT 1 FROM pg_catalog.pg_roles WHERE rolname = ANY($1) AND pg_catalog.pg_has_role(oid, 'MEMBER')"
_TELLTALES = "SELECT relnamespace::text, relname FROM pg_catalog.pg_class WHERE relname = ANY($1)"
_TABLES = """
SELECT n.nspname, c.relname, CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END,
    pg_get_userbyid(c.relowner), obj_description(c.oid, 'pg_class'),
    CASE WHEN c.reltuples > 0 THEN c.reltuples::bigint END
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
    AND strpos(lower(n.nspname || '.' || c.relname), lower($1::text)) > 0
ORDER BY c.relispartition, length(c.relname), 1, 2 LIMIT $2"""
_COLUMNS = """
SELECT a.attname, format_type(a.atttypid, a.atttypmod), NOT a.attnotnull,
    EXISTS (SELECT FROM pg_index i WHERE i.indrelid = a.attrelid AND i.indisprimary AND a.attnum = ANY(i.indkey)),
    col_description(a.attrelid, a.attnum)
FROM pg_attribute a WHERE a.attrelid = $1::text::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"""


@contextmanager
def open_postgresql(
    installation: Installation, address: PostgresqlAddress, password: str, seconds: int
) -> Iterator[Connection]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="source-")))
        try:
            link = psycopg.connect(**_options(address, password, folder), cursor_factory=psycopg.RawCursor)
        except psycopg.Error as error:
            raise _explain_refusal(address, str(error)) from None
        stack.enter_context(closing(link))
        link.read_only, link.server_cursor_factory = True, psycopg.RawServerCursor
        connection = Postgresql(link, seconds)
        connection.check_account(installation)
        yield connection


def _options(address: PostgresqlAddress, password: str, folder: Path) -> dict[str, Any]:
    """libpq fills whatever is left out from this process's variables and home folder, which are the platform's."""
    absent, authority = str(folder / "absent"), folder / "authority.pem"
    if address.tls == "verify" and address.ca_certificate:
        authority.write_text(address.ca_certificate)
    elif address.tls == "verify":
        import certifi

        authority = Path(certifi.where())
    return {
        "host": address.host,
        "hostaddr": "",
        "port": address.real_port,
        "dbname": address.database,
        "user": address.username,
        "password": password,
        **dict.fromkeys(("passfile", "sslcert", "sslkey", "sslcrl"), absent),
        "sslrootcert": str(authority),
        "sslmode": _SSL_MODES[address.tls],
        "gssencmode": "disable",
        **({"require_auth": "!gss,!sspi"} if psycopg.pq.version() >= 160000 else {}),
        "options": "",
        "target_session_attrs": "any",
        "application_name": "cubeyard",
        "client_encoding": "utf8",
        "connect_timeout": CONNECT_SECONDS,
        "keepalives_idle": 30,
        "keepalives_interval": 10,
        "keepalives_count": 3,
    }


def _explain_refusal(address: PostgresqlAddress, text: str) -> RefusedError:
    if re.search(r"authentication failed|no password supplied|role .* does not exist", text):
        return wrong_password(address, address.username)
    if re.search(r"database .* does not exist|permission denied for database", text):
        message = f"{address.endpoint} has no database {address.database!r} that {address.username!r} may use."
        return refusal(f"{message} Check its name.", "address", "database")
    if said := re.search(r"FATAL: +(.*)", text):
        return refusal(f"{address.endpoint} refused the connection: {said[1]}.", "address", "host")
    return unreachable(address, "PostgreSQL", text.rpartition(" failed: ")[2])


class Postgresql(Connection):
    def __init__(self, link: psycopg.Connection[Any], seconds: int) -> None:
        self._link, self._is_interrupted = link, False
        self.server = f"PostgreSQL {(link.info.parameter_status('server_version') or '').partition(' ')[0]}"
        settings = dict(each.split("=") for each in f"{_SETTINGS} statement_timeout={seconds}s".split())
        # Local to the transaction, so that none stays behind on a connection that a pooler hands on.
        self._all(
            "SELECT pg_catalog.set_config(key, value, true) FROM pg_catalog.json_each_text($1)", json.dumps(settings)
        )
        self.default_schema, self._identity, _ = self._all(_IDENTITY)[0]

    def check_account(self, installation: Installation) -> None:
        if self._all(_POWERFUL_ROLE):
            raise refusal(
                f"The account {self._link.info.user!r} is a superuser or can reach the server's files, which no source "
                "may. Make one that only reads: GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader.",
                "address",
                "username",
            )
        refuse_telltales(self._all(_TELLTALES, list(TELLTALE_TABLES)))
        if installation.database.engine.dialect.name == "postgresql":
            with installation.database.engine.connect() as own:
                _, own_identity, own_role = own.exec_driver_sql(_IDENTITY).one()
            # From any database, these see the platform's sessions or the hash of its password.
            if self._identity == own_identity and self._all(_ROLES_AMONG, [own_role, "pg_read_all_data"]):
                raise own_database()

    def tables(self, search: str, limit: int) -> list[Table]:
        return [Table(*row) for row in self._all(_TABLES, search, limit)]

    def columns(self, table: Table) -> list[Column]:
        return [Column(*row) for row in self._all(_COLUMNS, self.name_in_sql(table))]

    def rows(self, statement: Statement) -> Rows:
        text = statement.text(lambda number, _: f"${number}")
        with _explained():
            # The server's own grammar lets only one query that changes nothing be a cursor, or one be prepared.
            cursor: Any
            if statement.is_query:
                cursor = self._link.cursor(f"query_{id(statement)}").execute(text.encode(), statement.values)
            else:
                cursor = self._link.execute(text.encode(), statement.values, prepare=True)
        kept = [_keep(cursor, column) for column in cursor.description or ()]
        if not kept:
            raise SourceError("The statement gives no columns.")
        values = as_text(self._fetch(cursor), [speller for _, speller in kept])
        return Rows([column.name for column in cursor.description], values, lambda: [type_ for type_, _ in kept])

    def interrupt(self) -> None:
        self._is_interrupted = True
        with suppress(psycopg.Error):
            self._link.cancel_safe(timeout=CONNECT_SECONDS)

    def _fetch(self, cursor: psycopg.Cursor[Any]) -> Iterator[Any]:
        size = 8
        with _explained():
            while batch := cursor.fetchmany(size):
                if self._is_interrupted:
                    raise SourceError("The query was interrupted.")
                widest = max(len(str(row)) for row in batch[:: len(batch) // 8 + 1])
                size = max(1, min(size * 4, 5000, _BATCH_CHARACTERS // widest))
                yield from batch
            cursor.close()

    def _all(self, query: str, *values: object) -> list[Any]:
        with _explained():
            return self._link.execute(query.encode(), values).fetchall()


def _keep(cursor: psycopg.Cursor[Any], column: psycopg.Column) -> tuple[str, Callable[[Any], str] | None]:
    """DuckDB's type, and how a value becomes text. Python has no room for `infinity` or a year before 1."""
    known = psycopg.postgres.types.get(column.type_code)
    name, is_array = (known.name, known.oid != column.type_code) if known else ("", False)
    if plain := _PLAIN_TYPES.get(name):
        if is_array:
            return f"{plain}[]", lambda items: json.dumps(items, ensure_ascii=False)
        return plain, {"VARCHAR": None, "BOOLEAN": json.dumps}.get(plain, repr)
    cursor.adapters.register_loader(column.type_code, TextLoader)
    if is_array:
        return "VARCHAR", None
    if name == "bytea":
        return "BLOB", lambda text: text[2:]
    if name == "numeric":
        fits = column.precision and column.scale is not None and 0 <= column.scale <= column.precision <= 38
        return f"DECIMAL({column.precision},{column.scale})" if fits else ANY_DECIMAL, None
    return _SPELLED_TYPES.get(name, "VARCHAR"), None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        said = (error.diag.message_primary or str(error)).strip().rstrip(".")
        if isinstance(error, psycopg.errors.ReadOnlySqlTransaction) or said.startswith("DECLARE CURSOR"):
            raise SourceError("A source is only read, and this statement would change it.") from None
        raise SourceError(f"PostgreSQL says: {said}. {error.diag.message_hint or ''}".strip()) from None
