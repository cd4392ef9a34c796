"""Times one replica of a small ONNX model directly, through `cubeyard gateway` and through `web`, in turns.

Prints a Markdown table, and exits with 1 if a gateway adds 2 ms or more at the median.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import httpx
import onnx.parser
import psutil
import uvloop
from sqlalchemy import select

from benchmarks.server import COMMAND, Server, running_server
from myapp.home import open_home
from myapp.serving.models import Replica
from myapp.serving.reaching import TOKEN_HEADER
from myapp.settings import Settings

MOST_MILLISECONDS_ADDED = 2
CALLERS = 32
_PATIENCE_SECONDS = 120
_SERVICE = "/projects/default/services/bench"
_MODEL = '<ir_version: 8, opset_import: ["" : 17]> bench (float[N, 16] x) => (float[N, 16] y) { y = Sigmoid(x) }'
_BODY = json.dumps({"inputs": [{"name": "x", "datatype": "FP32", "shape": [1, 16], "data": [0.5] * 16}]})


@dataclass
class Way:
    name: str
    url: httpx.URL
    credential: str
    process: psutil.Process | None = None
    """The gateway's."""
    milliseconds: list[float] = field(default_factory=list)
    rates: list[float] = field(default_factory=list)
    cpu_microseconds: list[float] = field(default_factory=list)

    async def call(self, goes_on: Callable[[int], bool]) -> list[float]:
        """On one connection, with as little of a client as will do, since it shares the cores."""
        request = (
            f"POST {self.url.path}v2/models/bench/infer HTTP/1.1\r\nhost: bench\r\n{self.credential}\r\n"
            f"content-type: application/json\r\ncontent-length: {len(_BODY)}\r\n\r\n{_BODY}"
        ).encode()
        reader, writer = await asyncio.open_connection(self.url.host, self.url.port)
        times: list[float] = []
        with closing(writer):
            while goes_on(len(times)):
                began = time.perf_counter()
                writer.write(request)
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                times.append((time.perf_counter() - began) * 1000)
                if not head.startswith(b"http/1.1 200"):
                    raise RuntimeError(f"{self.name} answered {body!r}")
        return times

    async def saturate(self, seconds: float) -> None:
        began, spent = time.monotonic(), self._cpu_seconds()
        calls = [self.call(lambda _: time.monotonic() < began + seconds) for _ in range(CALLERS)]
        count = sum(map(len, await asyncio.gather(*calls)))
        self.rates.append(count / (time.monotonic() - began))
        self.cpu_microseconds.append((self._cpu_seconds() - spent) / count * 1e6)

    def _cpu_seconds(self) -> float:
        return sum(sum(worker.cpu_times()[:2]) for worker in self.process.children()) if self.process else 0


def _await(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)


@contextmanager
def _service(server: Server) -> Iterator[dict[str, Any]]:
    api, model = server.api, onnx.parser.parse_model(_MODEL).SerializeToString()
    api.post("/projects/default/models/bench/uploads?file_name=model.onnx", content=model).raise_for_status()
    created = api.post("/projects/default/services", json={"name": "bench", "model": "bench"}).raise_for_status()
    try:
        _await(lambda: api.get(f"{_SERVICE}/revisions/1").json()["outcome"] == "Succeeded", "the rollout")
        yield created.json()
    finally:
        api.post(f"{_SERVICE}/stop")  # a replica would outlive the server
        _await(lambda: not api.get(f"{_SERVICE}/replicas?ended=false").json()["items"], "the replica's end")


@contextmanager
def _ways(server: Server, service: dict[str, Any]) -> Iterator[list[Way]]:
    home, key = Path(server.environment["CUBEYARD_HOME"]), f"authorization: Bearer {service['key']}"
    with closing(open_home(Settings(home=home))) as installation, installation.database.read() as session:
        replica = session.scalars(select(Replica).filter_by(phase="Ready")).one()
        token = installation.cipher.decrypt(replica.revision.encrypted_token).decode()
        direct = Way("Directly", httpx.URL(f"http://{replica.address}/"), f"{TOKEN_HEADER}: {token}")
    web = psutil.Process(json.loads((home / "server.json").read_text())["children"]["web"])
    path, command = httpx.URL(service["address"]).path, [*COMMAND, "gateway", "--port=0"]
    with subprocess.Popen(command, env=server.environment, stdout=subprocess.PIPE, text=True) as alone:
        try:
            assert alone.stdout
            url = httpx.URL(alone.stdout.readline().split()[-1])
            yield [
                direct,
                Way("Through `cubeyard gateway`", url.join(path), key, psutil.Process(alone.pid)),
                Way("Through `web`", server.api.base_url.join(path), key, web),
            ]
        finally:
            alone.terminate()


async def _measure(ways: list[Way], turns: int) -> None:
    for way in ways:
        await way.call(lambda count: count < 200)
    for _ in range(10 * turns):
        for way in ways:
            way.milliseconds += (await way.call(lambda count: count <= 100))[1:]
    for _ in range(turns):
        for way in ways:
            await way.saturate(seconds=2)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=3, help="each is 1,000 requests in a row and 2 s of load")
    turns = parser.parse_args().turns
    with running_server() as server, _service(server) as service, _ways(server, service) as ways:
        uvloop.run(_measure(ways, turns))
    direct = median(ways[0].milliseconds)
    print(f"| | Median | Added | p99 | Requests a second, {CALLERS} callers | The gateway's CPU for each |")
    print("|---|---|---|---|---|---|")
    for way in ways:
        middle, slow = median(way.milliseconds), quantiles(way.milliseconds, n=100)[98]
        added = f"{middle - direct:.2f} ms" if way.process else ""
        cpu = f"{median(way.cpu_microseconds):.0f} µs" if way.process else ""
        print(f"| {way.name} | {middle:.2f} ms | {added} | {slow:.2f} ms | {median(way.rates):,.0f} | {cpu} |")
    return int(any(median(way.milliseconds) - direct >= MOST_MILLISECONDS_ADDED for way in ways))


if __name__ == "__main__":
    sys.exit(main())
