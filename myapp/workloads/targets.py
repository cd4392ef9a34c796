"""What any process needs to reach a workload, after the session that read it has ended."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from sqlalchemy.orm import Session

from myapp.cipher import Cipher
from myapp.clusters.models import Cluster
from myapp.compute.workloads import TOKEN_VARIABLE, Spec
from myapp.workloads.models import Workload


@dataclass(frozen=True)
class Target:
    id: int
    uid: str
    start: int
    kind: str
    project_id: int
    cluster: Cluster
    address: str
    """Empty until it is ready."""
    spec: Spec
    options: Mapping[str, Any]
    secrets: Mapping[str, str] = field(repr=False)

    @property
    def token(self) -> str:
        return self.secrets[TOKEN_VARIABLE]


def base_path(uid: str) -> str:
    """Below which the proxy serves it, on whichever host."""
    return f"/open/{uid}/"


def target_of(session: Session, cipher: Cipher, workload: Workload) -> Target:
    """Of a workload that is Starting, Running or Stopping."""
    cluster = session.get_one(Cluster, workload.cluster_id)
    return Target(
        id=workload.id,
        uid=workload.uid,
        start=workload.start,
        kind=workload.kind,
        project_id=workload.project_id,
        cluster=Cluster(**{column.key: getattr(cluster, column.key) for column in Cluster.__table__.columns}),
        address=workload.address or "",
        spec=cast(Spec, workload.spec),
        options=workload.options,
        secrets=secrets_of(cipher, workload),
    )


def secrets_of(cipher: Cipher, workload: Workload) -> dict[str, str]:
    return json.loads(cipher.decrypt(workload.encrypted_secrets)) if workload.encrypted_secrets else {}
