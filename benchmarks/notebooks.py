"""Times a notebook's start beside bare JupyterLab's, what the proxy adds to a kernel, and the API under 200 streams.

Prints Markdown tables, and exits with 1 if a target is missed.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import httpx
from sqlalchemy import select
from websockets.sync.client import ClientConnection, connect

from benchmarks.server import Server, running_server
from myapp.home import open_home
from myapp.settings import Settings
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.targets import base_path, target_of

MOST_SECONDS_LATER = 1
MOST_MILLISECONDS_ADDED = 5
MOST_MILLISECONDS_TO_ANSWER = 100
STREAMS = 200
_PATIENCE_SECONDS = 120
_TURNS, _SAMPLES_A_TURN = 10, 50


@dataclass(frozen=True)
class Jupyter:
    """One way to a JupyterLab."""

    url: str
    headers: dict[str, str]

    def client(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, headers=self.headers, timeout=_PATIENCE_SECONDS, trust_env=False)

    def socket(self, path: str) -> ClientConnection:
        return connect(f"ws{self.url.removeprefix('http')}{path}", additional_headers=self.headers, proxy=None)

    def await_answer(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self.client() as client:
            while time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    if client.get("api/status").is_success:
                        return
                time.sleep(0.025)
        raise TimeoutError(f"JupyterLab does not answer at {self.url}")


def start_bare() -> float:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], uuid.uuid4().hex
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    with tempfile.TemporaryDirectory() as home:
        environment, quiet = {**os.environ, "HOME": home, "JUPYTER_TOKEN": token}, subprocess.DEVNULL
        start = time.monotonic()
        with subprocess.Popen(command, env=environment, cwd=home, stdout=quiet, stderr=quiet) as process:
            try:
                Jupyter(f"http://127.0.0.1:{port}/", {"Authorization": f"token {token}"}).await_answer()
                return time.monotonic() - start
            finally:
                process.terminate()


@contextmanager
def notebook(server: Server) -> Iterator[str]:
    """The id of a new one that answers through the proxy."""
    uid = server.api.post("/projects/default/notebooks", json={}).raise_for_status().json()["id"]
    try:
        proxied(server, uid).await_answer()
        yield uid
    finally:  # it would outlive the server
        server.api.post(f"/workloads/{uid}/stop").raise_for_status()
        while server.api.get(f"/workloads/{uid}").json()["phase"] not in AT_REST:
            time.sleep(0.1)


def start_ours(server: Server) -> float:
    start = time.monotonic()
    with notebook(server):
        return time.monotonic() - start


def proxied(server: Server, uid: str) -> Jupyter:
    return Jupyter(
        str(server.api.base_url.join(base_path(uid))), {"Authorization": server.api.headers["Authorization"]}
    )


def direct(server: Server, uid: str) -> Jupyter:
    settings = Settings(home=Path(server.environment["CUBEYARD_HOME"]), database_url=None, broker_url=None)
    with closing(open_home(settings)) as installation, installation.database.read() as session:
        target = target_of(session, installation.cipher, session.scalars(select(Workload).filter_by(uid=uid)).one())
    url = f"http://{target.address}:{target.spec['port']}{base_path(uid)}"
    return Jupyter(url, {"Authorization": f"Bearer {target.token}"})


def milliseconds(action: Callable[[], object], count: int = _SAMPLES_A_TURN) -> list[float]:
    times = []
    for _ in range(count + 1):
        start = time.perf_counter()
        action()
        times.append((time.perf_counter() - start) * 1000)
    return times[1:]


def run_cell(channels: ClientConnection) -> None:
    """Until its result, its reply and the kernel's idleness have all come back."""
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "session": "bench", "version": "5.3"}
    content = {"code": "1 + 1", "silent": False, "store_history": False}
    channels.send(
        json.dumps({"channel": "shell", "header": header, "parent_header": {}, "metadata": {}, "content": content})
    )
    awaited = {"execute_result", "execute_reply", "idle"}
    while awaited:
        message = json.loads(channels.recv(_PATIENCE_SECONDS))
        if message["parent_header"].get("msg_id") == header["msg_id"]:
            awaited.discard(message["content"].get("execution_state", message["msg_type"]))


def time_cells(way: Jupyter, kernel: str) -> list[float]:
    with way.socket(f"api/kernels/{kernel}/channels") as channels:
        return milliseconds(lambda: run_cell(channels))


def time_requests(way: Jupyter) -> list[float]:
    with way.client() as client:
        return milliseconds(lambda: client.get("api").raise_for_status())


def compare(name: str, ways: tuple[Jupyter, Jupyter], measure: Callable[[Jupyter], list[float]]) -> float:
    """The ways take turns, so that a busy moment hits both."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(_TURNS):
        for way, own in zip(ways, times, strict=True):
            own += measure(way)
    added = median(times[1]) - median(times[0])
    print(f"| {name} | {summary(times[0])} | {summary(times[1])} | {added:.2f} |", flush=True)
    return added


def summary(times: list[float]) -> str:
    return f"{median(times):.2f} ({slow_end(times):.2f})"


def slow_end(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def time_api(server: Server, uid: str) -> float:
    """Half of the streams are WebSockets through the proxy, and half are server-sent events of the API."""

    def measure(name: str, before: Callable[[], object] = lambda: None) -> float:
        times = []
        for _ in range(_TURNS):
            before()
            times += milliseconds(lambda: server.api.get("/projects/default/workloads").raise_for_status())
            time.sleep(0.3)
        print(f"| {name} | {summary(times)} |", flush=True)
        return slow_end(times)

    def revoke_a_token() -> None:
        token = server.api.post("/tokens", json={"name": "bench"}).raise_for_status().json()
        server.api.delete(f"/tokens/{token['id']}").raise_for_status()

    measure("With no streams")
    way, limits = proxied(server, uid), httpx.Limits(max_connections=None)
    with ExitStack() as stack:
        client = stack.enter_context(httpx.Client(headers=way.headers, limits=limits, timeout=None, trust_env=False))
        sockets = [stack.enter_context(way.socket("api/events/subscribe")) for _ in range(STREAMS // 2)]
        for _ in range(STREAMS // 2):
            stack.enter_context(client.stream("GET", f"{server.api.base_url}workloads/{uid}/stream")).raise_for_status()
        slowest = max(
            measure(f"With {STREAMS} streams"),
            measure("The same, each time just after all were told to check their rights", revoke_a_token),
        )
        if not all(each.ping().wait(_PATIENCE_SECONDS) for each in sockets):
            raise RuntimeError("A WebSocket has not stayed open.")
    return slowest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n", flush=True)
    with running_server() as server:
        time.sleep(2)
        first, *pairs = [(start_bare(), start_ours(server)) for _ in range(options.repeats + 1)]
        bare, ours = map(median, zip(*pairs, strict=True))
        print("| Seconds until it answers | Bare JupyterLab | A new notebook | Later by |\n|---|---|---|---|")
        print(f"| The first of a new home | {first[0]:.2f} | {first[1]:.2f} | {first[1] - first[0]:.2f} |")
        print(f"| Median of the next {options.repeats} | {bare:.2f} | {ours:.2f} | {ours - bare:.2f} |", flush=True)
        with notebook(server) as uid:
            ways = direct(server, uid), proxied(server, uid)
            with ways[1].client() as client:
                kernel = client.post("api/kernels").raise_for_status().json()["id"]
            print("\n| Milliseconds, median (95th percentile) | Direct | Proxied | Added |\n|---|---|---|---|")
            added = compare("A cell's round trip", ways, lambda way: time_cells(way, kernel))
            compare("An HTTP request", ways, time_requests)
            print("\n| An API request | Milliseconds, median (95th percentile) |\n|---|---|")
            slowest = time_api(server, uid)
    return int(
        ours - bare >= MOST_SECONDS_LATER or added >= MOST_MILLISECONDS_ADDED or slowest >= MOST_MILLISECONDS_TO_ANSWER
    )


if __name__ == "__main__":
    sys.exit(main())
