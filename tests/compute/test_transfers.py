import base64
import json
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from myapp.engine.events import Started
from tests.compute.harness import Machine, sh, tgz, until

SECRETS = {"s": {"user": b"me", "token": b"t0ken"}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append(self.path)
        if self.path == "/held":
            self.server.release.wait(60)
        echo = json.dumps([self.command, self.headers.get("Authorization"), self.headers.get("X-A"), body]).encode()
        content = {"/archive": tgz(("d/f", b"packed")), "/huge": b"x" * 1_100_000}.get(self.path, echo)
        status = self.path[1:].partition("?")[0]
        self.send_response(int(status) if status.isdigit() else 200)
        self.send_header("x-answer", "yes")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.seen, running.release = [], threading.Event()
        running.url = f"http://127.0.0.1:{running.server_port}"
        running.handle_error = lambda *_: None  # a client that gave up
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.release.set()
        running.shutdown()


@pytest.fixture
def caller(tmp_path):
    """An http template has no paths, so one way of isolation is enough."""
    machine = Machine(tmp_path / "home")
    yield machine
    machine.close()


def secret(key):
    return {"name": "s", "key": key}


def test_a_request_carries_its_parts_and_meets_its_condition(caller, server):
    call = {
        "url": f"{server.url}/418",
        "method": "POST",
        "body": "训练",
        "headers": [
            {"name": "Authorization", "valueFrom": {"secretKeyRef": secret("token")}},
            {"name": "X-A", "value": "1"},
        ],
        "successCondition": "response.statusCode == 418 && response.headers['X-Answer'] == ['yes'] "
        "&& request.body != ''",
    }
    assert json.loads(caller.result({"http": call}, secrets=SECRETS)) == ["POST", "t0ken", "1", "训练"]


def test_a_request_that_goes_wrong_says_how(caller, server):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        cases = [
            ({"url": f"{server.url}/503"}, "Failed", "received non-2xx response code: 503"),
            ({"url": server.url, "successCondition": "response.statusCode == 201"}, "Failed", "evaluated false"),
            ({"url": server.url, "successCondition": "response.statusCode"}, "Error", "neither true nor false"),
            ({"url": f"{server.url}/held", "timeoutSeconds": 1}, "Failed", "within 1 s"),
            ({"url": f"{server.url}/huge"}, "Error", "larger than the limit"),
            ({"url": f"http://127.0.0.1:{unlistening.getsockname()[1]}"}, "Failed", "could not be made"),
        ]
        for task, phase, words in [(caller.start({"http": call}), *wanted) for call, *wanted in cases]:
            ended = caller.wait(task)
            assert (ended.phase, words in ended.message) == (phase, True), ended


def test_a_request_outlives_its_backend_and_is_made_once(caller, server):
    task = caller.start({"http": {"url": f"{server.url}/held"}})
    caller.wait(task, Started)
    until(lambda: server.seen)
    caller.close()
    server.release.set()
    successor = Machine(caller.home)
    successor.call(successor.backend.start, task)
    ended = successor.wait(task)
    successor.close()
    assert (ended.phase, server.seen) == ("Succeeded", ["/held"])


def test_downloads_are_unpacked_and_may_be_optional(new_machine, server):
    login = {"basicAuth": {"usernameSecret": secret("user"), "passwordSecret": secret("token")}}
    artifacts = [
        {"name": "a", "path": "/in/a", "http": {"url": f"{server.url}/archive"}},
        {
            "name": "b",
            "path": "/in/b",
            "http": {"url": server.url, "auth": login, "headers": [{"name": "X-A", "value": "1"}]},
        },
        {"name": "c", "path": "/in/c", "http": {"url": f"{server.url}/404"}, "optional": True},
    ]
    template = {"container": sh("test ! -e /in/c; cat /in/a/f /in/b"), "inputs": {"artifacts": artifacts}}
    echo = json.dumps(["GET", f"Basic {base64.b64encode(b'me:t0ken').decode()}", "1", ""])
    assert new_machine().result(template, secrets=SECRETS) == "packed" + echo


@pytest.mark.parametrize(("status", "reason"), [(404, "InputNotFound"), (500, "InputUnreadable")])
def test_a_failed_download_keeps_the_task_from_starting(caller, server, status, reason):
    artifact = {"name": "a", "path": "/a", "http": {"url": f"{server.url}/{status}"}}
    task = caller.start({"container": sh("true"), "inputs": {"artifacts": [artifact]}})
    ended = caller.wait(task)
    assert (ended.phase, ended.diagnosis.reason, caller.reports_of(task, Started)) == ("Error", reason, [])


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_artifact_is_checked_out_at_its_revision(caller, tmp_path):
    repository = tmp_path / "repository"
    repository.mkdir()
    commit = "git add f; git -c user.name=t -c user.email=t@example.org -c commit.gpgsign=false commit -qm c"
    script = f"git init -q; echo old > f; {commit}; git branch v1; echo new > f; {commit}"
    subprocess.run(["sh", "-ec", script], cwd=repository, check=True)
    artifacts = [
        {"name": "old", "path": "/src/old", "git": {"repo": str(repository), "revision": "v1"}},
        {"name": "new", "path": "/src/new", "git": {"repo": repository.as_uri(), "depth": 1}},
    ]
    assert (
        caller.result({"container": sh("cat /src/old/f /src/new/f"), "inputs": {"artifacts": artifacts}}) == "old\nnew"
    )


def test_a_failed_download_names_its_url_without_secrets(caller, server):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        for place in (f"127.0.0.1:{unlistening.getsockname()[1]}/e.tgz", f"127.0.0.1:{server.server_port}/404"):
            artifact = {"name": "a", "path": "/a", "http": {"url": f"http://me:hunter2@{place}?key=hunter2"}}
            ended = caller.run({"container": sh("true"), "inputs": {"artifacts": [artifact]}})
            assert f"http://{place}" in ended.diagnosis.cause
            assert "URL" in ended.diagnosis.next_step
            assert "hunter2" not in repr(ended)
