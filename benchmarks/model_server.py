"""Serves one small ONNX model by `cubeyard serve`, MLServer and KServe's Python server, and loads each with wrk.

The peers are installed once, under $PEERS_HOME. Prints Markdown tables, and exits with 1 if the target is missed.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import httpx
import numpy as np
import onnx
import onnxruntime
import psutil
from onnx import TensorProto, helper, numpy_helper

from benchmarks import peers

LEAST_TIMES_FASTER = 2
FEATURES, HIDDEN, CLASSES = 32, 64, 10
_BODIES = 256
_INFER = "/v2/models/m/infer"

# Neither peer has a runtime for ONNX in its own process, so each gets the shortest one that its documents suggest.
_SESSION = """
import functools, onnxruntime
@functools.cache
def session():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession("model.onnx", options, providers=["CPUExecutionProvider"])
"""
_MLSERVER = """
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceResponse
class Onnx(MLModel):
    async def predict(self, request):
        [y] = session().run(None, {"x": NumpyCodec.decode_input(request.inputs[0])})
        return InferenceResponse(model_name=self.name, outputs=[NumpyCodec.encode_output("y", y)])
"""
_KSERVE = """
import logging, kserve, uvicorn
class Loopback(uvicorn.Config):  # KServe has no setting for its host
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options | {"host": "127.0.0.1", "access_log": False})
uvicorn.Config = Loopback
logging.disable(logging.INFO)  # or it writes two lines for each request
class Onnx(kserve.Model):
    async def predict(self, request, headers=None):
        [y] = session().run(None, {"x": request.inputs[0].as_numpy()})
        output = kserve.InferOutput("y", list(y.shape), "FP32", y.ravel().tolist())
        return kserve.InferResponse(request.id or "", self.name, [output])
if __name__ == "__main__":
    model = Onnx("m")
    model.ready = True
    kserve.ModelServer(enable_grpc=False, enable_latency_logging=False).start([model])
"""
WRK = """
local requests, sent = {}, 0
function init()
  wrk.headers["Content-Type"] = "application/json"
  for body in io.lines("bodies") do
    table.insert(requests, wrk.format("POST", nil, nil, body))
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout)
end
"""


class Figures(NamedTuple):
    rate: float
    median_ms: float
    p99_ms: float
    cpu_us: float


@dataclass
class Contender:
    label: str
    url: str
    process: psutil.Process
    path: str = _INFER
    headers: dict[str, str] = field(default_factory=dict)
    rounds: dict[int, list[Figures]] = field(default_factory=dict)
    """By the number of connections."""

    def figures(self, connections: int) -> Figures:
        return Figures(*map(median, zip(*self.rounds[connections], strict=True)))

    def total(self, of: Callable[[psutil.Process], float]) -> float:
        return sum(map(of, [self.process, *self.process.children(recursive=True)]))


def write_model(path: Path) -> None:
    random = np.random.default_rng(0)
    shapes = {"w1": (FEATURES, HIDDEN), "b1": (HIDDEN,), "w2": (HIDDEN, CLASSES), "b2": (CLASSES,)}
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["x", "w1", "b1"], ["sum"]),
            helper.make_node("Relu", ["sum"], ["hidden"]),
            helper.make_node("Gemm", ["hidden", "w2", "b2"], ["logits"]),
            helper.make_node("Softmax", ["logits"], ["y"]),
        ],
        "perceptron",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", FEATURES])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["batch", CLASSES])],
        [numpy_helper.from_array(random.normal(0, 0.2, shape).astype("f"), name) for name, shape in shapes.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), path)


def body_of(row: Any) -> str:
    return json.dumps({"inputs": [{"name": "x", "datatype": "FP32", "shape": [1, FEATURES], "data": row.tolist()}]})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def start(label: str, command: list[str | Path], port: int, files: dict[str, str], top: Path) -> Contender:
    folder = Path(tempfile.mkdtemp(dir=top))
    shutil.copy(top / "model.onnx", folder)
    for name, text in files.items():
        (folder / name).write_text(text)
    env = {"PATH": os.defpath, "HOME": str(folder), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1", "OTEL_SDK_DISABLED": "true"}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    url = f"http://127.0.0.1:{port}"

    def is_ready() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"{label} has ended:\n{(folder / 'log').read_text()}")
        try:
            return httpx.get(f"{url}/v2/models/m/ready", trust_env=False).is_success
        except httpx.TransportError:
            return False

    peers.until(is_ready)
    return Contender(label, url, psutil.Process(process.pid))


def installed(name: str) -> tuple[Path, str]:
    """The folder of its programs, and its version."""
    if not (version := peers.HOME / name / "venv/VERSION").exists():
        peers.setup(name)
    return version.with_name("bin"), version.read_text().strip()


def start_cubeyard(top: Path, label: str, *more: str) -> Contender:
    port = free_port()
    flags = ["--name", "m", "--port", str(port), "--threads", "1", *more]
    return start(label, [sys.executable, "-m", "myapp", "serve", "model.onnx", *flags], port, {}, top)


def start_mlserver(top: Path, batch: int) -> Contender:
    """It predicts in the server's own process, which spares it a queue, and without logs or metrics."""
    (programs, version), port = installed("mlserver"), free_port()
    server = {"host": "127.0.0.1", "http_port": port, "grpc_port": free_port(), "metrics_endpoint": None}
    server |= {"debug": False, "parallel_workers": 0, "gzip_enabled": False}
    model = {"name": "m", "implementation": "runtime.Onnx", "max_batch_size": batch, "max_batch_time": batch and 0.001}
    files = {"settings.json": json.dumps(server), "model-settings.json": json.dumps(model)}
    label = f"MLServer {version}" + (", batching" if batch else "")
    return start(label, [programs / "mlserver", "start", "."], port, files | {"runtime.py": _SESSION + _MLSERVER}, top)


def start_kserve(top: Path, workers: int) -> Contender:
    (programs, version), port = installed("kserve"), free_port()
    command: list[str | Path] = [programs / "python", "runtime.py", f"--http_port={port}", f"--workers={workers}"]
    label = f"KServe {version}" + (f", {workers} workers" if workers > 1 else "")
    return start(label, command, port, {"runtime.py": _SESSION + _KSERVE}, top)


def check_answers(contender: Contender, rows: Any, expected: Any) -> None:
    with httpx.Client(base_url=contender.url, headers={"content-type": "application/json"}, trust_env=False) as client:
        answers = [client.post(_INFER, content=body_of(row)).raise_for_status().json() for row in rows]
    served = [answer["outputs"][0]["data"] for answer in answers]
    np.testing.assert_allclose(served, expected, rtol=1e-4, err_msg=contender.label)


def load(contender: Contender, connections: int, seconds: int, top: Path) -> Figures:
    def cpu_seconds() -> float:
        return contender.total(lambda process: sum(process.cpu_times()[:2]))

    before = cpu_seconds()
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", "load.lua", contender.url + contender.path]
    command += [f"-H{name}: {value}" for name, value in contender.headers.items()]
    summary = subprocess.check_output(command, cwd=top, text=True).splitlines()[-1]
    requests, microseconds, middle, p99, errors = map(float, summary.split())
    if errors or not requests:
        raise RuntimeError(f"{contender.label} failed {errors:.0f} of {requests:.0f} requests.")
    return Figures(requests / microseconds * 1e6, middle / 1000, p99 / 1000, (cpu_seconds() - before) / requests * 1e6)


def report(contenders: list[Contender], connections: int) -> bool:
    print(f"| Connections: {connections} | Requests a second | Median | p99 | CPU a request | Memory (PSS) |")
    print("|---|---:|---:|---:|---:|---:|")
    for each in contenders:
        rate, middle, p99, cpu = each.figures(connections)
        memory = each.total(lambda process: process.memory_full_info().pss) / 2**20
        print(f"| {each.label} | {rate:,.0f} | {middle:.2f} ms | {p99:.2f} ms | {cpu:.0f} µs | {memory:.0f} MiB |")
    ours, _unbatched, *others = (each.figures(connections) for each in contenders)
    times, best_p99 = ours.rate / max(each.rate for each in others), min(each.p99_ms for each in others)
    print(f"\n{times:.1f} times the fastest peer, with a p99 of {ours.p99_ms:.2f} ms against {best_p99:.2f} ms.\n")
    return times >= LEAST_TIMES_FASTER and ours.p99_ms <= best_p99


def compare(top: Path, connections: int, rounds: int, seconds: int) -> bool:
    write_model(top / "model.onnx")
    rows = np.random.default_rng(1).normal(size=(_BODIES, FEATURES)).round(4)
    (top / "bodies").write_text("\n".join(map(body_of, rows)))
    (top / "load.lua").write_text(WRK)
    [expected] = onnxruntime.InferenceSession(top / "model.onnx").run(None, {"x": rows.astype("f")})
    contenders = [start_cubeyard(top, "Cubeyard"), start_cubeyard(top, "Cubeyard, not batching", "--max-batch-size=1")]
    contenders += [start_mlserver(top, 0), start_mlserver(top, connections), start_kserve(top, 1), start_kserve(top, 2)]
    for each in contenders:
        check_answers(each, rows[:32], expected[:32])
        load(each, connections, 1, top)
    for count, duration in [(connections, seconds)] * rounds + [(1, 2)]:
        for each in contenders:  # in turns, so that a slow spell of the machine falls on all
            each.rounds.setdefault(count, []).append(load(each, count, duration, top))
    is_met = report(contenders, connections)
    report(contenders, 1)
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connections", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=3)
    options = parser.parse_args()
    if not shutil.which("wrk"):
        parser.error("wrk makes the load, and is not on PATH. Install it, as with `apt-get install wrk`.")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n", flush=True)
    with tempfile.TemporaryDirectory() as top:
        try:
            is_met = compare(Path(top), options.connections, options.rounds, options.seconds)
        finally:
            peers.stop_all()
    print("The target is met." if is_met else "The target is missed.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
