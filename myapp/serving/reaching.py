"""The ways to a replica, from any process. Each side's modules are loaded when they are first needed."""

import socket
from dataclasses import dataclass

from myapp.clusters.models import LOCAL, Cluster
from myapp.home import Installation
from myapp.serving.models import Replica

TOKEN_HEADER = "x-cubeyard-token"
"""Carries the revision's token to Cubeyard's model server, which has it in TOKEN_VARIABLE."""
TOKEN_VARIABLE = "CUBEYARD_SERVE_TOKEN"


@dataclass(frozen=True)
class Endpoint:
    """It outlives the session that read it."""

    id: int
    name: str
    address: str
    project_id: int
    cluster: Cluster


def endpoint_of(replica: Replica) -> Endpoint:
    """Of one that has not ended."""
    revision = replica.revision
    cluster = Cluster(**{column.key: getattr(revision.cluster, column.key) for column in Cluster.__table__.columns})
    return Endpoint(replica.id, replica.name, replica.address or "", revision.service.project_id, cluster)


async def dial(installation: Installation, endpoint: Endpoint) -> socket.socket:
    """A connection to its port, which does not block. Raises OSError or a RefusedError."""
    if endpoint.cluster.kind == LOCAL:
        from myapp.serving.local import reaching as local

        return await local.dial(endpoint)
    from myapp.serving.kubernetes import reaching as remote

    return await remote.dial(installation, endpoint)


def read_log(installation: Installation, endpoint: Endpoint) -> str:
    """Its end, with secrets masked."""
    if endpoint.cluster.kind == LOCAL:
        from myapp.serving.local import reaching as local

        return local.read_log(installation, endpoint)
    from myapp.serving.kubernetes import reaching as remote

    return remote.read_log(installation, endpoint)
