"""The program that brings a model into a pod, against a server that misbehaves as it is told to."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cubeyard.serving.fetching import BROKEN, UNREACHABLE, FetchError, fetch, main, packed

CONTENT = bytes(range(256)) * 40
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.faults.pop(0) if self.server.faults else None
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.server.starts.append(start)
        status, body = (200, CONTENT) if fault == "no range" else (206, CONTENT[start:])
        if self.headers["Authorization"] != "Bearer right":
            status, body = 401, b'{"error": {"message": "The token is wrong."}}'
        self.send_response(503 if fault == "busy" else status)
        self.send_header("ETag", '"a page"' if fault == "sign-in" else f'"{CHECKSUM}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:1000], "damaged": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def files():
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.faults, server.starts = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def order(files, *paths, token="right", generated=None):
    wanted = [{"path": path, "size": len(CONTENT), "sha256": CHECKSUM} for path in paths]
    url = f"http://127.0.0.1:{files.server_port}/"
    return {"url": url, "token": token, "files": wanted, "generated": generated or {}}


def contents(folder):
    return {str(each.relative_to(folder)): each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def test_equal_files_come_once_and_a_second_run_asks_for_nothing(files, tmp_path):
    wanted = order(files, "a/权重 1", "b", generated={"c/config": "名"})
    wanted["files"].append({"path": "empty", "size": 0, "sha256": hashlib.sha256().hexdigest()})
    for _ in range(2):
        fetch(wanted, tmp_path)
        assert contents(tmp_path) == {"a/权重 1": CONTENT, "b": CONTENT, "c/config": "名".encode(), "empty": b""}
    assert files.starts == [0]


def test_a_broken_download_goes_on_where_it_was(files, tmp_path):
    files.faults = ["cut", "busy", "cut", "no range"]
    fetch(order(files, "model"), tmp_path)
    assert (contents(tmp_path), files.starts) == ({"model": CONTENT}, [0, 1000, 1000, 2000])


@pytest.mark.parametrize(
    ("fault", "path", "code", "words"),
    [
        ("damaged", "model", BROKEN, "does not match its checksum"),
        ("sign-in", "model", UNREACHABLE, "something other than Cubeyard answers"),
        ("busy", "model", UNREACHABLE, "HTTP 503"),
        (None, "../model", BROKEN, "leads out of"),
    ],
)
def test_what_cannot_be_had_is_named_and_never_takes_the_file_s_place(files, tmp_path, fault, path, code, words):
    files.faults = [fault]
    with pytest.raises(FetchError, match=words) as raised:
        fetch(order(files, path), tmp_path / "inner", patience_seconds=0)
    assert raised.value.code == code
    assert not list(tmp_path.rglob("model"))


def test_a_refusal_ends_the_program_at_once_with_the_platform_s_words(files, tmp_path, capsys):
    (tmp_path / "order").write_bytes(packed(order(files, "model", token="wrong")))
    assert main(str(tmp_path / "order"), str(tmp_path / "inner")) == BROKEN
    assert capsys.readouterr().err == "The file 'model' is not given out: The token is wrong.\n"
    assert files.starts == [0]
