"""Talks to a Jupyter kernel as a browser does."""

import json
import uuid

import httpx
from websockets.sync.client import connect

from tests.harness import PATIENCE


class Jupyter:
    def __init__(self, url, token):
        self.url, self.headers = url, {"Authorization": f"Bearer {token}"}

    def request(self, method, path, **options):
        return httpx.request(
            method, self.url + path, headers=self.headers, timeout=PATIENCE, trust_env=False, **options
        )

    def new_kernel(self, **body):
        return Kernel(self, self.request("POST", "api/kernels", json=body).raise_for_status().json()["id"])

    def connect(self, path, **options):
        options = {"additional_headers": self.headers, "open_timeout": PATIENCE, "proxy": None, **options}
        return connect("ws" + self.url.removeprefix("http") + path, **options)


class Kernel:
    """Each call has a connection of its own, so the browser is closed between them."""

    def __init__(self, jupyter, kernel_id):
        self.jupyter, self.path = jupyter, f"api/kernels/{kernel_id}"

    @property
    def state(self):
        return self.jupyter.request("GET", self.path).json()["execution_state"]

    def run(self, code):
        """What it printed."""
        printed = ""
        for message in self.ask("execute_request", {"code": code, "silent": False}):
            assert message["msg_type"] != "error", message["content"]["evalue"]
            printed += message["content"].get("text", "") if message["msg_type"] == "stream" else ""
        return printed.strip()

    def begin(self, code):
        for message in self.ask("execute_request", {"code": f"print(flush=True)\n{code}", "silent": False}):
            if message["msg_type"] == "stream":
                return

    def ask(self, kind, content, channel="shell"):
        """Its answers, until it says that it is idle."""
        header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": "test", "username": "", "version": "5.3"}
        request = {"header": header, "parent_header": {}, "metadata": {}, "content": content, "channel": channel}
        with self.jupyter.connect(f"{self.path}/channels?session_id={uuid.uuid4().hex}") as socket:
            socket.send(json.dumps(request))
            while True:
                message = json.loads(socket.recv(PATIENCE))
                if message["parent_header"].get("msg_id") == header["msg_id"]:
                    if message["content"].get("execution_state") == "idle":
                        return
                    yield message
