"""Writes Alembic revisions from the models: `python -m myapp.revisions "Add schedules"`."""

import argparse
import tempfile
from pathlib import Path

from alembic import command
from flask_appbuilder.security.sqla.models import User
from sqlalchemy import MetaData

from myapp.database import NEVER_REUSE_IDS, Base, Database
from myapp.schema import MIGRATIONS, alembic_config, known_revisions
from myapp.subjects import subject_modules
from myapp.wake import PipeWake


def whole_schema() -> MetaData:
    """Flask-AppBuilder's tables and ours."""
    subject_modules("models")
    schema = MetaData(naming_convention=Base.metadata.naming_convention)
    for table in (*User.metadata.tables.values(), *Base.metadata.tables.values()):
        if table.name not in schema.tables:
            table.to_metadata(schema)
    schema.tables["ab_user"].dialect_kwargs.update(NEVER_REUSE_IDS)
    return schema


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("message")
    parser.add_argument("--replace", action="store_true", help="rewrite the newest revision, if it was never released")
    arguments = parser.parse_args()
    schema = whole_schema()
    if arguments.replace:
        next((MIGRATIONS / "versions").glob(f"{known_revisions()[-1]}_*.py")).unlink()
    with tempfile.TemporaryDirectory() as folder:
        database = Database(f"sqlite:///{folder}/scratch.db", PipeWake(Path(folder)))
        with database.writer.begin() as connection:
            config = alembic_config(connection)
            config.attributes["schema"] = schema
            config.set_section_option("post_write_hooks", "hooks", "format")
            for option, value in {
                "type": "module",
                "module": "ruff",
                "options": "format -q REVISION_SCRIPT_FILENAME",
            }.items():
                config.set_section_option("post_write_hooks", f"format.{option}", value)
            command.upgrade(config, "head")
            command.revision(config, arguments.message, autogenerate=True, rev_id=f"{len(known_revisions()) + 1:04}")


if __name__ == "__main__":
    main()
