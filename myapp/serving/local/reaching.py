"""The port and the log of a replica on this machine."""

import socket

from myapp.home import Installation
from myapp.serving.reaching import Endpoint
from myapp.workloads.local.reaching import connect, log_tail

ONLY_START = 1
"""A replica's workload is never started again: another takes its place."""


async def dial(endpoint: Endpoint) -> socket.socket:
    host, _, port = endpoint.address.rpartition(":")
    return await connect(host, int(port))


def read_log(installation: Installation, endpoint: Endpoint) -> str:
    return log_tail(installation.home, endpoint.name, str(ONLY_START))
