"""Refuses at deploy what could never start on a cluster."""

from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.clusters.options import platform_url
from myapp.database import SETTINGS
from myapp.errors import ConflictError, blaming
from myapp.serving.specs import ReplicaSpec

SET_AN_ADDRESS = (
    "An admin can set the cluster's option `platform_url`, or CUBEYARD_PUBLIC_URL, to an address that pods reach."
)


def vet(session: Session, cluster: Cluster, spec: ReplicaSpec) -> None:
    """Nothing in a spec needs an allowance: its pods are the platform's own making."""
    if spec.model and not platform_url(cluster, session.info[SETTINGS]):
        with blaming("cluster"):
            raise ConflictError(
                f"Pods on the cluster {cluster.name} know no address of Cubeyard, "
                f"from which they would fetch the model. {SET_AN_ADDRESS}"
            )
