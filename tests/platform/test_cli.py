from importlib import import_module
from importlib.metadata import version

import pytest

from myapp.cli.main import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_every_verb_in_the_table_exists(name):
    module, _, attribute = COMMANDS[name][0].partition(":")
    assert callable(getattr(import_module(module), attribute))


@pytest.mark.parametrize("arguments", [["--help"], ["lint", "--help"], ["up", "--help"]])
def test_light_commands_load_no_server_library(cli, arguments):
    result = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("Usage: cubeyard")
    assert "typer" in loaded
    assert not loaded & {"sqlalchemy", "pydantic_settings", "flask", "celery"}


def test_version(cli):
    assert cli("--version").stdout == f"cubeyard {version('cubeyard')}\n"


def test_a_misspelt_verb_gets_a_suggestion(cli):
    result = cli("docter")
    assert (result.returncode, result.stdout) == (2, "")
    assert "'doctor'" in result.stderr


def test_doctor_makes_no_home(cli, home):
    result = cli("doctor", env={"CUBEYARD_LOCAL_ISOLATION": "rewrite", "CUBEYARD_LOCAL_MEMORY": "1Pi"})
    assert result.returncode == 0
    assert "paths are rewritten" in result.stdout
    assert "Lower CUBEYARD_LOCAL_MEMORY." in result.stdout
    assert "not set up yet" in result.stdout
    assert not home.exists()


def test_doctor_names_a_damaged_database_and_the_next_step(cli, installation):
    installation.close()
    installation.home.database_file.write_text("no database" * 100)
    result = cli("doctor")
    assert result.returncode == 1
    assert "file is not a database" in result.stdout
    assert "Restore it from a backup." in result.stdout
