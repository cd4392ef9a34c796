"""What one start of a workload is called in its cluster. Running workloads depend on these."""

import hashlib
from typing import NamedTuple

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.manifests.names import RunNames
from myapp.compute.kubernetes.policy.limits import WORKLOAD_PREFIX
from myapp.compute.kubernetes.resources import KubeObject

MAIN = "main"


class Start(NamedTuple):
    uid: str
    number: int

    @property
    def name(self) -> str:
        """Of its pod, its Service and its Secret."""
        return f"{WORKLOAD_PREFIX}{self.uid}-{self.number}"

    @property
    def labels(self) -> dict[str, str]:
        return {labels.WORKLOAD: self.uid, labels.START: str(self.number)}

    @property
    def copies(self) -> RunNames:
        """Of the objects that came with a run. The run's own go at its end."""
        return RunNames(hashlib.sha256(self.name.encode()).hexdigest())


def start_of(item: KubeObject) -> Start | None:
    uid, number = labels.label(item, labels.WORKLOAD), labels.label(item, labels.START)
    return Start(uid, int(number)) if uid and number and number.isdigit() else None
