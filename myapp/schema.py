"""Keeps the database's tables at the revision that this release expects. Alembic is loaded only to change them."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from myapp.database import Database
from myapp.errors import ConflictError

if TYPE_CHECKING:
    from alembic.config import Config

_PACKAGE = Path(__file__).parent
# A wheel carries the migrations inside the package; a checkout has them beside it.
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "migrations"


def known_revisions() -> list[str]:
    """Oldest first. A revision's file is named `<four digits>_<subject>.py`, and the digits are its id."""
    return sorted(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    with database.engine.connect() as connection:
        stored = stored_revision(connection)
    known = known_revisions()
    if stored == known[-1]:
        return
    if stored is not None and stored not in known:
        raise ConflictError(
            f"The database was written by a newer release of Cubeyard (schema {stored}; this release knows up to "
            f"{known[-1]}). Upgrade Cubeyard, or set CUBEYARD_HOME to another folder."
        )
    from alembic.command import upgrade

    with database.writer.connect() as connection:
        sqlite = connection.dialect.name == "sqlite"
        try:
            if sqlite:
                # SQLite alters a table by copying and dropping it, and the drop would cascade to its children.
                connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
            with connection.begin():
                upgrade(alembic_config(connection), "head")
        finally:
            connection.invalidate()  # so that the pool never hands it out
