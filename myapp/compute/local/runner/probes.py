"""Waits for a daemon's container to pass its readiness probe."""

import os
import signal
import socket
import subprocess
import time

from .plan import Container, Probe
from .roots import Root

_FIRST_PAUSE = 0.02


def fork_prober(container: Container, probe: Probe, root: Root, env: dict[str, str]) -> int:
    """Returns the id of a child that exits with 0 once the probe has passed."""
    supervisor = os.getpid()
    if child := os.fork():
        return child
    code = 1
    try:
        signal.set_wakeup_fd(-1)
        if probe["kind"] == "exec":
            root.enter(container["working_dir"])
        os.closerange(3, 4096)  # above all the journal, whose lock must die with the supervisor
        time.sleep(probe["delay"])
        passes, pause = 0, _FIRST_PAUSE
        while os.getppid() == supervisor:
            passes = passes + 1 if _passes(probe, root, env) else 0
            if passes >= probe["successes"]:
                code = 0
                break
            # A local server is often up in milliseconds, so failures are retried sooner than the period at first.
            pause = min(pause * 1.5, probe["period"])
            time.sleep(probe["period"] if passes else pause)
    finally:
        os._exit(code)


def _passes(probe: Probe, root: Root, env: dict[str, str]) -> bool:
    try:
        if probe["kind"] == "exec":
            command, quiet = list(map(root.translate, probe["command"])), subprocess.DEVNULL
            return subprocess.call(command, env=env, stdout=quiet, stderr=quiet, timeout=probe["timeout"]) == 0
        if probe["kind"] == "tcp":
            socket.create_connection((probe["host"], probe["port"]), probe["timeout"]).close()
            return True
        return _answers_http(probe)
    except (OSError, subprocess.TimeoutExpired):
        return False


def _answers_http(probe: Probe) -> bool:
    import http.client  # only here, since these two would double the launcher's size
    import ssl

    connection = http.client.HTTPConnection(probe["host"], probe["port"], timeout=probe["timeout"])
    if probe["kind"] == "https":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # as the kubelet does
        connection = http.client.HTTPSConnection(
            probe["host"], probe["port"], timeout=probe["timeout"], context=context
        )
    try:
        connection.request("GET", probe["path"], headers=probe["headers"])
        return 200 <= connection.getresponse().status < 400
    except http.client.HTTPException:
        return False
    finally:
        connection.close()
