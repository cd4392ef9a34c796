"""The ways into a workload's pod, from any process."""

import asyncio
import socket
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

from myapp.clusters.connecting import connect
from myapp.clusters.models import Cluster
from myapp.compute.kubernetes import executing, pods
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.forwarding import forward
from myapp.compute.kubernetes.resources import PODS
from myapp.compute.kubernetes.tenancy.waiting import comes_true
from myapp.compute.workloads import Channel
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, UnavailableError
from myapp.home import Installation
from myapp.workloads.kubernetes.causes import GRANT_RIGHTS, lacking_right
from myapp.workloads.kubernetes.console import Console
from myapp.workloads.kubernetes.logs import log_tail, to_mask
from myapp.workloads.kubernetes.names import MAIN, Start
from myapp.workloads.targets import Target

_DIRECT_SECONDS = 2
_NO_PROGRAM = ("executable file not found", "no such file or directory")
_NOT_RUNNING = ("container not found", "not running", "completed pod", "does not have a host", "pod does not exist")

_apis: dict[str | None, tuple[int | None, KubeApi]] = {}
"""By the cluster's uid, with its revision. A new one would cost each connection a TLS context and perhaps a login."""
_apis_lock = threading.Lock()


async def dial(installation: Installation, target: Target) -> socket.socket:
    (namespace, name), port = _address(target), target.spec["port"]
    if target.cluster.encrypted_kubeconfig is None:  # we run there
        with suppress(OSError):  # its name may be too new for the cluster's DNS, or a NetworkPolicy in the way
            return await connect_to(f"{name}.{namespace}.svc", port)
    with explaining(target.cluster):
        return await forward(api_of(installation, target.cluster).endpoint, namespace, name, port)


@asynccontextmanager
async def execute(
    installation: Installation, target: Target, command: Sequence[str], *, tty: bool = False, ends_input: bool = True
) -> AsyncIterator[Channel]:
    with explaining(target.cluster, command[0]):
        endpoint = api_of(installation, target.cluster).endpoint
        wanted = executing.Command(*_address(target), MAIN, command, tty, "closable" if ends_input else "open")
        async with executing.execute(endpoint, wanted) as execution:
            yield execution


@asynccontextmanager
async def attach(installation: Installation, target: Target) -> AsyncIterator[Channel]:
    with explaining(target.cluster):
        api, address = api_of(installation, target.cluster), _address(target)
        async with executing.attach(api.endpoint, *address, MAIN) as attached:
            shown = await asyncio.to_thread(log_tail, api, *address, MAIN)
            yield Console(attached, shown, partial(asyncio.to_thread, _exit_code, api, *address))


def read_log(installation: Installation, target: Target) -> str:
    if target.spec.get("console"):  # what a terminal shows is its owner's alone
        return ""
    masked = to_mask(installation, target.project_id, target.spec, target.secrets)
    with explaining(target.cluster):
        return log_tail(api_of(installation, target.cluster), *_address(target), MAIN, masked).decode(errors="replace")


def _address(target: Target) -> tuple[str, str]:
    return target.cluster.namespace_of(target.project_id), Start(target.uid, target.start).name


def api_of(installation: Installation, cluster: Cluster) -> KubeApi:
    with _apis_lock:
        known = _apis.get(cluster.uid)
        if known is None or known[0] != cluster.revision:
            _apis[cluster.uid] = cluster.revision, connect(cluster, installation.cipher)
            if known:
                known[1].close()
        return _apis[cluster.uid][1]


async def connect_to(host: str, port: int) -> socket.socket:
    loop = asyncio.get_running_loop()
    async with asyncio.timeout(_DIRECT_SECONDS):
        family, kind, _, _, address = (await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM))[0]
        connection = socket.socket(family, kind)
        try:
            connection.setblocking(False)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await loop.sock_connect(connection, address)
        except BaseException:
            connection.close()
            raise
    return connection


def _exit_code(api: KubeApi, namespace: str, name: str) -> int:
    """Kubernetes calls the end of any attachment a success, and the pod's status follows a moment later."""
    codes: list[int] = []

    def has_ended() -> bool:
        if (pod := api.get(PODS, namespace, name)) is None:
            codes.append(0)
        else:
            ends = (each.state("terminated") for each in pods.containers_of(pod) if each.name == MAIN)
            codes.extend(end["exitCode"] for end in ends if end)
        return bool(codes)

    if not comes_true(has_ended):
        raise KubeError(0, "the connection to the pod was lost")
    return codes[0]


@contextmanager
def explaining(cluster: Cluster, program: str | None = None) -> Iterator[None]:
    try:
        yield
    except KubeError as error:
        said = excerpt(error.message, 400).rstrip(".")
        if right := lacking_right(error):
            raise ConflictError(f"Cubeyard may not {right} in the cluster {cluster.name}. {GRANT_RIGHTS}") from None
        if error.status == 404 or any(words in error.message for words in _NOT_RUNNING):
            raise ConflictError("Its pod is not running any more. Its timeline says why.") from None
        if program and error.status and any(words in error.message for words in _NO_PROGRAM):
            raise ConflictError(f"Its image has no program {excerpt(program)!r}. Use an image that has it.") from None
        raise UnavailableError(f"Its pod in the cluster {cluster.name} cannot be reached: {said}.") from None
