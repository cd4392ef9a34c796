import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.jobs.conftest import read_rows

CONTENT = bytes(range(256)) * 50


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.authorizations.append(self.headers["Authorization"])
        path, _, query = self.path.partition("?")
        self.send_response({"/file": 200, "/cut": 200, "/moved": 302}.get(path, 404))
        self.send_header("Location", query)
        self.send_header("Content-Length", str(len(CONTENT) + (path == "/cut")))
        self.end_headers()
        self.wfile.write(CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def sites(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), Site) for _ in range(2)]
    for server in servers:
        server.authorizations, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield servers
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_redirect_is_followed_but_the_token_stays_with_its_host(jobs, sites, monkeypatch):
    first, second = sites
    monkeypatch.setenv("CUBEYARD_BEARER_TOKEN", "s3cret\n")
    checksum = hashlib.sha256(CONTENT).hexdigest().upper()
    log = jobs.run("download", url=f"{first.url}/moved?{second.url}/file", sha256=checksum, data_to=jobs.folder / "out")
    assert (jobs.folder / "out").read_bytes() == CONTENT
    assert (first.authorizations, second.authorizations) == (["Bearer s3cret"], [None])
    assert "12.5 KiB" in log
    assert "checksum matches" in log


def test_a_failed_download_says_why_without_its_credentials(jobs, sites):
    url = sites[0].url

    def refusal(**flags):
        return jobs.refusal("download", data_to=jobs.folder / "out", **flags)

    signed = url.replace("//", "//user:hidden@")
    assert refusal(url=f"{signed}/gone?key=hidden") == f"Error: {url}/gone answered 404 Not Found: check the URL."
    assert "hidden" not in jobs.log
    assert "Could not download" in refusal(url=f"{url}/cut")
    assert hashlib.sha256(CONTENT).hexdigest() in refusal(url=f"{url}/file", sha256="0" * 64)
    assert not (jobs.folder / "out").exists()
    assert "64 hexadecimal digits" in refusal(url=f"{url}/file", sha256="abc")
    assert "must start with http" in refusal(url="data.csv")
    assert "nothing to fetch" in refusal(url="")
    assert "Give only one" in refusal(url=f"{url}/file", sample="iris")


def test_a_workspace_path_is_found_where_the_task_has_the_workspace(jobs, monkeypatch):
    monkeypatch.setenv("CUBEYARD_SHARED_WORKSPACE", str(jobs.folder))
    jobs.file(CONTENT, "数据 1.bin")
    jobs.run("download", path="/workspaces/shared/数据 1.bin", data_to=jobs.folder / "out")
    assert (jobs.folder / "out").read_bytes() == CONTENT
    missing = jobs.refusal("download", path="/workspaces/shared/none.csv", data_to=jobs.folder / "out")
    assert "There is no file /workspaces/shared/none.csv" in missing


@pytest.mark.parametrize(
    ("sample", "count", "first"),
    [
        ("breast-cancer", 569, "malignant"),
        ("iris", 150, "setosa"),
        ("wine", 178, "class_0"),
        ("digits", 1797, "0"),
        ("diabetes", 442, "151"),
    ],
)
def test_each_sample_is_a_credited_table_with_a_target(jobs, sample, count, first):
    log = jobs.run("download", sample=sample, data_to=jobs.folder / "out")
    header, *rows = read_rows(jobs.folder / "out")
    assert (header[-1], len(rows), rows[0][-1]) == ("target", count, first)
    assert " by " in log.splitlines()[0]
