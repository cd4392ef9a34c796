"""The routes in this process, which also does their operations, and real servers to point them at."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import duckdb
import psycopg
import pymysql
import pytest
from sqlalchemy import make_url

from myapp.data.operations.performing import perform_pending
from myapp.data.sources.copying import Selection, copy_to_parquet
from myapp.data.sources.finding import require_source
from myapp.web.application import declared_endpoints
from myapp.workspaces.places import shared_folder
from tests.routes import PROJECT, Routes
from tests.servers.conftest import machine, minio, mysql, postgresql  # noqa: F401
from tests.servers.programs import PASSWORD

SOURCES = f"{PROJECT}/sources"
SHOP = f"{SOURCES}/shop"


class Counter(Routes):
    """Its source is called shop."""

    def __init__(self, installation, *hosts):
        settings = installation.settings.model_copy(update={"source_hosts": hosts})
        super().__init__(replace(installation, settings=settings), declared_endpoints())
        self.workspace = installation.home.workspaces / shared_folder(1)
        self.workspace.mkdir(parents=True, exist_ok=True)

    def add(self, address, password=PASSWORD, name="shop"):
        return self.do("POST", SOURCES, json={"name": name, "address": address, "password": password})

    def add_sqlite(self, script):
        make_sqlite(self.workspace / "shop.db", script)
        return self.add({"kind": "sqlite", "path": "shop.db"})

    def check(self, address, password=PASSWORD):
        return self.do("POST", f"{PROJECT}/source-checks", json={"address": address, "password": password})

    def ended(self, operation):
        perform_pending(self.installation)
        return self.do("GET", f"{PROJECT}/operations/{operation['id']}")

    def query(self, sql, **fields):
        ended = self.ended(self.do("POST", f"{SHOP}/queries", json={"sql": sql, **fields}))
        assert ended["phase"] == "Succeeded", ended["failure"]
        return ended["result"]

    def failure(self, sql, **fields):
        """Whether the route or the operation refuses it."""
        response = self.request("POST", f"{SHOP}/queries", json={"sql": sql, **fields})
        if response.status_code == 400:
            return response.json()["error"]
        ended = self.ended(response.json())
        assert ended["phase"] == "Failed", (sql, ended["result"])
        assert ended["failure"]["code"] != "internal", sql
        return ended["failure"]

    def write(self, target, **selection):
        with self.database.read() as session:
            source = require_source(session, 1, "shop")
        return copy_to_parquet(self.installation, source, Selection(**selection), target)

    def copy(self, **selection):
        """What was copied, and its rows as DuckDB spells them."""
        copied = self.write(target := self.installation.home.scratch / "copy.parquet", **selection)
        with duckdb.connect() as db:
            db.execute("SET TimeZone = 'UTC'")
            return copied, db.execute("SELECT COLUMNS(*)::VARCHAR FROM read_parquet(?)", [str(target)]).fetchall()

    def copied_columns(self, **selection):
        """Each one's type and values."""
        copied, rows = self.copy(**selection)
        return dict(zip(copied.columns, zip(copied.columns.values(), *rows, strict=True), strict=True)), copied.notes


class Shop:
    """A new database on a server, and its owner's way to change it."""

    def __init__(self, server, url=None):
        self.server, self.url = server, make_url(url or server.new_url())
        self.kind, self.host = self.url.drivername, f"{server.host}:{server.port}"
        where = {"host": server.host, "port": server.port, "database": self.url.database}
        self.address = {"kind": self.kind, "username": self.url.username, **where}

    def run(self, *statements):
        login = {"host": self.url.host, "port": self.url.port, "user": self.url.username, "password": PASSWORD}
        if self.kind == "postgresql":
            link = psycopg.connect(**login, dbname=self.url.database, autocommit=True)
        else:
            link = pymysql.connect(**login, database=self.url.database, autocommit=True)
        with closing(link), link.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else None


def make_sqlite(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.fixture
def counter(installation):
    return Counter(installation, "db.example.org", "other.example.org")


@pytest.fixture
def open_shop(request, installation):
    """`open_shop(kind)` gives a new database, and routes whose source it is."""

    def make(kind):
        shop = Shop(request.getfixturevalue(kind))
        (counter := Counter(installation, shop.host)).add(shop.address)
        return shop, counter

    return make
