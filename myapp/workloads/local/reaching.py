"""The port and the log of a workload on this machine."""

import asyncio
import os
import socket

from myapp.compute.local.scratch import live_log_path, task_folder
from myapp.compute.workloads import LOG_TAIL_BYTES
from myapp.errors import UnavailableError
from myapp.home import Home, Installation
from myapp.workloads.targets import Target


def folder_of(installation: Installation, target: Target) -> str:
    """That of its task."""
    return task_folder(os.path.realpath(installation.home.workloads), target.uid, str(target.start))


async def dial(installation: Installation, target: Target) -> socket.socket:
    try:
        return await connect(target.address, target.spec["port"])
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise UnavailableError(f"Its server does not answer: {cause}. Read its log, or restart it.") from None


async def connect(host: str, port: int) -> socket.socket:
    connection = socket.socket()
    connection.setblocking(False)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        await asyncio.get_running_loop().sock_connect(connection, (host, port))
    except BaseException:
        connection.close()
        raise
    return connection


def read_log(installation: Installation, target: Target) -> str:
    return log_tail(installation.home, target.uid, str(target.start))


def log_tail(home: Home, uid: str, task_id: str) -> str:
    try:
        with open(live_log_path(home.workloads, uid, task_id, "main"), "rb") as log:
            skipped = log.seek(max(log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES, 0))
            tail = log.read(LOG_TAIL_BYTES)
    except OSError:
        return ""
    return ((skipped and tail.partition(b"\n")[2]) or tail).decode(errors="replace")
