"""What a revision's things are called in its cluster. Running Deployments depend on these."""

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.policy.limits import REPLICAS_PREFIX
from myapp.compute.kubernetes.resources import KubeObject

MAIN, FETCHER = "main", "fetch-model"
FILES_PATH = "/model-files"


def name_of(revision_uid: str) -> str:
    """Of its Deployment, its Secret and its autoscaler."""
    return REPLICAS_PREFIX + revision_uid


def is_replica(pod: KubeObject) -> bool:
    """As the guard has it, for a cluster without one: anybody may write a label, but a task cannot shed its owner."""
    owners = pod["metadata"].get("ownerReferences", ())
    prefix = f"{name_of(labels.label(pod, labels.REVISION) or '')}-"
    return len(owners) == 1 and owners[0]["kind"] == "ReplicaSet" and owners[0]["name"].startswith(prefix)
