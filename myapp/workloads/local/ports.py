"""Finds a port for a workload's server."""

import secrets
import socket
from collections.abc import Container

from myapp.engine.diagnosis import SetupError

_PORTS = range(20_000, 30_000)  # below those that systems hand out, one of which could be taken before the start
_TRIES = 200


def free_port(host: str, promised: Container[int]) -> int:
    for port in (secrets.choice(_PORTS) for _ in range(_TRIES)):
        if port not in promised and _is_free(host, port):
            return port
    cause = f"no port from {_PORTS[0]} to {_PORTS[-1]} is free on this machine"
    raise SetupError("NoFreePort", cause, "Stop some of the programs that listen there.")


def _is_free(host: str, port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind((host, port))
        except OSError:
            return False
    return True
