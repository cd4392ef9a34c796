"""The ways to a replica's pod, from any process."""

import socket
from contextlib import suppress

from myapp.compute.kubernetes.forwarding import forward
from myapp.home import Installation
from myapp.serving.kubernetes.names import FETCHER, MAIN
from myapp.serving.models import Replica
from myapp.serving.reaching import Endpoint
from myapp.workloads.kubernetes.logs import log_tail, to_mask
from myapp.workloads.kubernetes.reaching import api_of, connect_to, explaining


async def dial(installation: Installation, endpoint: Endpoint) -> socket.socket:
    host, _, port = endpoint.address.rpartition(":")
    cluster = endpoint.cluster
    if cluster.encrypted_kubeconfig is None:  # we run there
        with suppress(TimeoutError):  # a NetworkPolicy may be in the way
            return await connect_to(host.strip("[]"), int(port))
    with explaining(cluster):
        namespace = cluster.namespace_of(endpoint.project_id)
        return await forward(api_of(installation, cluster).endpoint, namespace, endpoint.name, int(port))


def read_log(installation: Installation, endpoint: Endpoint) -> str:
    """Until its server has started, that of the fetching of its model."""
    with installation.database.read() as session:
        row = session.get(Replica, endpoint.id)
        if not (row and row.host):
            return ""
        token = installation.cipher.decrypt(row.revision.encrypted_token).decode()
    masked = to_mask(installation, endpoint.project_id, {"template": {}}, {"token": token})
    cluster = endpoint.cluster
    with explaining(cluster):
        pod = api_of(installation, cluster), cluster.namespace_of(endpoint.project_id), endpoint.name
        return (log_tail(*pod, MAIN, masked) or log_tail(*pod, FETCHER, masked)).decode(errors="replace")
