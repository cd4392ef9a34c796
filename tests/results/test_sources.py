"""Where a visualisation's content may come from. Every address that is fetched is a server of the test's own."""

import io
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from myapp.errors import InvalidInputError
from myapp.results.visualizations.fetching import fetch, is_allowed
from myapp.results.visualizations.sources import Sources
from myapp.runs.unpacking import UnreadableError
from myapp.settings import load_settings
from myapp.storage.keys import artifact_key
from tests.results.samples import tgz


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.pages, self.asked, self.closing = {}, [], threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path)
        self.send_response(404 if page is None else 302 if isinstance(page, str) else 200)
        if isinstance(page, str):
            self.send_header("Location", page)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(page if isinstance(page, bytes) else b"")
            while self.path == "/endless" and not self.server.closing.wait(0.01):
                self.wfile.write(b".")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def new_site():
    with ExitStack() as stack:

        def start():
            site = stack.enter_context(Site())
            threading.Thread(target=site.serve_forever, args=(0.01,)).start()
            stack.callback(site.shutdown)
            stack.callback(site.closing.set)
            return site

        yield start


def test_only_allowed_hosts_are_asked_also_after_a_redirect(new_site, storage):
    allowed, other = new_site(), new_site()
    allowed.pages = {"/a.tgz": tgz({"a.md": "# 结果".encode()}), "/near": "/a.tgz", "/far": f"http://{other.host}/a"}
    sources = Sources(storage, 1, [allowed.host])
    assert sources.text({"source": f"http://{allowed.host}/near"}) == "# 结果"
    for address in (f"http://{other.host}/a", f"http://{allowed.host}/far", f"http://{allowed.host}@{other.host}/a"):
        with pytest.raises(UnreadableError, match=f"{other.host}, from which .* CUBEYARD_FETCH_HOSTS"):
            sources.text({"source": address})
    assert other.asked == []


@pytest.mark.parametrize(
    ("path", "seconds", "cause"),
    [
        ("/gone", 60, "status 404"),
        ("/loop", 60, "redirects more"),
        ("/big", 60, "limit of 1 MiB"),
        ("/endless", 0.2, "did not arrive"),
    ],
)
def test_a_fetch_is_bounded(new_site, path, seconds, cause):
    site = new_site()
    site.pages = {"/loop": "/loop", "/big": bytes(2 << 20), "/endless": b""}
    with pytest.raises(UnreadableError, match=cause):
        fetch(f"http://{site.host}{path}", [site.host], 1 << 20, seconds)


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("https://DATA.example.org/a", True),
        ("http://data.example.org:80/a", True),
        ("http://data.example.org:8080/a", False),
        ("https://data.example.org.example.net/a", False),
        ("https://a.b.example.com:8443/a", True),
        ("https://notexample.com:8443/a", False),
        ("https://a.example.com/a", False),
        ("ftp://data.example.org/a", False),
    ],
)
def test_the_setting_names_hosts_and_ports(monkeypatch, address, allowed):
    monkeypatch.setenv("CUBEYARD_FETCH_HOSTS", "Data.example.org, *.example.com:8443")
    assert is_allowed(httpx.URL(address), load_settings().fetch_hosts) is allowed


def test_the_setting_refuses_an_address(monkeypatch):
    monkeypatch.setenv("CUBEYARD_FETCH_HOSTS", "https://example.org/data")
    with pytest.raises(InvalidInputError, match="without a scheme"):
        load_settings()


def test_buckets_stand_for_the_projects_own_storage(storage):
    storage.put_stream(artifact_key(1, "run/pod/notes.tgz"), io.BytesIO(tgz({"notes": b"ours"})))
    storage.put_stream(artifact_key(2, "theirs.md"), io.BytesIO(b"theirs"))
    sources = Sources(storage, 1, ())
    for address in (
        "minio://mlpipeline/artifacts/run/pod/notes.tgz",
        "s3://b/run/pod/notes.tgz",
        "gs://b/run/pod/notes.tgz",
    ):
        assert sources.text({"source": address}) == "ours"
    for key in ("theirs.md", "../../2/artifacts/theirs.md", "%2e%2e/%2e%2e/2/artifacts/theirs.md", ""):
        with pytest.raises(UnreadableError, match="storage"):
            sources.text({"source": f"minio://b/{key}"})
