"""Models and services on a real `Server`, through its routes."""

import sys
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil

from tests.harness import PATIENCE, eventually

ECHO = """
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

class Echo(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        body = os.environ.get("WORD", "").encode() + self.rfile.read(int(self.headers.get("content-length", 0)))
        self.send_response(int(os.environ.get("STATUS", 200)))
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

print("listening", flush=True)
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Echo).serve_forever()
"""


def echo(word="", status=200):
    """The fields of a plain service that starts at once, and answers with the word and the request's body."""
    return {"command": [sys.executable, "-S", "-c", ECHO], "environment": {"WORD": word, "STATUS": str(status)}}


def process_at(address):
    """Of a local replica. The kernel's list of sockets may skip one while others come and go."""
    port = int(address.rpartition(":")[2])

    def listeners():
        return [it.pid for it in psutil.net_connections("tcp") if it.status == "LISTEN" and it.laddr.port == port]

    return psutil.Process(eventually(listeners, f"a process at {address}")[0])


class Rig:
    def __init__(self, server, project="default"):
        self.server, self.project = server, project

    def do(self, method, path, **options):
        """The path lies below the project's."""
        response = self.server.api.request(method, f"/projects/{self.project}{path}", **options)
        assert response.is_success, response.text
        return response.content and response.json()

    def register(self, name, file, **query):
        """Upload a file, or an archive of a folder. It gives NAME@NUMBER."""
        file = Path(file)
        options = {"params": {"file_name": file.name, **query}, "content": file.read_bytes()}
        return f"{name}@{self.do('POST', f'/models/{quote(name)}/uploads', **options)['number']}"

    def create(self, name, **fields):
        """A new service, not waited for."""
        return Served(self, self.do("POST", "/services", json={"name": name, **fields}))

    def serve(self, name, **fields):
        """A new service whose first rollout has succeeded."""
        served = self.create(name, **fields)
        served.rolled_out(1)
        return served


class Served:
    """`url` ends with a slash. `key` is its first API key, and `headers` carry it."""

    def __init__(self, rig, created):
        self.rig, self.name, self.key = rig, created["name"], created["key"]
        self.url = str(httpx.URL(rig.server.url).join(created["address"]))
        self.headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def do(self, method, path="", **options):
        """The path lies below the service's own in the API."""
        return self.rig.do(method, f"/services/{quote(self.name)}{path}", **options)

    def view(self):
        return self.do("GET")

    def revision(self, number):
        return self.do("GET", f"/revisions/{number}")

    def replicas(self, *phases, **query):
        """Newest first."""
        found = self.do("GET", "/replicas", params={"limit": 1000, **query})["items"]
        return [each for each in found if not phases or each["phase"] in phases]

    def events(self):
        return self.do("GET", "/events", params={"limit": 1000})["items"]

    def story(self):
        return "\n".join(each["message"] for each in self.events())

    def deploy(self, **fields):
        """The new revision's number, at once."""
        return self.do("POST", "/revisions", json=fields)["number"]

    def change(self, **fields):
        return self.do("PATCH", json=fields)

    def new_key(self, name, **fields):
        return self.do("POST", "/keys", json={"name": name, **fields})["key"]

    def rolled_out(self, number, outcome="Succeeded"):
        """Wait for the end of its rollout, which must be this one."""
        found = self.until(lambda: (it := self.revision(number))["outcome"] != "Pending" and it, f"revision {number}")
        assert found["outcome"] == outcome, self.story()
        return found

    def in_state(self, state):
        return self.until(lambda: (view := self.view())["state"] == state and view, f"the state {state}")

    def until(self, condition, what="the condition"):
        """As `eventually`, and a failure shows the timeline."""
        try:
            return eventually(condition, what)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.story()}") from None

    def call(self, method="GET", path="", headers=None, **options):
        """One request through the gateway."""
        headers = self.headers | (headers or {})
        return httpx.request(method, self.url + path, headers=headers, timeout=PATIENCE, trust_env=False, **options)

    def infer(self, *inputs, **options):
        """Each input is a tensor of the Open Inference Protocol."""
        return self.call("POST", f"v2/models/{quote(self.name)}/infer", json={"inputs": inputs}, **options)

    def delete(self):
        """Replicas outlive the server, so a test ends those that it started."""
        self.do("POST", "/stop")
        self.until(lambda: not self.replicas(ended=False), "its replicas to end")
        self.do("DELETE")
