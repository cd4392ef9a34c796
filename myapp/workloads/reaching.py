"""The ways into a workload that is up, from any process. Each side's modules are loaded when they are first needed."""

import socket
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

from myapp.clusters.models import LOCAL
from myapp.compute.workloads import Channel
from myapp.home import Installation
from myapp.workloads.local import reaching as local
from myapp.workloads.targets import Target


async def dial(installation: Installation, target: Target) -> socket.socket:
    """A connection to its port, which does not block."""
    if target.cluster.kind == LOCAL:
        return await local.dial(installation, target)
    from myapp.workloads.kubernetes import reaching

    return await reaching.dial(installation, target)


def execute(
    installation: Installation, target: Target, command: Sequence[str], *, tty: bool = False, ends_input: bool = True
) -> AbstractAsyncContextManager[Channel]:
    """Only in a container or a pod. On Kubernetes a large output is safe only if `end_input` will not be called."""
    if target.cluster.kind == LOCAL:
        from myapp.workloads.local import executing

        return executing.execute(installation, target, command, tty=tty)
    from myapp.workloads.kubernetes import reaching

    return reaching.execute(installation, target, command, tty=tty, ends_input=ends_input)


def attach(installation: Installation, target: Target) -> AbstractAsyncContextManager[Channel]:
    """To its console. Leaving does not end what runs there."""
    if target.cluster.kind == LOCAL:
        from myapp.workloads.local import console

        return console.attach(installation, target)
    from myapp.workloads.kubernetes import reaching

    return reaching.attach(installation, target)


def read_log(installation: Installation, target: Target) -> str:
    """Its end, with secrets masked."""
    if target.cluster.kind == LOCAL:
        return local.read_log(installation, target)
    from myapp.workloads.kubernetes import reaching

    return reaching.read_log(installation, target)
