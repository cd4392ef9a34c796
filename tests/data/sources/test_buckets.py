"""Real MinIO."""

import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import duckdb
import pytest

from myapp.bucket import parse_bucket_url
from myapp.storage.s3 import S3Storage
from tests.data.sources.conftest import SHOP, Counter

pytestmark = pytest.mark.servers


def address_of(server, url, **fields):
    bucket = parse_bucket_url(url).bucket
    return {
        "kind": "s3",
        "host": server.host,
        "port": server.port,
        "tls": "off",
        "bucket": bucket,
        "username": "tester",
        **fields,
    }


@pytest.fixture(scope="module")
def address(minio, tmp_path_factory):
    storage, parquet = S3Storage(parse_bucket_url(url := minio.new_url())), tmp_path_factory.mktemp("files") / "part"
    duckdb.execute(
        f"COPY (SELECT 9007199254740993 + range AS id, [1, 2] AS tags FROM range(2)) TO '{parquet}' (FORMAT parquet)"
    )
    files = {
        "shop/销售 2025.csv": "zip;total\r\n00123;1,5\r\n00456;2,25\r\n".encode("utf-16"),
        "shop/days.csv": b"day,n\n03/04/2025,1\n",
        "shop/events/a.parquet": parquet.read_bytes(),
        "shop/events/b.parquet": parquet.read_bytes(),
        "shop/events/_SUCCESS": b"",
        "shop-private/pay.csv": b"a\n1\n",
    }
    for key, content in files.items():
        storage.put_stream(key, io.BytesIO(content))
    return address_of(minio, url, prefix="/shop")


@pytest.fixture
def counter(installation, minio, address):
    (counter := Counter(installation, f"{minio.host}:{minio.port}")).add(address)
    return counter


def test_a_check_names_the_cause(counter, address):
    assert "4 table files" in counter.check(address)["message"]
    changes = ({"username": "nobody"}, {"bucket": "absent"}, {"tls": "verify"})
    failed = [counter.check(address, "wrong"), *(counter.check(address | change) for change in changes)]
    assert [each["field"] for each in failed] == ["password", "username", "bucket", "tls"], failed


def test_files_are_listed_and_their_columns_known_once_read(counter):
    names = [each["name"] for each in counter.do("GET", f"{SHOP}/tables")["items"]]
    assert names == ["days.csv", "events/a.parquet", "events/b.parquet", "销售 2025.csv"]
    file = counter.do("GET", f"{SHOP}/table", params={"table": names[-1]})
    assert file["columns"] is None
    assert counter.query(f"SELECT * FROM {file['name_in_sql']}")["rows"] == [["00123", "1.5"], ["00456", "2.25"]]
    file = counter.do("PATCH", f"{SHOP}/table", json={"table": names[-1], "columns": {"zip": "Postal code"}})
    assert [(each["name"], each["description"]) for each in file["columns"]] == [
        ("zip", "Postal code"),
        ("total", None),
    ]


def test_a_pattern_reads_many_files_and_a_sum_keeps_its_digits(counter):
    sql = "WITH e AS (FROM 'events/*') SELECT sum(id) AS total, any_value(tags) AS tags FROM e WHERE id > :least"
    assert counter.query(sql, parameters={"least": 1})["rows"] == [["36028797018963974", "[1,2]"]]
    columns, _ = counter.copied_columns(query=sql, parameters={"least": 1})
    assert columns == {"total": ("DECIMAL(38,0)", "36028797018963974"), "tags": ("INTEGER[]", "[1, 2]")}
    assert counter.copy(table="events/*.parquet")[0].rows == 4
    assert counter.query("DESCRIBE 'events/a.parquet'")["rows"][0][:2] == ["id", "BIGINT"]


def test_an_ambiguous_file_offers_its_choices(counter):
    choices = counter.failure("FROM 'days.csv'")["choices"]
    days = {counter.query("FROM 'days.csv'", options=choice["options"])["rows"][0][0] for choice in choices}
    assert days >= {"2025-03-04", "2025-04-03"}


def test_sql_reaches_nothing_but_the_sources_files(counter, tmp_path, minio):
    (local := tmp_path / "local.csv").write_text("secret\nfor-no-eyes\n")
    for sql in (
        f"FROM '{local}'",
        f"FROM read_csv('{local}')",
        f"SELECT (SELECT content FROM read_text('{local}'))",
        f"FROM glob('{tmp_path}/*')",
        f"FROM query('FROM ''{local}''')",
        f"FROM (WITH \"{local}\" AS (SELECT 1) SELECT 1), '{local}'",  # passes for a name of the query's own
        f"FROM 'http://{minio.host}:{minio.port}/shop/days.csv'",
        "FROM '../shop-private/pay.csv'",
        "SELECT getenv('PATH')",
        "FROM duckdb_settings()",
        f"WITH a AS (SELECT 1) COPY a TO '{local}'",
        "INSTALL httpfs",
        "SET enable_external_access = true",
    ):
        assert "for-no-eyes" not in counter.failure(sql)["message"]
    assert local.read_text() == "secret\nfor-no-eyes\n"


def test_the_console_has_limits_of_time_and_bytes(counter, monkeypatch):
    assert counter.failure("SELECT sum(hash(range)) FROM range(1e15::BIGINT)", max_seconds=1)["code"] == "time_limit"
    assert counter.query("FROM range(1e15::BIGINT)", max_rows=1, max_seconds=300)["rows"] == [["0"]]
    monkeypatch.setattr("myapp.data.sources.limits.CONSOLE_DOWNLOAD_BYTES", 100)
    assert counter.failure("FROM 'events/*'")["code"] == "too_large"


def test_the_platforms_bucket_is_known_by_any_name(machine, minio, address):
    installation = machine("home", storage_url=(url := minio.new_url()))
    counter = Counter(installation, f"localhost:{minio.port}")
    own = address_of(minio, url, host="localhost", prefix="projects/2")
    assert "Cubeyard's own bucket" in counter.check(own)["message"]
    assert "Cubeyard's own bucket" in counter.check(own | {"username": ""}, "")["message"]  # who may not see the mark
    assert counter.check(address | {"host": "localhost"})["ok"]


def test_a_redirect_is_not_followed(installation):
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            where = {"kind": "s3", "host": "127.0.0.1", "port": server.server_port, "tls": "off", "bucket": "shop"}
            checked = Counter(installation, f"127.0.0.1:{server.server_port}").check(where, "")
        finally:
            server.shutdown()
    assert (checked["ok"], bool(asked), "/elsewhere" in asked) == (False, True, False)
