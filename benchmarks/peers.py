#!/usr/bin/env python3
"""Baselines of one-machine orchestrators (Linux, Python 3.11). Every task runs `true` as a subprocess.

peers.py setup NAME           fresh venv under $PEERS_HOME (default: peers in the temporary folder), newest release
peers.py run NAME WORKLOAD N  one JSON line; WORKLOAD is single, chain, fan (N + a join), noop or idle
noop: a chain of Python functions that do nothing.
idle: wall_s is the first start; PSS is read 2N seconds later. A failed run leaves $PEERS_HOME/tmp*/log.
"""

import argparse
import ctypes
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, CalledProcessError, Popen, check_call, check_output
from typing import Any
from urllib import request

HOME = Path(os.environ.get("PEERS_HOME", Path(tempfile.gettempdir(), "peers"))).resolve()
PACKAGES = {"dagster": ["dagster", "dagster-webserver"], "airflow": ["apache-airflow"], "floor": []}  # else its name
PACKAGES |= {name: [name, "onnxruntime", "httptools", "uvloop"] for name in ("mlserver", "kserve")}  # model_server.py
Submit = Callable[[str], dict[str, float] | None]  # runs graph "warm" or "bench" to its end

PREFECT = """from prefect import flow, task, task_runners
@flow(task_runner=task_runners.ThreadPoolTaskRunner(max_workers=2))
def pipeline(name):
    step, tasks = task(true), []
    for ups in GRAPHS[name]: tasks.append(step.submit(wait_for=[tasks[u] for u in ups]))
    for future in tasks: future.result()
for line in sys.stdin: pipeline(line.strip()); print("done", flush=True)
"""
DAGSTER = """import dagster as dg
@dg.op(ins={"after": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
def step(): true()
jobs, executor = [], dg.in_process_executor if %s else dg.multiprocess_executor.configured({"max_concurrent": 2})
for name, graph in GRAPHS.items():
    @dg.job(name=name, executor_def=executor)
    def job():
        tasks = []
        for i, ups in enumerate(graph): tasks.append(step.alias(f"t{i}")(after=[tasks[u] for u in ups]))
    jobs.append(job)
defs = dg.Definitions(jobs=jobs)
"""
DAGSTER_YAML = """{telemetry: {enabled: false}, nux: {enabled: false},  # and launch at once, without the queue's poll:
run_coordinator: {module: dagster._core.run_coordinator, class: DefaultRunCoordinator}}"""
AIRFLOW = """from airflow.sdk import DAG
from airflow.providers.standard.operators.python import PythonOperator
for name, graph in GRAPHS.items():
    with DAG(name, schedule=None, is_paused_upon_creation=False):
        tasks = [PythonOperator(task_id=f"t{i}", python_callable=true) for i in range(len(graph))]
        for task, ups in zip(tasks, graph): task.set_upstream([tasks[u] for u in ups])
"""
KFP = """from kfp import dsl, local
local.init(runner=local.SubprocessRunner(use_venv=False))
@dsl.component(base_image="python:3.11", install_kfp_package=False)  # else every task runs pip
def step():
    %s
@dsl.pipeline
def pipeline():
    tasks, graph = [], GRAPHS[sys.argv[1]]
    if len(graph[-1]) > 1:  # a fan: only ParallelFor runs tasks side by side
        with dsl.ParallelFor(graph[-1], parallelism=2): tasks, graph = [step()], [[0]]
    for ups in graph: tasks.append(step().after(*[tasks[u] for u in ups]))
pipeline()
"""


def descendants() -> dict[int, float]:
    """Map each process below this one to its CPU seconds, its reaped children's included."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    pids = [os.getpid()]
    for parent in pids:
        pids.extend(pid for pid, stat in stats.items() if int(stat[1]) == parent)
    return {pid: sum(map(int, stats[pid][11:15])) / os.sysconf("SC_CLK_TCK") for pid in pids[1:]}


def stop_all() -> None:
    """End every process this script started, by id: SIGTERM, then SIGKILL after five seconds."""
    deadline, asked = time.monotonic() + 5, set[int]()
    while pids := descendants():
        for pid in pids:
            with suppress(ProcessLookupError, ChildProcessError):
                if (late := time.monotonic() > deadline) or pid not in asked:
                    os.kill(pid, signal.SIGKILL if late else signal.SIGTERM)
                os.waitpid(pid, os.WNOHANG)
        asked.update(pids)
        time.sleep(0.05)


def until(poll: Callable[[], object], want: object = True, limit: float = 180) -> None:
    """Poll until it gives `want`; backs off so that it adds at most 50 ms or 2% of the wait."""
    start = time.monotonic()
    while (waited := time.monotonic() - start) < limit:
        with suppress(OSError):  # not listening yet, or not found yet
            if (seen := poll()) == want:
                return
            if seen in ("failed", "FAILURE", "CANCELED"):
                raise RuntimeError(f"the run ended as {seen}")
        time.sleep(max(0.05, waited / 50))
    raise TimeoutError(f"not done after {limit} s")


class Peer:
    def __init__(self, name: str, workload: str, n: int) -> None:
        """Make a throwaway state directory, a loopback port and an environment that inherits nothing."""
        self.name, self.workload, self.venv = name, workload, HOME / name.partition("-")[0] / "venv"
        self.version, self.state = (self.venv / "VERSION").read_text().strip(), Path(tempfile.mkdtemp(dir=HOME))
        shapes = {"chain": [[i - 1] if i else [] for i in range(n)], "fan": [*([] for _ in range(n)), list(range(n))]}
        shapes["noop"] = shapes["chain"]
        self.graphs: dict[str, list[list[int]]] = {"warm": [[]], "bench": shapes.get(workload, [[]])}  # upstreams
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = str(probe.getsockname()[1])
        self.url, self.headers = f"http://127.0.0.1:{self.port}", {"Content-Type": "application/json"}
        self.env = {"PATH": f"{self.venv}/bin:/usr/bin:/bin", "HOME": str(self.state), "TMPDIR": str(self.state)}
        self.env |= {"USER": "bench", "LANG": "C.UTF-8", "DO_NOT_TRACK": "1", "OTEL_SDK_DISABLED": "true"}

    def write(self, body: str, file: str = "flow.py") -> None:
        work = "pass" if self.workload == "noop" else "subprocess.run(['true'], check=True)"
        head = f"import subprocess, sys\nGRAPHS = {self.graphs}\ndef true(): {work}\n"
        (self.state / file).write_text(head + body)

    def spawn(self, command: str, pipe: bool = False) -> Popen[bytes]:
        with (self.state / "log").open("a") as log:
            out = PIPE if pipe else log.fileno()
            return Popen(command.split(), bufsize=0, stdin=PIPE, stdout=out, stderr=log, cwd=self.state, env=self.env)

    def call(self, command: str) -> None:
        if code := self.spawn(command).wait():
            raise CalledProcessError(code, command)

    def http(self, path: str, body: object = None) -> Any:
        ask = request.Request(self.url + path, None if body is None else json.dumps(body).encode(), self.headers)
        with request.build_opener(request.ProxyHandler({})).open(ask, timeout=60) as reply:
            return json.load(reply)


def prefect(p: Peer) -> Submit:
    off = """SERVER_ANALYTICS_ENABLED CLOUD_ENABLE_ORCHESTRATION_TELEMETRY TELEMETRY_ENABLE_RESOURCE_METRICS
        CLIENT_SERVER_VERSION_CHECK_ENABLED SERVER_UI_SHOW_PROMOTIONAL_CONTENT"""
    p.env |= {f"PREFECT_{key}": "false" for key in off.split()}
    p.env |= {"PREFECT_API_URL": f"{p.url}/api", "PREFECT_SERVER_UI_STATIC_DIRECTORY": f"{p.state}/ui"}
    p.write(PREFECT)
    p.spawn(f"prefect server start --host 127.0.0.1 --port {p.port}")
    until(lambda: p.http("/api/health"))
    client = None if p.workload == "idle" else p.spawn("python flow.py", pipe=True)
    completed = {"task_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}

    def submit(name: str) -> dict[str, float]:
        if not (client and client.stdin and client.stdout):
            raise RuntimeError("an idle Prefect has no client")
        total, start = p.http("/api/task_runs/count", completed) + len(p.graphs[name]), time.monotonic()
        client.stdin.write(f"{name}\n".encode())
        if client.stdout.readline() != b"done\n":
            raise RuntimeError("the flow failed")
        returned = time.monotonic() - start  # task states reach the database later
        until(lambda: p.http("/api/task_runs/count", completed), total)
        return {"wall_s": returned, "recorded_s": time.monotonic() - start}

    return submit


def dagster(p: Peer) -> Submit:
    p.env |= {"DAGSTER_HOME": str(p.state), "DAGSTER_DISABLE_TELEMETRY": "1"}
    (p.state / "dagster.yaml").write_text(DAGSTER_YAML)
    p.write(DAGSTER % (p.name == "dagster-inproc"))
    p.spawn(f"dagster dev -f flow.py -h 127.0.0.1 -p {p.port}")

    def query(text: str) -> Any:
        return p.http("/graphql", {"query": text})["data"]["x"]

    def submit(name: str) -> None:
        job = f'{{repositoryLocationName: "flow.py", repositoryName: "__repository__", jobName: "{name}"}}'
        fields = "{... on LaunchRunSuccess {run {id}} ... on PythonError {message}}"
        run_id = query(f"mutation {{x: launchRun(executionParams: {{selector: {job}}}) {fields}}}")["run"]["id"]
        until(lambda: query(f'{{x: runOrError(runId: "{run_id}") {{... on Run {{s: status}}}}}}')["s"], "SUCCESS", 900)

    until(lambda: bool(query("{x: repositoriesOrError {... on RepositoryConnection {nodes {name}}}}").get("nodes")))
    return submit


def airflow(p: Peer) -> Submit:
    settings = f"""CORE__EXECUTOR=LocalExecutor CORE__PARALLELISM=2 CORE__LOAD_EXAMPLES=false API__BASE_URL={p.url}
        CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS=true CORE__HOSTNAME_CALLABLE=socket.gethostname SENTRY__SENTRY_ON=false
        METRICS__STATSD_ON=false METRICS__OTEL_ON=false TRACES__OTEL_ON=false"""
    p.env |= dict(f"AIRFLOW__{pair}".split("=") for pair in settings.split()) | {"AIRFLOW_HOME": str(p.state)}
    if not (p.state / "airflow.db").exists():
        (p.state / "dags").mkdir()
        p.write(AIRFLOW, "dags/flow.py")
        p.call("airflow db migrate")
    for part in (f"api-server -H 127.0.0.1 -p {p.port}", "scheduler --skip-serve-logs", "dag-processor"):
        p.spawn(f"airflow {part}")  # the log server is skipped: it can only listen on every interface
    until(lambda: p.http("/api/v2/monitor/health")["scheduler"]["status"], "healthy")
    p.headers["Authorization"] = f"Bearer {p.http('/auth/token')['access_token']}"
    until(lambda: all(p.http(f"/api/v2/dags/{name}") for name in p.graphs))

    def submit(name: str) -> None:
        p.http(f"/api/v2/dags/{name}/dagRuns", {"dag_run_id": "run", "logical_date": None})
        until(lambda: p.http(f"/api/v2/dags/{name}/dagRuns/run")["state"], "success", 900)

    return submit


def metaflow(p: Peer) -> Submit:
    for name, graph in p.graphs.items():
        n = len(graph)
        steps = [(f"t{i}(self)", "true()" + f"; self.next(self.t{i + 1})" * (i < n - 1)) for i in range(n)]
        if name == "bench" and p.workload == "fan":  # Metaflow demands two extra, empty steps: split and end
            steps = [("split(self)", f"self.items = list(range({n - 1})); self.next(self.t, foreach='items')")]
            steps += [("t(self)", "true(); self.next(self.join)")]
            steps += [("join(self, inputs)", "true(); self.next(self.last)"), ("last(self)", "pass")]
        source = "from metaflow import FlowSpec, step\nclass Flow(FlowSpec):\n"
        for i, (head, body) in enumerate(steps):
            source += f"    @step(start={i == 0}, end={i == len(steps) - 1})\n    def {head}:\n        {body}\n"
        p.write(source + "if __name__ == '__main__': Flow()\n", f"{name}.py")
    return lambda name: p.call(f"python {name}.py run --max-workers 2 --max-num-splits 100000")


def kfp(p: Peer) -> Submit:
    p.write(KFP % ("pass" if p.workload == "noop" else "import subprocess; subprocess.run(['true'], check=True)"))
    return lambda name: p.call(f"python flow.py {name}")


def floor(p: Peer) -> Submit:
    def submit(name: str) -> None:
        if (n := len(p.graphs[name])) > 1 and p.workload == "fan":
            check_output(["xargs", "-P2", "-n1", "true"], input=b"x\n" * (n - 1), env=p.env)
        for _ in range(1 if p.workload == "fan" else n):
            check_call(["true"], env=p.env)

    return submit


PEERS = {f.__name__: f for f in (prefect, dagster, airflow, metaflow, kfp, floor)} | {"dagster-inproc": dagster}


def timed(action: Callable[[], Any]) -> dict[str, float]:
    cpu, start = sum(descendants().values()) + sum(os.times()[2:4]), time.monotonic()  # live + reaped processes
    extra, wall = action(), time.monotonic() - start
    cpu = sum(descendants().values()) + sum(os.times()[2:4]) - cpu
    return {"wall_s": wall, "cpu_s": cpu} | (extra if isinstance(extra, dict) else {})


def footprint(p: Peer, seconds: int) -> dict[str, float]:
    result = timed(lambda: PEERS[p.name](p))
    time.sleep(seconds)
    result |= {"idle_cores": timed(lambda: time.sleep(seconds))["cpu_s"] / seconds, "pss_mib": 0}
    for pid in descendants():
        with suppress(OSError, IndexError):  # ended meanwhile
            result["pss_mib"] += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0]) / 1024
    stop_all()
    result["restart_s"] = timed(lambda: PEERS[p.name](p))["wall_s"]
    result["size_mib"] = sum(f.lstat().st_size for f in p.venv.rglob("*") if not f.is_dir()) / 2**20
    return result | {"packages": len(list(p.venv.glob("lib/*/site-packages/*.dist-info")))}


def run(name: str, workload: str, n: int) -> None:
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER: orphans stay ours, to count and to stop
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    p, load = Peer(name, workload, n), os.getloadavg()[0]
    try:
        if workload != "idle":
            (submit := PEERS[name](p))("warm")
            time.sleep(2)
        result = footprint(p, n) if workload == "idle" else timed(lambda: submit("bench"))
    finally:
        stop_all()
    shutil.rmtree(p.state)
    figures = {key: round(value, 4) for key, value in (result | {"load1": load}).items()}
    print(json.dumps({"peer": name, "version": p.version, "workload": workload, "n": n} | figures))


def setup(name: str) -> None:
    uv, venv, packages = HOME / "_uv/bin/uv", HOME / name / "venv", PACKAGES.get(name, [name])
    env = os.environ | {"UV_CACHE_DIR": f"{HOME}/_cache", "UV_PYTHON_DOWNLOADS": "never", "UV_SYSTEM_CERTS": "1"}
    if not uv.exists():
        check_call([sys.executable, "-m", "venv", HOME / "_uv"])
        check_call([HOME / "_uv/bin/pip", "install", "-q", "--disable-pip-version-check", "uv"])
    check_call([uv, "venv", "-q", "--clear", "--no-project", "-p", "3.11", venv], env=env)
    if packages:
        check_call([uv, "pip", "install", "-qU", "--compile-bytecode", "-p", venv, *packages], env=env)
    probe = f"from importlib.metadata import version; print(version('{packages[0]}'))" if packages else "print('-')"
    (venv / "VERSION").write_bytes(check_output([venv / "bin/python", "-c", probe]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=["setup", "run"])
    parser.add_argument("name", choices=PEERS)
    parser.add_argument("workload", choices=["single", "chain", "fan", "noop", "idle"], nargs="?", default="single")
    parser.add_argument("n", type=int, nargs="?", default=1)
    if (args := parser.parse_args()).n < 1 or (args.workload == "single" and args.n != 1):
        parser.error("N must be at least 1, and exactly 1 for single")
    setup(args.name.partition("-")[0]) if args.command == "setup" else run(args.name, args.workload, args.n)
