"""Starts a member's Ray node, with the member's own resources."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from .amounts import amounts_of
from .daemons import numeric
from .place import Place

_OBJECT_STORE_SHARE = 0.3  # as Ray itself divides a machine
_LEAST_MEMORY = 2**30
_ATTEMPTS = 4
_SLOW_START = "timed out during startup"
_SHOWN_LINES = 5
_COMMAND_LINE = "import sys; from ray.scripts.scripts import main; sys.exit(main())"
# Where Ray keeps to loopback, `ray start` refuses to join a cluster.
_JOIN_ON_LOOPBACK = (
    "import ray._private.services as services; services.ray_constants.ENABLE_RAY_CLUSTER = True; "
    "services.get_node_ip_address = lambda *_, **__: '127.0.0.1'; "
)


def start_node(place: Place, temporary: str, *options: str) -> None:
    """On a busy machine it may take several attempts: a node dies if its agent needs over 15 s, which nothing sets."""
    command = [*_start_words(place, temporary), *options]
    for attempts_left in reversed(range(_ATTEMPTS)):
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            start = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
            if start.wait() == 0:
                return  # all that it said is how to add nodes by hand
            output.seek(0)
            said = output.read()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(start.pid, signal.SIGKILL)
        if not attempts_left or _SLOW_START not in said:
            sys.stderr.write(said)
            show_faults(temporary)
            sys.exit("Ray's node did not start, and says why above.")
        print("Ray's node timed out while starting, and is started again.", file=sys.stderr, flush=True)
        Path(temporary, "ray_current_cluster").unlink(missing_ok=True)


def show_faults(temporary: str) -> None:
    for log in sorted(Path(temporary).glob("session_2*/logs/raylet*.err"))[-1:]:
        sys.stderr.writelines(log.read_text("utf-8", "replace").splitlines(keepends=True)[:_SHOWN_LINES])


def _start_words(place: Place, temporary: str) -> list[str]:
    """No port is fixed, so that several clusters fit on one machine."""
    amounts = amounts_of(place.role)
    options: dict[str, object] = {
        "node-ip-address": numeric(place.own).host,
        "node-name": f"{place.role}-{place.index_in_role}",
        "num-cpus": amounts.cores if place.role == "worker" else 0,
        "num-gpus": amounts.gpus,
        "temp-dir": temporary,
        **dict.fromkeys(("min-worker-port", "max-worker-port", "dashboard-agent-listen-port"), 0),
    }
    if amounts.memory is not None:
        if amounts.memory < _LEAST_MEMORY:
            sys.exit(f"Ray's {place.role} has {amounts.memory // 2**20} MiB of memory. Give it at least 1Gi.")
        objects = int(amounts.memory * _OBJECT_STORE_SHARE)
        options.update({"object-store-memory": objects, "memory": amounts.memory - objects})
    code = _JOIN_ON_LOOPBACK + _COMMAND_LINE if place.is_one_machine else _COMMAND_LINE
    return [sys.executable, "-c", code, "start", *(f"--{name}={value}" for name, value in options.items())]
