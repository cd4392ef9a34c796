"""Homes that earlier releases wrote: a dump of the database, and the files. Their encryption key is all zeros.

Each has the run `trained`, which succeeded, and `gated`, which failed because the ConfigMap `gate` said `closed`.
"""

import base64
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.harness import Server, eventually

HOMES = sorted((Path(__file__).parent / "homes").iterdir())
OPEN_GATE = "{apiVersion: v1, kind: ConfigMap, metadata: {name: gate}, data: {state: open}}"


def rows(home):
    with closing(sqlite3.connect(home / "database/cubeyard.db")) as database:
        database.row_factory = sqlite3.Row
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        kept = [table for table in tables if table not in ("alembic_version", "sqlite_sequence")]
        return {table: [dict(row) for row in database.execute(f'SELECT * FROM "{table}"')] for table in kept}


@pytest.fixture(params=HOMES, ids=lambda path: path.name)
def released_home(request, home):
    shutil.copytree(request.param, home, ignore=shutil.ignore_patterns("database.sql"))
    for folder in ("database", "keys"):
        (home / folder).mkdir()
    (home / "keys/encryption").write_bytes(base64.urlsafe_b64encode(bytes(32)))
    with closing(sqlite3.connect(home / "database/cubeyard.db")) as database:
        database.executescript((request.param / "database.sql").read_text("utf-8"))
    return home


def test_migrating_keeps_every_row_and_never_reuses_an_id(released_home, cli):
    before = rows(released_home)
    with closing(sqlite3.connect(released_home / "database/cubeyard.db")) as database, database:
        database.execute("UPDATE sqlite_sequence SET seq = 50 WHERE name = 'run'")  # as if later runs were removed
    cli("runs", check=True)
    after = rows(released_home)
    for table, old in before.items():
        assert [{column: row[column] for column in old[0]} for row in after[table][: len(old)]] == old
    with closing(sqlite3.connect(released_home / "database/cubeyard.db")) as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        assert database.execute("SELECT seq FROM sqlite_sequence WHERE name = 'run'").fetchall() == [(50,)]


def test_old_runs_can_be_read_found_and_retried(released_home, cli):
    api = Server(cli).api
    assert api.get("/runs/trained/nodes/trained/log").text == "训练 3544790567247868102\n"
    assert [run["name"] for run in api.get("/runs", params={"label": "team=vision"}).json()["items"]] == ["trained"]
    assert '"accuracy"' in api.get("/runs/trained/metrics").raise_for_status().text

    api.post("/projects/default/objects", content=OPEN_GATE).raise_for_status()
    api.post("/runs/gated/retry").raise_for_status()
    eventually(lambda: api.get("/runs/gated").json()["finished_at"])
    assert api.get("/runs/gated/nodes/use/log").text == "made-before\n"
