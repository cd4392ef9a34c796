"""Times what a Python task that does nothing adds to a chain, beside kfp.local and Metaflow, and the SDK's import.

Prints Markdown tables, and exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from benchmarks.overhead import time_peer
from benchmarks.server import Server, running_server
from cubeyard import dsl

LENGTH = 31
MOST_MILLISECONDS_A_TASK = 60
MOST_MILLISECONDS_TO_IMPORT = 300
_IMPORTS = {"`from cubeyard import dsl`": "from cubeyard import dsl", "Every name of it": "from cubeyard.dsl import *"}


@dsl.task
def nothing() -> None:
    pass


def time_ours(server: Server, count: int) -> float:
    @dsl.pipeline
    def chain() -> None:
        last = nothing()
        for _ in range(count - 1):
            last = nothing().after(last)

    workflow = dsl.compile(chain)
    seconds, run = server.run(workflow["spec"], **workflow["metadata"])
    if run["progress"]["ended"] != count:
        raise RuntimeError(f"{run['name']} recorded {run['progress']}")
    return seconds


def added(time_chain: Callable[[int], float], repeats: int) -> float:
    """Milliseconds. Taking a chain of one away leaves out what a run costs once."""
    return median(time_chain(LENGTH) - time_chain(1) for _ in range(repeats)) / (LENGTH - 1) * 1000


def time_import(statement: str) -> float:
    program = f"import time; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
    return median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(9)) * 1000


def compare(name: str, ours: float, repeats: int) -> None:
    versions = []

    def time_chain(count: int) -> float:
        seconds, version = time_peer(name, "noop", count)
        versions.append(version)
        return seconds

    theirs = added(time_chain, repeats)
    print(f"| {name} {versions[0]} | {theirs:.0f} ({theirs / ours:.1f} times) |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=("kfp", "metaflow"), default=["kfp", "metaflow"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n", flush=True)
    with running_server() as server:
        time_ours(server, 1)
        time.sleep(2)
        ours = added(partial(time_ours, server), options.repeats)
    print(f"| | Median milliseconds a task |\n|---|---|\n| Cubeyard | {ours:.0f} |", flush=True)
    for name in options.peers:
        compare(name, ours, options.repeats)
    imports = {name: time_import(statement) for name, statement in _IMPORTS.items()}
    print(
        "\n| Import | Median milliseconds |\n|---|---|",
        *(f"| {name} | {each:.0f} |" for name, each in imports.items()),
        sep="\n",
    )
    return int(ours >= MOST_MILLISECONDS_A_TASK or max(imports.values()) >= MOST_MILLISECONDS_TO_IMPORT)


if __name__ == "__main__":
    sys.exit(main())
