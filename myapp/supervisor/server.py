"""The server as a whole: `web`, `watch`, `worker` and `beat` on one home."""

import os
import socket
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException

from myapp.errors import ConflictError
from myapp.home import Home
from myapp.supervisor.children import Child, Supervisor
from myapp.supervisor.ports import address_of, listen_on
from myapp.supervisor.record import ServerRecord, running_server
from myapp.wake import SUPERVISOR, PipeWake

_ORPHAN_SECONDS = 3  # for the processes of a killed server to notice and go


def claim(stack: ExitStack, home: Home, host: str, port: int) -> socket.socket:
    """Take the home and the port for as long as the stack lasts."""
    try:
        stack.enter_context(home.lock("up", wait=False))
    except BlockingIOError:
        other = running_server(home)
        where = f", at {other.url} (process {other.pid})" if other else ""
        raise ConflictError(
            f"Cubeyard is already running on {home.root}{where}. Stop it, or set CUBEYARD_HOME to another folder."
        ) from None
    deadline = time.monotonic() + (_ORPHAN_SECONDS if home.server_file.exists() else 0)
    home.server_file.unlink(missing_ok=True)
    while True:
        try:
            return stack.enter_context(listen_on(host, port))
        except ConflictError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.05)


def supervise(home: Home, listener: socket.socket) -> bool:
    """Until asked to stop (True) or a child will not stay up (False).

    The socket stays open here, so requests wait rather than fail while `web` restarts.
    """

    def child(name: str, *options: str, descriptors: tuple[int, ...] = (), background: bool = False) -> Child:
        # -P, since the working directory may well hold another package called myapp.
        command = [sys.executable, "-P", "-m", "myapp", name, *options]
        return Child(name, command, home.logs / f"{name}.log", descriptors, background)

    def record() -> None:
        pids = {each.name: each.process.pid if each.process else None for each in children}
        with suppress(OSError):  # a full disk must not end the server
            ServerRecord(url, os.getpid(), pids).write(home)

    url = address_of(listener)
    os.environ["CUBEYARD_PUBLIC_URL"] = os.environ.get("CUBEYARD_PUBLIC_URL") or url  # for the links in alerts
    os.environ["CUBEYARD_INTERNAL_URL"] = os.environ.get("CUBEYARD_INTERNAL_URL") or url  # for the SDK in notebooks
    web = child("web", "--socket", str(listener.fileno()), descriptors=(listener.fileno(),))
    children = [web, child("watch"), child("worker", background=True), child("beat", background=True)]
    supervisor = Supervisor(children, record)
    threading.Thread(target=_announce_when_healthy, args=(url,), daemon=True).start()
    with closing(PipeWake(home.wake).listen(SUPERVISOR)):
        try:
            return supervisor.run()
        finally:
            home.server_file.unlink(missing_ok=True)


def _announce_when_healthy(url: str) -> None:
    while not _is_healthy(url):
        time.sleep(0.05)
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"Cubeyard is running at {url}\n".encode())


def _is_healthy(url: str) -> bool:
    with (
        suppress(OSError, HTTPException),
        closing(HTTPConnection(url.removeprefix("http://"), timeout=5)) as connection,
    ):
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
