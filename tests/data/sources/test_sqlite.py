import os
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from myapp.data.datasets.finding import require_version
from myapp.errors import NotFoundError
from myapp.projects.models import Project
from tests.data.sources.conftest import SHOP, make_sqlite
from tests.routes import PROJECT

ORDERS = """
CREATE TABLE orders (id INTEGER PRIMARY KEY, "名 称" TEXT NOT NULL, total REAL);
INSERT INTO orders VALUES (9007199254740993, '茶', 2.5), (2, '', NULL);
CREATE VIEW paid AS SELECT * FROM orders WHERE total > 0;
"""
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n{}) SELECT {} FROM n"


def test_tables_and_columns_show_what_members_wrote(counter):
    counter.add_sqlite(ORDERS)
    notes = {"table": "ORDERS", "owner": "Sales", "description": "One row a sale", "columns": {"total": "In euros"}}
    counter.do("PATCH", f"{SHOP}/table", json=notes)
    counter.do("PATCH", f"{SHOP}/table", json={"table": "orders", "columns": {"名 称": "Item"}})
    listed = [(each["name"], each["kind"], each["owner"]) for each in counter.do("GET", f"{SHOP}/tables")["items"]]
    assert listed == [("orders", "table", "Sales"), ("paid", "view", None)]
    table = counter.do("GET", f"{SHOP}/table", params={"table": "orders"})
    assert table["description"] == "One row a sale"
    assert [tuple(each.values()) for each in table["columns"]] == [
        ("id", "INTEGER", False, True, None),
        ("名 称", "TEXT", False, False, "Item"),
        ("total", "REAL", True, False, "In euros"),
    ]
    assert "Choose among orders" in counter.refusal("GET", f"{SHOP}/table", 404, params={"table": "order"})["message"]
    counter.refusal("PATCH", f"{SHOP}/table", 404, json={"table": "orders", "columns": {"totl": "x"}})
    counter.do("DELETE", SHOP)


def test_the_console_keeps_digits_and_says_where_it_cut(counter):
    counter.add_sqlite(ORDERS)
    whole = counter.query("SELECT * FROM orders WHERE id > :least ORDER BY id;", parameters={"least": 1}, max_rows=2)
    assert whole["rows"] == [["2", "", None], ["9007199254740993", "茶", "2.5"]]
    assert ([each["type"] for each in whole["columns"]], whole["is_complete"]) == (["integer", "text", "float"], True)
    endless = counter.query(COUNTING.format("", "i"), max_rows=3)
    assert (endless["rows"], endless["is_complete"]) == ([["1"], ["2"], ["3"]], False)
    wide = counter.query(COUNTING.format("", "hex(zeroblob(6000))"))
    assert (len(wide["rows"]), len(wide["rows"][0][0]), len(wide["notes"])) == (400, 10_001, 2)
    assert counter.failure(COUNTING.format("", "count(*)"), max_seconds=1)["code"] == "time_limit"
    assert "no such column: totl" in counter.failure("SELECT totl FROM orders")["message"]


def test_nothing_changes_the_file_or_opens_another(counter, tmp_path):
    counter.add_sqlite(ORDERS)
    before, other = (counter.workspace / "shop.db").read_bytes(), tmp_path / "other.db"
    for sql in (
        "DELETE FROM orders",
        "WITH x AS (SELECT 1) DELETE FROM orders",
        "WITH x AS (SELECT 1) INSERT INTO orders VALUES (3, 'a', 1) RETURNING id",
        f"ATTACH '{other}' AS other",
        f"EXPLAIN ATTACH '{other}' AS other",
        f"VACUUM INTO '{other}'",
        f"SELECT load_extension('{other}')",
        "SELECT * FROM pragma_database_list",
        "EXPLAIN PRAGMA temp_store_directory = '.'",
    ):
        assert "only read" in counter.failure(sql)["message"], sql
    assert ((counter.workspace / "shop.db").read_bytes(), other.exists()) == (before, False)
    assert counter.query("SELECT sum(value) FROM json_each('[1, 2]')")["rows"] == [["3"]]


def test_a_path_stays_in_the_workspace_and_off_the_platforms_database(counter, tmp_path):
    folder, own = counter.workspace, counter.installation.home.database_file
    make_sqlite(tmp_path / "outside.db", ORDERS)
    make_sqlite(folder / "a ?#%.db", ORDERS)
    make_sqlite(folder / "trap.db", ORDERS)
    (folder / "notes.txt").write_text("no database, though long enough to have a header" * 10)
    for name, target in {"out.db": tmp_path / "outside.db", "out": tmp_path, "trap.db-wal": own}.items():
        (folder / name).symlink_to(target)
    (folder / "in.db").symlink_to("a ?#%.db")
    os.mkfifo(folder / "pipe")
    os.link(own, folder / "linked.db")
    with closing(sqlite3.connect(own)) as source, closing(sqlite3.connect(folder / "copy.db")) as copy:
        source.backup(copy)
    causes = {
        **dict.fromkeys(("in.db", "/workspaces/shared/a ?#%.db"), "Connected to SQLite"),
        **dict.fromkeys(("out.db", "out/outside.db"), "leads out"),
        **dict.fromkeys(("linked.db", "copy.db"), "Cubeyard's own"),
        **dict.fromkeys(("pipe", "trap.db"), "not a plain file"),
        "../1/in.db": "cannot hold `..`",
        str(tmp_path / "outside.db"): "has no file",
        "notes.txt": "not a database",
    }
    for path, cause in causes.items():
        assert cause in counter.check({"kind": "sqlite", "path": path})["message"], path


def test_rows_that_are_still_in_the_write_ahead_log_are_read(counter):
    counter.add_sqlite(ORDERS)
    with closing(sqlite3.connect(counter.workspace / "shop.db")) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; INSERT INTO orders VALUES (3, 'new', 1)")
        assert counter.query("SELECT count(*) FROM orders")["rows"] == [["3"]]
    assert counter.query("SELECT count(*) FROM orders")["rows"] == [["3"]]


def test_a_copy_gives_each_column_the_type_that_loses_nothing(counter):
    counter.add_sqlite("""
        CREATE TABLE t (zip TEXT, big INT, mixed, far, b BLOB, ok BOOLEAN,
            day DATE, at DATETIME, odd DATE, j JSON, e INT);
        INSERT INTO t VALUES
            ('00123', 9223372036854775807, 1, 9007199254740993, x'00ff', 1, '2025-03-04', '2025-03-04 10:00:00+08:00',
             '2025-02-30', '{"a": 1}', NULL),
            ('', NULL, 0.1, 0.5, x'', 0, NULL, '2025-03-04T10:00:00', NULL, NULL, NULL);
    """)
    columns, notes = counter.copied_columns(table="t")
    assert columns == {
        "zip": ("VARCHAR", "00123", ""),
        "big": ("BIGINT", "9223372036854775807", None),
        "mixed": ("DOUBLE", "1.0", "0.1"),
        "far": ("VARCHAR", "9007199254740993", "0.5"),
        "b": ("BLOB", "\\x00\\xFF", ""),
        "ok": ("BOOLEAN", "true", "false"),
        "day": ("DATE", "2025-03-04", None),
        "at": ("TIMESTAMP WITH TIME ZONE", "2025-03-04 02:00:00+00", "2025-03-04 10:00:00+00"),
        "odd": ("VARCHAR", "2025-02-30", None),
        "j": ("JSON", '{"a": 1}', None),
        "e": ("BIGINT", None, None),
    }
    assert notes == ["The column 'odd' is kept as text, because '2025-02-30' does not fit the type DATE."]
    empty, rows = counter.copy(query='SELECT big, big, day AS "BIG" FROM t WHERE 0')
    assert (empty.columns, rows) == ({"big": "BIGINT", "big_2": "BIGINT", "BIG_3": "DATE"}, [])
    with pytest.raises(NotFoundError):
        counter.copy(table='t"; DROP TABLE t; --')


def test_a_copy_holds_few_rows_at_once(counter, tmp_path):
    counter.add_sqlite(ORDERS)
    counter.copy(table="orders")  # imports count too
    tracemalloc.start()
    try:
        copied = counter.write(
            tmp_path / "large.parquet", query=COUNTING.format(" LIMIT 10000", "i, hex(zeroblob(1500))")
        )
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert copied.rows == 10_000
    assert peak < 5_000_000  # of 30 MB


def test_a_saved_query_is_whole_and_knows_its_origin(counter):
    counter.add_sqlite(ORDERS)
    sql = COUNTING.format(" LIMIT :count", "i")
    order = {"dataset": "numbers", "sql": sql, "parameters": {"count": 12_000}}
    ended = counter.ended(counter.do("POST", f"{SHOP}/copies", json=order))
    assert (ended["failure"], ended["result"]["dataset"], ended["result"]["rows"]) == (None, "numbers@1", 12_000)
    counter.do("DELETE", SHOP)
    with counter.database.read() as session:
        version = require_version(session, session.get_one(Project, 1), "numbers")
        assert version.origin.items() >= {"kind": "source", "source": "shop", "query": sql}.items()
        assert '{"count": 12000}' in version.notes[0]["message"]


def test_one_members_queries_are_hidden_from_another(counter):
    counter.add_sqlite(ORDERS)
    counter.add_developer("ada")
    started = counter.do("POST", f"{SHOP}/queries", json={"sql": "SELECT 1"})
    counter.refusal("GET", f"{PROJECT}/operations/{started['id']}", 404, user="ada")
