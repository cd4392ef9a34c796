"""Drives the real `cubeyard` command and server from tests."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

ADMIN_PASSWORD = "correct horse 电池"
PATIENCE = 120  # seconds; only a hang takes this long


def eventually(condition, what="the condition"):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Cli:
    """The command on one home. `cli("token")` runs it to its end; `cli.start("watch")` leaves it running."""

    def __init__(self, home, command=(sys.executable, "-P", "-m", "myapp")):
        self.home = Path(home)
        self.command = command
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("CUBEYARD_")}
        self.env["CUBEYARD_HOME"] = str(home)
        self._started = []

    def __call__(self, *arguments, env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": PATIENCE, **options}
        return subprocess.run(**self._invocation(arguments, env) | options)

    def start(self, *arguments, env=None, **options):
        self._started.append(subprocess.Popen(**self._invocation(arguments, env) | options))
        return self._started[-1]

    def close(self):
        for process in self._started:
            process.terminate()
        for process in self._started:
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()
            process.wait()

    def _invocation(self, arguments, env):
        return {"args": [*self.command, *map(str, arguments)], "env": self.env | (env or {}), "cwd": self.home.parent}


class Server:
    """`cubeyard up`, healthy, on a free port. `api` is an HTTP client for /api/v1 with an admin's token."""

    def __init__(self, cli, *options, port=0, password=ADMIN_PASSWORD, env=None):
        self.cli = cli
        self._log = cli.home.with_name(f"up-{time.monotonic_ns()}.log")
        self._token = None
        env = {"CUBEYARD_ADMIN_PASSWORD": password, **(env or {})}
        with self._log.open("w") as log:
            self.process = cli.start("up", "--port", port, *options, env=env, stdout=log, stderr=log)
        eventually(lambda: "running at" in self.output or self.process.poll() is not None, "the server")
        assert self.process.poll() is None, self.output
        self.url, port = re.search(r"running at (http://\S+:(\d+))", self.output).groups()
        self.port = int(port)
        self.api = httpx.Client(base_url=f"{self.url}/api/v1", auth=self._sign, timeout=PATIENCE, trust_env=False)

    @property
    def output(self):
        return self._log.read_text()

    @property
    def token(self):
        self._token = self._token or self.cli("token", check=True).stdout.strip()
        return self._token

    @property
    def client_env(self):
        """Makes a command talk to this server."""
        return {"CUBEYARD_URL": self.url, "CUBEYARD_TOKEN": self.token}

    def child(self, name):
        """The present `web`, `watch`, `worker` or `beat` process."""

        def find():
            pid = json.loads((self.cli.home / "server.json").read_text())["children"][name]
            with suppress(psutil.NoSuchProcess):
                return pid and not has_ended(process := psutil.Process(pid)) and process

        return eventually(find, name)

    def processes(self):
        """The platform's own processes, without the tasks that `watch` has started."""
        children = [self.child(name) for name in ("web", "watch", "worker", "beat")]
        return [psutil.Process(self.process.pid), *children, *eventually(children[0].children)]

    def wait_until_healthy(self):
        def healthy():
            with suppress(httpx.TransportError):
                return httpx.get(f"{self.url}/healthz", timeout=PATIENCE, trust_env=False).status_code == 200

        eventually(healthy, "/healthz")

    def stop(self):
        self.api.close()
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def _sign(self, request):
        request.headers.setdefault("Authorization", f"Bearer {self.token}")
        return request
