"""Tries a probe, and waits for a daemon's container to pass its readiness probe."""

import os
import signal
import socket
import subprocess
import time

from .plan import Container, Probe
from .root import Root

NOT_READY = "NotReady"
_FIRST_PAUSE = 0.02
_EAGER_SECONDS = 60  # after which nobody minds a second more
_CLIENT_SECONDS = 2  # that an engine may take to start a command, which is not the command's fault
_QUIET_SECONDS = 2  # failures are normal while a server starts


def fork_prober(
    container: Container, probe: Probe, root: Root, env: dict[str, str], complaints: int, *, is_awaited: bool
) -> int:
    """Returns the id of a child that exits with 0 once the probe has passed.

    Until then it writes a line to the pipe `complaints` whenever the probe fails in a new way.
    """
    supervisor = os.getpid()
    if child := os.fork():
        return child
    code = 1
    try:
        signal.set_wakeup_fd(-1)
        if probe["kind"] == "exec":
            root.enter(container["working_dir"])
        complaints = os.dup2(complaints, 3)
        os.closerange(4, 4096)  # above all the journal, whose lock must die with the supervisor
        time.sleep(probe["delay"])
        passes, pause = 0, _FIRST_PAUSE
        told, quiet_until = "", time.monotonic() + _QUIET_SECONDS
        eager_until = time.monotonic() + (_EAGER_SECONDS if is_awaited and probe["kind"] != "exec" else 0)
        while os.getppid() == supervisor:
            fault = find_fault(probe, root, env)
            passes = 0 if fault else passes + 1
            if fault and fault != told and time.monotonic() >= quiet_until:
                told = fault
                os.write(complaints, f"{container['name']} {NOT_READY} {fault}\n".encode(errors="replace"))
            if passes >= probe["successes"]:
                code = 0
                break
            # A local server is often up in milliseconds, so failures are retried sooner than the period at first.
            pause = _FIRST_PAUSE if time.monotonic() < eager_until else min(pause * 1.5, probe["period"])
            time.sleep(probe["period"] if passes else pause)
    finally:
        os._exit(code)


def find_fault(probe: Probe, root: Root, env: dict[str, str], *, any_status: bool = False) -> str:
    """Empty if the probe passes. What the daemon or the command says is left out, as it may hold secrets."""
    where = "from its command" if probe["kind"] == "exec" else f"on port {probe['port']}"
    try:
        if probe["kind"] == "exec":
            command, quiet = root.inner_command(probe["command"]), subprocess.DEVNULL
            timeout = probe["timeout"] and probe["timeout"] + _CLIENT_SECONDS * root.has_client
            code = subprocess.call(command, env=env, stdout=quiet, stderr=quiet, timeout=timeout)
            return f"its command exits with code {code if code > 0 else 128 - code}" if code else ""
        if probe["kind"] == "tcp":
            socket.create_connection((probe["host"], probe["port"]), probe["timeout"]).close()
            return ""
        return _http_fault(probe, any_status=any_status)
    except ValueError:
        return "its command or host holds characters that are not allowed there"
    except (TimeoutError, subprocess.TimeoutExpired):
        return f"no answer within {probe['timeout']:g} s {where}"
    except OSError as error:
        problem = (error.strerror or "the connection is closed").lower()
        return f"its command cannot be run: {problem}" if probe["kind"] == "exec" else f"{problem} {where}"


def _http_fault(probe: Probe, *, any_status: bool) -> str:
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
        status = connection.getresponse().status
        return "" if any_status or 200 <= status < 400 else f"status {status} on port {probe['port']}"
    except (http.client.InvalidURL, ValueError):
        return "its path or a header holds characters that HTTP does not allow"
    except http.client.HTTPException:
        return f"no valid HTTP answer on port {probe['port']}"
    finally:
        connection.close()
