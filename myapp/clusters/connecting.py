"""Opens the way to a registered cluster."""

import json
import ssl

from myapp.cipher import Cipher
from myapp.clusters.models import Cluster
from myapp.compute.kubernetes.client import Endpoint, KubeApi, KubeError
from myapp.compute.kubernetes.kubeconfig import endpoint_for
from myapp.errors import ConflictError


def connect(cluster: Cluster, cipher: Cipher) -> KubeApi:
    """Sends nothing yet. Raises KubeError if the credentials cannot be used."""
    if cluster.removed_at:
        raise KubeError(0, "the cluster was removed from Cubeyard")
    if cluster.encrypted_kubeconfig is None:
        return KubeApi(endpoint_for(None))
    try:
        stored = json.loads(cipher.decrypt(cluster.encrypted_kubeconfig))
    except ConflictError as error:
        raise KubeError(0, "its kubeconfig was encrypted with another key than this home's") from error
    return KubeApi(endpoint_for(stored["kubeconfig"]))


def connect_or_refuse(cluster: Cluster, cipher: Cipher) -> KubeApi:
    """Credentials that cannot be used fail every request, and so are reported like any other outage."""
    try:
        return connect(cluster, cipher)
    except KubeError as error:
        message = error.message

    def refuse() -> str:
        raise KubeError(0, message)

    return KubeApi(Endpoint("", ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), refuse))
