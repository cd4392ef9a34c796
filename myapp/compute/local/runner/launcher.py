"""The launcher forks a supervisor for each socket that the backend hands it.

It has one thread, so forking is safe. It is detached, so whatever ends the server's process tree or
waits for the server's pipes does not meet the tasks.
"""

import gc
import json
import os
import signal
import socket
from contextlib import suppress

from . import isolation
from .plan import Host
from .supervisor import Supervisor


def main(descriptor: int, host_json: str) -> None:
    if os.fork():
        os._exit(0)
    os.setsid()
    os.umask(0o022)
    _reset_signals()
    host: Host = json.loads(host_json)
    os.makedirs(host["spares"], exist_ok=True)
    backend = socket.socket(fileno=descriptor)
    maker, way, reason = isolation.choose(host)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the supervisors
    gc.freeze()  # so that their collectors do not copy our pages
    with suppress(ConnectionError):
        backend.sendall(json.dumps({"way": way, "reason": reason}).encode() + b"\n")
        swept = False
        while received := socket.recv_fds(backend, 1, 1)[1]:
            with socket.socket(fileno=received[0]) as connection:
                _fork_supervisor(backend, connection, maker)
            backend.sendall(b"\n")
            if not swept:  # after the first fork, which somebody is waiting for
                isolation.remove_abandoned_spares(host)
                swept = True
    with suppress(OSError):
        isolation.remove_abandoned_spares(host)


def _reset_signals() -> None:
    """Tasks would inherit what the server ignores or blocks, as under `nohup`."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for number in signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def _fork_supervisor(backend: socket.socket, connection: socket.socket, maker: isolation.RootMaker) -> None:
    try:
        if os.fork():
            return
    except OSError:  # out of processes or memory: the backend sees the connection close, and asks again
        return
    try:
        backend.close()
        connection.set_inheritable(False)
        connection.setblocking(True)
        Supervisor(connection, maker).serve()
    finally:
        os._exit(0)
