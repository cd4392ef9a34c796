"""The client and the template on a real server, and the commands on a home without one."""

import json
import uuid
from datetime import date

import pytest

from cubeyard import Client, dsl
from cubeyard.client import InvalidInputError, OperationFailedError
from cubeyard.client.source_urls import parse_source_url
from tests.data.sources.conftest import make_sqlite
from tests.harness import PATIENCE

ORDERS = """
CREATE TABLE orders (id INTEGER, day DATE, photo BLOB);
INSERT INTO orders VALUES (9007199254740993, '2025-03-04', x'00'), (2, '2025-03-05', NULL);
"""


@pytest.fixture
def client(shared_server, tmp_path):
    project = f"sources-{uuid.uuid4().hex[:8]}"
    shared_server.api.post("/projects", json={"name": project}).raise_for_status()
    shared_server.api.put(f"/clusters/local/projects/{project}").raise_for_status()
    make_sqlite(tmp_path / "shop.db", ORDERS)
    upload = {"params": {"path": "shop.db"}, "content": (tmp_path / "shop.db").read_bytes()}
    shared_server.api.put(f"/projects/{project}/files/content", **upload).raise_for_status()
    return Client(shared_server.url, shared_server.token, project=project)


def test_a_url_is_taken_apart():
    address = {"kind": "mysql", "host": "::1", "port": 33, "database": "订单", "username": "a@b", "tls": "off"}
    assert parse_source_url("mariadb://a%40b:p%2F@[::1]:33/%E8%AE%A2单?tls=off") == (address, "p/")
    bucket = parse_source_url("s3://s3.example.org/shop/a/b?region=eu")[0]
    assert bucket.items() >= {"bucket": "shop", "prefix": "a/b", "region": "eu", "username": ""}.items()
    for url in ("db.example.org", "oracle://u:secret@h/d", "mysql://u:secret/@h/d", "postgres://u:secret@h/d?host=x"):
        with pytest.raises(ValueError, match="address") as refusal:
            parse_source_url(url)
        assert "secret" not in str(refusal.value)


def test_the_client_adds_browses_queries_and_copies(client):
    with pytest.raises(InvalidInputError, match="has no file"):
        client.sources.add("shop", "sqlite:absent.db")
    shop = client.sources.add("shop", "sqlite:shop.db").update(description="Orders")
    assert (list(client.sources.list()), client.sources.get("shop").description) == ([shop], "Orders")
    assert "1 table" in shop.check()
    shop.describe("orders", owner="Sales")
    assert shop.tables()[0]["owner"] == shop.table("orders")["owner"] == "Sales"
    found = shop.query("SELECT * FROM orders WHERE day = :day", {"day": date(2025, 3, 4)})
    assert (found.columns, found.rows) == (["id", "day", "photo"], [(9007199254740993, date(2025, 3, 4), b"\0")])
    with pytest.raises(OperationFailedError, match="no such table"):
        shop.query("SELECT * FROM absent")
    assert str(shop.copy("orders", table="orders")) == "orders@1"
    shop.delete()
    assert not client.sources.list()


def test_the_template_binds_a_runs_parameter(client):
    client.sources.add("shop", "sqlite:shop.db")
    copy = dsl.job_template("copy-from-source")

    @dsl.pipeline
    def daily(day: str):
        sql = "SELECT id FROM orders WHERE day = :day"
        copy(source="shop", sql=sql, parameters={"day": day}, dataset="daily")

    for day, rows in {"2025-03-05": [{"id": 2}], "x\"' OR '1'='1": []}.items():
        run = client.run(daily, {"day": day}).wait(timeout=PATIENCE)
        version = client.datasets.version("daily")
        assert (run.phase, version.rows, version.origin["run_id"]) == ("Succeeded", rows, run.id)


def test_the_commands_work_without_a_server(counter, cli):
    make_sqlite(counter.workspace / "shop.db", ORDERS)
    refused = cli("source", "add", "shop", "mysql://reader:secret@db.example.org/shop")
    assert (refused.returncode, "secret" in refused.stderr) == (2, False)
    assert "Connected to SQLite" in cli("source", "add", "shop", "sqlite:shop.db").stderr
    described = cli("source", "describe", "shop", "orders", "--owner", "Sales", "--column", "day=When it was paid")
    assert "When it was paid" in described.stdout
    sql = "SELECT id FROM orders WHERE day = :day"
    answer = cli("source", "query", "shop", "-", "-p", "day=2025-03-04", "--json", input=sql)
    assert json.loads(answer.stdout)["rows"] == [["9007199254740993"]]
    assert cli("source", "copy", "shop", "orders", "--table", "orders").stdout == "orders@1\n"
