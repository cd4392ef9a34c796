"""Every member is a node of one Ray cluster. The head takes no tasks, and runs the command once all have joined."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from .daemons import end_without, exit_code, is_listening, numeric, prepend, stop_on_sigterm
from .place import Address, Place, wait_for
from .programs import new_folder, write_module
from .ray_nodes import show_faults, start_node
from .starting import become, require

_LONGEST_FOLDER = 32  # Ray's sockets lie 70 bytes below it, and a socket's path holds 103 on macOS
_WAIT_FOR_NODES = """
import os, sys, time, ray
ray.init(logging_level="error", log_to_driver=False)
began, is_told, size = time.monotonic(), False, int(os.environ["CUBEYARD_WORLD_SIZE"])
while (joined := sum(node["Alive"] for node in ray.nodes())) < size:
    if time.monotonic() - began > 1800:
        sys.exit(f"Only {joined} of Ray's {size} nodes joined in 1800 s.")
    if time.monotonic() - began > 30 and not is_told:
        is_told = not print(f"Waiting for {size - joined} of Ray's {size} nodes.", flush=True)
    time.sleep(0.2)
"""


def launch(place: Place, command: list[str]) -> None:
    require("ray", "ray")
    folder, head = new_folder(), numeric(place.everyone[0])
    os.environ.update(RAY_ADDRESS=str(head), RAY_AUTH_TOKEN=place.token)
    for name, value in {"RAY_AUTH_MODE": "token", "RAY_USAGE_STATS_ENABLED": "0", "RAY_COLOR_PREFIX": "0"}.items():
        os.environ.setdefault(name, value)
    if place.is_one_machine:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # only then does Ray keep to loopback, on any system
    stop_on_sigterm()
    with _short_path(folder) as temporary, _shared_results(place):
        if place.role == "worker":
            _work(place, temporary, head)
        _start_head(place, temporary, head)
        _report_trials(folder / "python")
        signal.signal(signal.SIGTERM, lambda *_: None)  # the command gets it too, and may take its time
        if (child := os.fork()) == 0:
            become(command)
        status = os.waitpid(child, 0)[1]
        sys.exit(exit_code(-os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)))


def _work(place: Place, temporary: str, head: Address) -> NoReturn:
    wait_for(head)
    raylet = Address(numeric(place.own).host, place.own.port)
    start_node(place, temporary, f"--address={head}", f"--node-manager-port={raylet.port}")
    while is_listening(raylet):
        time.sleep(1)
    show_faults(temporary)
    end_without("Ray's node", head)


def _start_head(place: Place, temporary: str, head: Address) -> None:
    own = ["--head", f"--port={head.port}", "--include-dashboard=false", "--no-monitor"]
    if importlib.util.find_spec("grpc"):  # Ray Client's server then starts, by default on a fixed port
        with socket.create_server((head.host, 0)) as probe:
            own.append(f"--ray-client-server-port={probe.getsockname()[1]}")
    start_node(place, temporary, *own)
    if code := subprocess.call([sys.executable, "-c", _WAIT_FOR_NODES], stdin=subprocess.DEVNULL, stdout=2):
        sys.exit(exit_code(code))


@contextlib.contextmanager
def _short_path(folder: Path) -> Iterator[str]:
    """Where paths are rewritten, a member's temporary folder lies deep in the home."""
    if len(os.fsencode(folder)) <= _LONGEST_FOLDER:
        yield str(folder)
        return
    (link := Path("/tmp", folder.name)).symlink_to(folder)
    try:
        yield str(link)
    finally:
        link.unlink()


@contextlib.contextmanager
def _shared_results(place: Place) -> Iterator[None]:
    """Tune and Train keep checkpoints in ~/ray_results unless told otherwise, and need all nodes to share it."""
    if not os.path.isdir(workspace := os.environ.get("CUBEYARD_SHARED_WORKSPACE", "")):
        yield
        return
    shared = Path(workspace, "ray_results", hashlib.sha256(place.token.encode()).hexdigest()[:12])
    with contextlib.suppress(OSError):  # Ray says so if it then needs the folder
        shared.mkdir(parents=True, exist_ok=True)
        os.symlink(shared, os.path.expanduser("~/ray_results"))
    try:
        yield
    finally:
        if place.rank == 0:
            with contextlib.suppress(OSError):  # unless it was used
                shared.rmdir()


def _report_trials(folder: Path) -> None:
    folder.mkdir()
    callbacks = [os.environ.get("RAY_TUNE_CALLBACKS"), f"{write_module(folder, 'ray_trials')}.TrialLines"]
    os.environ["RAY_TUNE_CALLBACKS"] = ",".join(filter(None, callbacks))
    prepend("PYTHONPATH", str(folder))
