import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, select, text
from sqlalchemy.exc import IntegrityError, StatementError

from myapp.accounts.actors import find_actor, home_admin
from myapp.accounts.models import ApiToken, GroupRole, User, UserGroup
from myapp.clusters.access import require_cluster
from myapp.database import Base, notify_after_commit
from myapp.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from myapp.home import open_home
from myapp.projects.access import require_project
from myapp.projects.membership import create_project
from myapp.projects.models import Member, Project, ProjectObject
from myapp.revisions import whole_schema
from myapp.schema import alembic_config, known_revisions
from myapp.settings import Settings, load_settings
from tests.platform.conftest import add_user


def test_many_commands_make_one_home_at_once(cli, home):
    commands = [cli.start("token", stdout=subprocess.PIPE, text=True) for _ in range(4)]
    tokens = {command.communicate()[0] for command in commands}
    assert [command.returncode for command in commands] == [0] * 4
    assert len(tokens) == 4
    assert home.stat().st_mode & 0o777 == 0o700
    with closing(open_home(Settings(home=home))) as installation, installation.database.read() as session:
        assert session.scalars(select(User.username)).all() == ["admin"]
        assert session.scalar(select(func.count(ApiToken.id))) == 4
        assert (
            require_cluster(session, require_project(session, home_admin(session), "default", "owner")).kind == "local"
        )


def test_opening_a_current_home_loads_no_server_library(installation, cli):
    program = """
import sys, myapp.home, myapp.settings, myapp.projects.objects, myapp.clusters.access
myapp.home.open_home(myapp.settings.load_settings())
print(*sys.modules)"""
    loaded = set(subprocess.check_output([sys.executable, "-c", program], env=cli.env, text=True).split())
    assert "sqlalchemy" in loaded
    assert not loaded & {"alembic", "celery", "flask", "flask_appbuilder", "starlette"}


def test_each_installation_has_keys_of_its_own(installation, tmp_path):
    encrypted = installation.cipher.encrypt(b"\0secret")
    assert installation.cipher.decrypt(encrypted) == b"\0secret"
    with closing(open_home(Settings(home=tmp_path / "odd ?#%41 name"))) as other:
        assert other.home.database_file.exists()
        assert other.home.key("session") != installation.home.key("session")
        with pytest.raises(ConflictError, match="another key"):
            other.cipher.decrypt(encrypted)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("format", "2\n", "newer release"),
        ("format", "C:", "does not hold a format version"),
        ("keys/session", "", "damaged"),
        ("database/cubeyard.db", "no database" * 100, "cannot be opened"),
    ],
)
def test_a_home_that_cannot_be_read_is_refused_and_left_alone(installation, home, file, content, message):
    installation.close()
    (home / file).write_text(content)
    with pytest.raises(ConflictError, match=message):
        open_home(installation.settings)
    assert (home / file).read_text() == content


def test_a_newer_schema_is_refused(installation):
    with installation.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer release"):
        open_home(installation.settings)


def test_a_home_that_is_a_file_is_refused(home):
    home.touch()
    with pytest.raises(InvalidInputError, match="CUBEYARD_HOME"):
        open_home(Settings(home=home))


def test_migrations_and_models_agree(installation):
    schema = whole_schema()
    with installation.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema) == []
        revisions = ScriptDirectory.from_config(alembic_config(connection)).walk_revisions()
    assert [script.revision for script in revisions][::-1] == known_revisions()
    for table in Base.metadata.tables.values():  # the borrowed ones too
        assert set(table.columns.keys()) <= set(schema.tables[table.name].columns.keys())


def test_settings_are_read_from_the_environment(monkeypatch):
    monkeypatch.setenv("CUBEYARD_HOME", "~/elsewhere")
    monkeypatch.setenv("CUBEYARD_URL", "")
    monkeypatch.setenv("CUBEYARD_LOCAL_ENVIRONMENT", "HF_HOME, LANG")
    monkeypatch.setenv("CUBEYARD_LOCAL_VISIBLE_PATHS", f"/data{os.pathsep}/my models")
    settings = load_settings()
    assert (settings.home, settings.url) == (Path.home().resolve() / "elsewhere", None)
    assert settings.local_environment == ("HF_HOME", "LANG")
    assert settings.local_visible_paths == (Path("/data"), Path("/my models"))


def test_every_bad_setting_is_named_but_no_value(cli, home):
    bad = {"CUBEYARD_LOCAL_MEMORY": "8 gigs", "CUBEYARD_LOCAL_CPUS": "0", "CUBEYARD_DATABASE_URL": "me:hunter2@db"}
    result = cli("token", env=bad)
    assert (result.returncode, result.stdout) == (2, "")
    assert sorted(line.split()[0] for line in result.stderr.splitlines()) == sorted(bad)
    assert "hunter2" not in result.stderr
    assert not home.exists()


def test_values_come_back_exactly(installation):
    document = {"z": 3544790567247868102123, "a": ["训练", "\0", 1.0, None]}
    at = datetime(2024, 3, 10, 2, 0, 0, 123456, timezone(timedelta(hours=8)))
    with installation.database.write() as session:
        session.add(ProjectObject(scope=2**62, kind="k", name="n", document=document, created_at=at))
    with installation.database.read() as session:
        stored = session.scalar(select(ProjectObject))
    assert repr(stored.document) == repr(document)
    assert (stored.scope, stored.created_at, stored.created_at.tzinfo) == (2**62, at, UTC)
    with pytest.raises(StatementError, match="no time zone"), installation.database.write() as session:
        session.add(Project(name="naive", created_at=at.replace(tzinfo=None)))


def test_a_write_wakes_only_after_it_has_committed(installation):
    def write(*rows):
        with installation.database.write() as session:
            session.add_all(rows)
            notify_after_commit(session, "topic")
            assert not listener.drain()

    with closing(installation.wake.listen("topic")) as listener:
        with pytest.raises(IntegrityError):
            write(Project(name="p"), Member(project_id=1, user_id=404, role="owner"))
        assert not listener.drain()
        write(Project(name="p"))
        assert listener.drain()


def test_writers_that_read_first_take_turns(installation):
    def append(_):
        with installation.database.write() as session:
            session.get_one(Project, 1).description += "|"

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(append, range(100)))
    with installation.database.read() as session:
        assert session.get_one(Project, 1).description.count("|") == 100


def test_a_group_can_make_an_admin(installation):
    with installation.database.write() as session:
        user = add_user(session, "ada")
        assert not find_actor(session, User.id == user.id).is_admin
        session.execute(text("INSERT INTO ab_group (id, name) VALUES (7, 'operators')"))
        admin_role = session.scalar(text("SELECT id FROM ab_role WHERE name = 'Admin'"))
        session.add_all([UserGroup(user_id=user.id, group_id=7), GroupRole(group_id=7, role_id=admin_role)])
        assert find_actor(session, User.id == user.id).is_admin


def test_a_new_project_has_no_cluster(installation):
    with installation.database.write() as session:
        project = create_project(session, home_admin(session), "new")
        with pytest.raises(ForbiddenError, match="an admin can grant it"):
            require_cluster(session, project, "local")
        with pytest.raises(NotFoundError, match="may use: local"):
            require_cluster(session, session.get_one(Project, 1), "gpu")
