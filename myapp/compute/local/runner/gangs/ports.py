"""Finds a TCP port for each member, and keeps other gangs from it.

A member may take minutes to listen, so a port that is free now proves little. Each is therefore reserved by binding
the UDP port of the same number: that holds against every home and user of the machine, hinders no TCP server, and
ends with this process.
"""

import errno
import random
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..faults import TaskError
from ..plan import LOOPBACK

PORTS = range(20_000, 30_000)
"""Above Ray's own, and below Kubernetes' node ports and those that systems give to outgoing connections."""


@contextmanager
def reserved_ports(count: int, candidates: range = PORTS) -> Iterator[list[int]]:
    with ExitStack() as reservations:
        ports = []
        for port in random.sample(candidates, len(candidates)):
            if reservation := _reserve(port):
                reservations.enter_context(reservation)
                ports.append(port)
            if len(ports) == count:
                yield ports
                return
    raise TaskError(
        "NoFreePort",
        f"its members need {count} of the ports {candidates[0]} to {candidates[-1]}, and {len(ports)} are free",
        "Retry the run when fewer gangs are running.",
    )


def _reserve(port: int) -> socket.socket | None:
    reservation = socket.socket(type=socket.SOCK_DGRAM)
    try:
        reservation.bind((LOOPBACK, port))
        with socket.socket() as trial:
            trial.bind((LOOPBACK, port))
    except OSError as error:
        reservation.close()
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        return None
    return reservation
