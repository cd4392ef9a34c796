"""A real `cubeyard up` on a throwaway home, for the benchmarks to talk to."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx
import psutil

COMMAND = (sys.executable, "-m", "myapp")
_PATIENCE_SECONDS = 900
_OTHER_INSTALLATION = [
    f"CUBEYARD_{name}" for name in ("URL", "TOKEN", "DATABASE_URL", "BROKER_URL", "ONLINE_STORE_URL")
]


@dataclass(frozen=True)
class Server:
    api: httpx.Client
    process: psutil.Process
    environment: dict[str, str]

    def run(self, spec: dict[str, Any], **metadata: Any) -> tuple[float, dict[str, Any]]:
        """The seconds from before the submission until the API shows the run's end, and the run."""
        head = {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Workflow",
            "metadata": {"generateName": "bench-", **metadata},
        }
        start = time.monotonic()
        run = self.api.post("/runs", json={"workflow": {**head, "spec": spec}}).raise_for_status().json()["run"]
        while not run["finished_at"]:
            waited = time.monotonic() - start
            if waited > _PATIENCE_SECONDS:
                raise TimeoutError(f"{run['name']} has not ended: {run['cause']}")
            time.sleep(max(0.02, waited / 50))
            run = self.api.get(f"/runs/{run['id']}").raise_for_status().json()
        if run["phase"] != "Succeeded":
            raise RuntimeError(f"{run['name']} ended as {run['phase']}: {run['cause']}")
        return time.monotonic() - start, run


@contextmanager
def running_server() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        environment = {name: value for name, value in os.environ.items() if name not in _OTHER_INSTALLATION}
        environment |= {"CUBEYARD_HOME": folder, "CUBEYARD_ADMIN_PASSWORD": os.urandom(12).hex()}
        token = subprocess.check_output([*COMMAND, "token"], env=environment, text=True).strip()
        url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {token}"}
        quiet = subprocess.DEVNULL
        with (
            subprocess.Popen([*COMMAND, "up", "--port", str(port)], env=environment, stdout=quiet, stderr=quiet) as up,
            httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=_PATIENCE_SECONDS, trust_env=False) as api,
        ):
            try:
                _wait_until_healthy(api, url, up)
                yield Server(api, psutil.Process(up.pid), environment)
            finally:
                up.terminate()


def _wait_until_healthy(api: httpx.Client, url: str, up: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while up.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if api.get(f"{url}/healthz").status_code == 200:
                return
        time.sleep(0.05)
    raise RuntimeError("cubeyard up did not start. Run it by hand to see why.")
