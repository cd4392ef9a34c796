"""What tells a gang's stand-in and its members from other pods. Running gangs depend on these names."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from cubeyard.workflow.gangs import GANG, MOST_MEMBERS, Gang, GangError, read_gang
from myapp.compute.kubernetes.labels import annotation, label
from myapp.compute.kubernetes.resources import KubeObject

GangOperator = Literal["none", "kubeflow", "volcano"]

PORT = 29500
"""In each member's address. A pod has all its other ports too."""

NO_SCHEDULER = "cubeyard-stand-in"
"""The `schedulerName` of a stand-in. No scheduler has that name, so it never gets a node."""
STANDS_IN = f"{GANG}-stand-in"
"""`true` on a pod that is meant as a stand-in. The guard refuses it if anything has given it a scheduler."""
RESOURCES = f"{GANG}-resources"
"""On a stand-in, in JSON: its container's `resources`, which were taken off it so that no quota counts them."""
SCHEDULER = f"{GANG}-scheduler"
"""On a stand-in: the scheduler that its template names."""

GANG_OF = f"{GANG}-of"
"""A label of members, and of all else that is made for a gang: the stand-in's UID."""
FIRST_RANK = f"{GANG}-first-rank"
"""On a member: the rank of the pod with index 0 in its Job."""
JOB_INDEX = "batch.kubernetes.io/job-completion-index"
REPLICA_INDEX = "training.kubeflow.org/replica-index"
"""Labels that Kubernetes and Kubeflow's operators give."""
DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"


class Membership(NamedTuple):
    stand_in_uid: str
    rank: int


def is_stand_in(pod: KubeObject) -> bool:
    held = pod["spec"].get("schedulerName") == NO_SCHEDULER and not pod["spec"].get("nodeName")
    return held and annotation(pod, GANG) is not None and label(pod, GANG_OF) is None


def gang_of(pod: KubeObject) -> Gang | None:
    """None for any pod but a stand-in, and for a gang that cannot be."""
    with suppress(GangError):
        return read_gang(pod["metadata"]["annotations"]) if is_stand_in(pod) else None
    return None


def member_of(pod: KubeObject) -> Membership | None:
    stand_in, first = label(pod, GANG_OF), annotation(pod, FIRST_RANK) or ""
    index = label(pod, REPLICA_INDEX) or label(pod, JOB_INDEX) or "0"
    if not stand_in or not all(text.isdecimal() and len(text) < 4 for text in (first, index)):
        return None
    return Membership(stand_in, rank) if (rank := int(first) + int(index)) < MOST_MEMBERS else None


def main_container(pod: KubeObject) -> str:
    """The name of the one with the task's command. Kubeflow's operators insist on names of their own."""
    return (annotation(pod, DEFAULT_CONTAINER) if label(pod, GANG_OF) else None) or "main"


def gang_token(sign: Callable[[bytes], str], stand_in_uid: str) -> str:
    """Derived, so that it can be masked in logs when its Secret is gone."""
    return sign(f"gang {stand_in_uid}".encode())[:32]
