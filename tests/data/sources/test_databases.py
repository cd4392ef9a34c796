"""Real PostgreSQL and MariaDB."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from myapp.data.operations.performing import perform_pending
from tests.data.sources.conftest import SHOP, Counter, Shop
from tests.harness import PATIENCE, eventually
from tests.routes import PROJECT
from tests.servers.programs import PASSWORD

pytestmark = pytest.mark.servers
both = pytest.mark.parametrize("kind", ["postgresql", "mysql"])
ORDERS = ("CREATE TABLE orders (id int PRIMARY KEY, item varchar(40))", "INSERT INTO orders VALUES (1, 'tea')")
SLEEP = {"postgresql": "SELECT pg_sleep(600)", "mysql": "SELECT SLEEP(600)"}
BUSY = {
    "postgresql": "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'",
    "mysql": "SELECT id FROM information_schema.processlist WHERE state = 'User sleep'",
}


@both
def test_a_check_names_the_cause(request, installation, kind):
    shop = Shop(request.getfixturevalue(kind))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        counter = Counter(installation, shop.host, f"127.0.0.1:{deaf.getsockname()[1]}")
        failed = [
            counter.check(shop.address, "wrong"),
            counter.check(shop.address | {"database": "absent"}),
            counter.check(shop.address | {"port": deaf.getsockname()[1]}),
            counter.check(shop.address | {"tls": "require"}),
        ]
    assert [each["field"] for each in failed] == ["password", "database", "port", "tls"], failed
    assert not any(each["ok"] for each in failed)
    shop.run(*ORDERS)
    counter.add(shop.address)
    assert "with 1 table to read" in counter.do("POST", f"{SHOP}/check")["message"]
    assert counter.do("POST", f"{PROJECT}/source-checks", json={"address": shop.address, "source": "shop"})["ok"]


def test_libpq_takes_no_credentials_or_options_from_the_platforms_environment(open_shop, monkeypatch, tmp_path):
    shop, counter = open_shop("postgresql")
    (passwords := tmp_path / "pgpass").write_text("*:*:*:*:" + PASSWORD.replace(":", "\\:"))
    passwords.chmod(0o600)
    for name, value in {"PGPASSWORD": PASSWORD, "PGPASSFILE": passwords, "PGOPTIONS": "-c work_mem=77kB"}.items():
        monkeypatch.setenv(name, str(value))
    assert counter.check(shop.address, "")["field"] == "password"
    assert counter.query("SHOW work_mem")["rows"] == [["4MB"]]
    assert counter.check(shop.address | {"database": f"dbname={shop.url.database}"})["field"] == "database"


def test_postgresql_tells_owners_and_comments(open_shop):
    shop, counter = open_shop("postgresql")
    table = '"销 售"."Or""ders"'
    shop.run(
        'CREATE SCHEMA "销 售"',
        f"CREATE TABLE {table} (id int PRIMARY KEY, total numeric(8, 2))",
        f"COMMENT ON TABLE {table} IS '每笔销售一行'; COMMENT ON COLUMN {table}.total IS 'In euros'",
    )
    (listed,) = counter.do("GET", f"{SHOP}/tables")["items"]
    assert (listed["owner"], listed["description"], listed["name_in_sql"]) == (shop.url.username, "每笔销售一行", table)
    found = counter.do("PATCH", f"{SHOP}/table", json={"table": 'Or"ders', "owner": "Sales"})
    assert (found["owner"], found["description"]) == ("Sales", "每笔销售一行")
    columns = [("id", "integer", False, True, None), ("total", "numeric(8,2)", True, False, "In euros")]
    assert [tuple(each.values()) for each in found["columns"]] == columns
    assert counter.copy(table=listed["reference"])[0].columns == {"id": "INTEGER", "total": "DECIMAL(8,2)"}


def test_mysql_tells_comments(open_shop):
    shop, counter = open_shop("mysql")
    shop.run("CREATE TABLE `订``单` (id int PRIMARY KEY, `100%` text COMMENT '比例') COMMENT 'One row a sale'")
    (listed,) = counter.do("GET", f"{SHOP}/tables", params={"search": "单"})["items"]
    found = counter.do("GET", f"{SHOP}/table", params={"table": listed["reference"]})
    assert (found["description"], [each["description"] for each in found["columns"]]) == (
        "One row a sale",
        [None, "比例"],
    )
    assert counter.copy(table="订`单")[0].columns == {"id": "INTEGER", "100%": "VARCHAR"}


def test_nothing_writes_to_postgresql(open_shop):
    shop, counter = open_shop("postgresql")
    shop.run(
        *ORDERS, "CREATE SEQUENCE s", "CREATE FUNCTION f() RETURNS int AS 'DELETE FROM orders RETURNING 1' LANGUAGE sql"
    )
    for sql in (
        "COMMIT; DELETE FROM orders",
        "SET transaction_read_only = off",
        "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
        "WITH x AS (SELECT 1) DELETE FROM orders",
        "SELECT f()",
        "SELECT set_config('transaction_read_only', 'off', true), f()",
        "SELECT nextval('s')",
        "SELECT * INTO made FROM orders",
        "EXPLAIN ANALYZE DELETE FROM orders",
        "DO 'BEGIN DELETE FROM orders; END'",
        "COPY orders TO PROGRAM 'true'",
        "SELECT pg_read_file('PG_VERSION')",
    ):
        counter.failure(sql)
    # Some releases let these through a read-only transaction, which is why it is never committed.
    for sql in (
        "EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1",
        "SELECT set_config('transaction_read_only', NULL, true), f()",
    ):
        counter.ended(counter.do("POST", f"{SHOP}/queries", json={"sql": sql}))
    assert shop.run("SELECT count(*), to_regclass('made'), nextval('s') FROM orders") == [(1, None, 1)]


def test_nothing_writes_to_mysql(open_shop):
    shop, counter = open_shop("mysql")
    shop.run(f"{ORDERS[0]} ENGINE = MyISAM", ORDERS[1], "CREATE SEQUENCE s")  # which no rollback would mend
    shop.run("CREATE FUNCTION f() RETURNS int DETERMINISTIC BEGIN DELETE FROM orders; RETURN 1; END")
    for sql in (
        "SELECT 1; DELETE FROM orders",
        "SET SESSION TRANSACTION READ WRITE",
        "SELECT f()",
        "SELECT NEXTVAL(s)",
        "SELECT * FROM orders INTO OUTFILE 'made'",
        "SELECT LOAD_FILE('made')",
        "LOAD DATA LOCAL INFILE 'made' INTO TABLE orders",
        "DROP TABLE orders",
    ):
        counter.failure(sql)
    assert shop.run("SELECT count(*), NEXTVAL(s) FROM orders") == [(1, 1)]
    assert counter.query("SHOW TABLES LIKE 'ord%'")["rows"] == [["orders"]]


@pytest.mark.parametrize(
    ("kind", "grants"),
    [
        ("postgresql", ["ALTER USER {0} SUPERUSER"]),
        ("postgresql", ["ALTER USER {0} NOINHERIT", "GRANT pg_execute_server_program TO {0}"]),
        ("mysql", ["GRANT FILE ON *.* TO {0}"]),
        (
            "mysql",
            ["CREATE ROLE r{0}", "GRANT ALL ON *.* TO r{0}", "GRANT r{0} TO {0}", "SET DEFAULT ROLE r{0} FOR {0}"],
        ),
    ],
)
def test_an_account_that_gains_the_servers_files_is_refused(open_shop, kind, grants):
    shop, counter = open_shop(kind)
    shop.server._as_admin(*(each.format(shop.url.username) for each in grants))
    assert "Make one that only reads" in counter.failure("SELECT 1")["message"]


@both
def test_the_platforms_database_is_known_by_any_name(request, machine, kind):
    server = request.getfixturevalue(kind)
    own, other = Shop(server, url := server.new_url()), Shop(server)
    counter = Counter(machine("home", database_url=url), own.host, f"localhost:{server.port}")
    assert "Cubeyard's own" in counter.check(own.address | {"host": "localhost"})["message"]
    assert counter.check(other.address)["ok"]
    if kind == "mysql":  # where a connection is not confined to its database
        server._as_admin(f"GRANT SELECT (name) ON {own.url.database}.project TO {other.url.username}")
    else:
        assert "Cubeyard's own" in counter.check(own.address | {"database": "postgres"})["message"]
        server._as_admin(f"GRANT pg_read_all_data TO {other.url.username}")
    assert "Cubeyard's own" in counter.check(other.address | {"host": "localhost"})["message"]


@both
def test_a_cancelled_query_ends_on_the_server(open_shop, kind):
    shop, counter = open_shop(kind)
    started = counter.do("POST", f"{SHOP}/queries", json={"sql": SLEEP[kind], "max_seconds": 300})
    with ThreadPoolExecutor() as pool:
        doing = pool.submit(perform_pending, counter.installation)
        eventually(lambda: shop.run(BUSY[kind]), "the query on the server")
        counter.do("POST", f"{PROJECT}/operations/{started['id']}/cancel")
        eventually(lambda: not shop.run(BUSY[kind]), "its end")
        assert doing.result(PATIENCE)[0].phase == "Cancelled"


@both
def test_limits_end_a_query_on_the_server(open_shop, kind):
    shop, counter = open_shop(kind)
    assert counter.failure(SLEEP[kind], max_seconds=1)["code"] == "time_limit"
    eventually(lambda: not shop.run(BUSY[kind]), "its end")
    endless = {"postgresql": "SELECT generate_series(1, 1e12::bigint)", "mysql": "SELECT * FROM seq_1_to_1000000000000"}
    result = counter.query(endless[kind], max_rows=2, max_seconds=300)
    assert (result["rows"], result["is_complete"]) == ([["1"], ["2"]], False)


@both
def test_a_parameter_stays_a_value(open_shop, kind):
    shop, counter = open_shop(kind)
    shop.run(*ORDERS)
    sql, text = (
        "SELECT :text, count(*), '100%' FROM orders WHERE item = :text OR id = :id LIMIT :id",
        "\\' OR 1=1 -- %s",
    )
    assert counter.query(sql, parameters={"text": text, "id": 5})["rows"] == [[text, "0", "100%"]]


def test_a_copy_keeps_postgresqls_types(open_shop):
    shop, counter = open_shop("postgresql")
    expected = {
        "int8": ("BIGINT", "-9223372036854775808", None),
        "numeric(30,10)": ("DECIMAL(30,10)", "12345678901234567890.0123456789", None),
        "numeric": ("DECIMAL(38,3)", "1234567890123456789012.500", "-0.001"),
        "decimal": ("VARCHAR", "1" * 40, "1"),
        "numeric(5)": ("VARCHAR", "NaN", "1"),
        "float8": ("DOUBLE", "0.30000000000000004", "nan"),
        "bool": ("BOOLEAN", "true", "false"),
        "text": ("VARCHAR", "", None),
        "varchar": ("VARCHAR", '00123\n"茶"😀', "NULL"),
        "bytea": ("BLOB", "\\x00", ""),
        "date": ("DATE", "2025-03-04", "infinity"),
        "timestamp": ("TIMESTAMP", "2025-03-04 10:00:00.123456", None),
        "timestamptz": ("TIMESTAMP WITH TIME ZONE", "2025-03-04 10:00:00+00", None),
        "jsonb": ("JSON", '{"id": 12345678901234567890123}', "null"),
        "uuid": ("UUID", "00000000-0000-4000-8000-000000000001", None),
        "interval": ("VARCHAR", "P1M2D", None),
    }
    cells = ([f"$${each[row]}$$" if each[row] is not None else "NULL" for each in expected.values()] for row in (1, 2))
    shop.run(
        "CREATE TABLE t ({})".format(", ".join(f'"{name}" {name}' for name in expected)),
        *(f"INSERT INTO t VALUES ({', '.join(row)})" for row in cells),
    )
    columns, notes = counter.copied_columns(table="t")
    assert (columns, len(notes)) == (expected, 2)
    arrays = """SELECT '{0.5,NULL,NaN}'::float8[] f, ARRAY['a,"b', NULL, 'NULL'] t,
        '{{a},{b}}'::text[] m, '{1.10}'::numeric[] n"""
    assert counter.copied_columns(query=arrays)[0] == {
        "f": ("DOUBLE[]", "[0.5, NULL, nan]"),
        "t": ("VARCHAR[]", "['a,\"b', NULL, 'NULL']"),
        "m": ("VARCHAR", '[["a"], ["b"]]'),
        "n": ("VARCHAR", "{1.10}"),
    }
    ended = counter.ended(counter.do("POST", f"{SHOP}/copies", json={"dataset": "all", "table": "t"}))
    assert (ended["failure"], ended["result"]["rows"]) == (None, 2)


def test_a_copy_keeps_mysqls_types(open_shop):
    shop, counter = open_shop("mysql")
    shop.run(
        """CREATE TABLE t (u bigint unsigned, zip int(5) zerofill, d decimal(30, 10), wide decimal(65, 2),
        b varbinary(4), bits bit(9), s text CHARSET utf8mb4, old text,
        at timestamp(6) NULL, wall datetime, zero date, span time)""",
        """INSERT INTO t VALUES (18446744073709551615, 123, 12345678901234567890.0123456789, 1.5, x'00ff', 257,
        '茶😀', 'é', '2025-03-04 10:00:00.5', '2025-03-04 10:00:00', '0000-00-00', '100:00:00'),
        (0, NULL, NULL, NULL, '', NULL, '', NULL, NULL, NULL, '2025-03-04', NULL)""",
    )
    columns, notes = counter.copied_columns(table="t")
    assert columns == {
        "u": ("UBIGINT", "18446744073709551615", "0"),
        "zip": ("VARCHAR", "00123", None),
        "d": ("DECIMAL(30,10)", "12345678901234567890.0123456789", None),
        "wide": ("DECIMAL(38,2)", "1.50", None),
        "b": ("BLOB", "\\x00\\xFF", ""),
        "bits": ("UBIGINT", "257", None),
        "s": ("VARCHAR", "茶😀", ""),
        "old": ("VARCHAR", "é", None),
        "at": ("TIMESTAMP WITH TIME ZONE", "2025-03-04 02:00:00.5+00", None),  # the server is eight hours ahead
        "wall": ("TIMESTAMP", "2025-03-04 10:00:00", None),
        "zero": ("VARCHAR", "0000-00-00", "2025-03-04"),
        "span": ("VARCHAR", "100:00:00", None),
    }
    assert len(notes) == 2


@both
def test_a_copy_takes_only_so_many_rows_of_a_query(open_shop, kind):
    shop, counter = open_shop(kind)
    shop.run(*ORDERS)
    assert [counter.copy(query="SELECT * FROM orders; -- all", limit=limit)[0].rows for limit in (0, 5)] == [0, 1]
