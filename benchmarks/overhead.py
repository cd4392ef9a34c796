"""Times `true` tasks through the running server, from submission to the recorded end, beside the peers.

Prints Markdown tables, and exits with 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

from benchmarks import peers
from benchmarks.server import Server, running_server

PEERS = ("prefect", "dagster-inproc", "dagster", "metaflow", "airflow", "kfp")
WORKLOADS = (("chain", 50), ("fan", 100))
LEAST_SPEED_UP = 5
MOST_GROWTH = 1.5

_TRUE = {"name": "step", "container": {"image": "busybox", "command": ["true"]}}
Spec = dict[str, Any]


def dag(tasks: list[dict[str, Any]]) -> Spec:
    main = {"name": "main", "dag": {"tasks": [{**task, "template": "step"} for task in tasks]}}
    return {"entrypoint": "main", "templates": [main, _TRUE]}


def chain(count: int) -> Spec:
    return dag([{"name": f"t{n}", "dependencies": [f"t{n - 1}"] if n else []} for n in range(count)])


def fan(count: int) -> Spec:
    """As the peers have it: every task written out, and a join."""
    names = [f"t{n}" for n in range(count)]
    return dag([*({"name": name} for name in names), {"name": "join", "dependencies": names}])


def loop(count: int) -> Spec:
    return dag([{"name": "t", "withSequence": {"count": count}}, {"name": "join", "dependencies": ["t"]}])


SHAPES: dict[str, Callable[[int], Spec]] = {"chain": chain, "fan": fan, "loop": loop}


def time_ours(server: Server, shape: str, count: int) -> float:
    """Like the peers: one warm-up task, two seconds of rest, then the workload."""
    server.run(chain(1))
    time.sleep(2)
    seconds, run = server.run(SHAPES[shape](count))
    if run["progress"]["ended"] != count + (shape != "chain"):
        raise RuntimeError(f"{run['name']} recorded {run['progress']}")
    return seconds


def time_peer(name: str, shape: str, count: int) -> tuple[float, str]:
    """The seconds until its tasks' states are recorded, and its version."""
    if not (peers.HOME / name.partition("-")[0] / "venv" / "VERSION").exists():
        subprocess.check_call([sys.executable, peers.__file__, "setup", name])
    figures = json.loads(subprocess.check_output([sys.executable, peers.__file__, "run", name, shape, str(count)]))
    return figures.get("recorded_s", figures["wall_s"]), figures["version"]


def compare(names: list[str], repeats: int) -> bool:
    seconds: dict[str, list[float]] = {}
    for shape, count in WORKLOADS:
        ours = []
        for _ in range(repeats):
            with running_server() as server:
                ours.append(time_ours(server, shape, count))
        seconds.setdefault("Cubeyard", []).append(median(ours))
        for name in names:
            times, versions = zip(*(time_peer(name, shape, count) for _ in range(repeats)), strict=True)
            seconds.setdefault(f"{name} {versions[0]}", []).append(median(times))
    own = seconds.pop("Cubeyard")
    print("| Median seconds |", " | ".join(f"{shape} of {count}" for shape, count in WORKLOADS), "|\n|---|---|---|")
    print("| Cubeyard |", " | ".join(f"{each:.2f}" for each in own), "|")
    ratios = []
    for name, times_of_peer in seconds.items():
        pairs = [(theirs, theirs / mine) for theirs, mine in zip(times_of_peer, own, strict=True)]
        print(f"| {name} |", " | ".join(f"{theirs:.2f} ({ratio:.1f} times)" for theirs, ratio in pairs), "|")
        ratios += [ratio for _, ratio in pairs]
    return all(ratio >= LEAST_SPEED_UP for ratio in ratios)


def scale(repeats: int) -> bool:
    print("\n| Median milliseconds a task | 1,000 | 10,000 | Ratio |\n|---|---|---|---|")
    ratios = []
    for shape in ("fan", "loop"):
        with running_server() as server:
            small, large = (median(time_ours(server, shape, n) for _ in range(repeats)) / n for n in (1_000, 10_000))
        ratios.append(large / small)
        print(f"| {shape} | {small * 1000:.2f} | {large * 1000:.2f} | {ratios[-1]:.2f} |", flush=True)
    return max(ratios) <= MOST_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-scale", action="store_true", help="leave out the fan-outs of 1,000 and 10,000")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n", flush=True)
    met = [compare(options.peers, options.repeats), options.no_scale or scale(options.repeats)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
