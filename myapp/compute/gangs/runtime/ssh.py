"""Stands in for ssh. It reaches a worker through its agent, and leaves every other host to the real ssh."""

from __future__ import annotations

import getopt
import re
import sys

from .daemons import exit_code
from .mpi_hosts import read_hosts
from .place import read_place
from .programs import own_folder, shadowed
from .remote import STDOUT, Request, run_in
from .starting import become

_OPTIONS = "1246AaCfGgKkMNnqsTtVvXxYyB:b:c:D:E:e:F:I:i:J:L:l:m:O:o:P:p:Q:R:S:W:w:"
_FAILED = 255


def ssh(name: str, arguments: list[str]) -> int:
    place = read_place()
    workers = place.members["worker"]
    known = {host: workers[index] for index, host in enumerate(read_hosts(own_folder()))}
    known.update({f"worker-{index}": worker for index, worker in enumerate(workers)})
    try:
        before, (target, *rest) = getopt.getopt(arguments, _OPTIONS)
        after, command = getopt.getopt(rest, _OPTIONS)
    except (getopt.GetoptError, ValueError):
        target = ""
    if (host := target.rpartition("@")[2]) not in known:
        if real := shadowed(name):
            become([real, *arguments])
        return _fail(f"{host!r} is none of the gang's workers, worker-0 to worker-{len(workers) - 1}")
    if not command:
        return _fail("a worker opens no shell, so give it a command")
    text, with_input = " ".join(command), ("-n", "") not in before + after
    request = _named(text, host) if place.is_one_machine else Request(["sh", "-c", text])
    try:
        return exit_code(run_in(known[host], place.token, request, _write, with_input=with_input))
    except OSError as error:
        return _fail(f"the worker at {known[host]} is lost: {error}")


def _named(command: str, host: str) -> Request:
    """Open MPI takes daemons with one host name for one node, and hangs. Only under Slurm can one be told its name."""
    renamed, count = re.subn(r"""(mca ess) "?env"?(?= )""", r"\1 slurm", command)
    variables = {"SLURMD_NODENAME": host, "SLURM_NODEID": "0", "SLURM_JOBID": "0"} if count else {}
    return Request(["sh", "-c", renamed], variables)


def _write(kind: int, data: bytes) -> None:
    stream = sys.stdout if kind == STDOUT else sys.stderr
    stream.buffer.write(data)
    stream.flush()


def _fail(cause: str) -> int:
    print(f"ssh: {cause}.", file=sys.stderr)
    return _FAILED
