"""One project's namespace in one cluster."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.resources import KubeObject, Resource

ORIGIN = "cubeyard/origin"
Origin = Literal["platform", "project", "run", "runs", "workload", "service"]
"""Whose an object is, and so when it goes. `runs` marks what came with a run but is shared by its name."""


@dataclass(frozen=True)
class Place:
    api: KubeApi
    namespace: str
    cluster_uid: str
    project_id: int

    @property
    def labels(self) -> dict[str, str]:
        return {labels.CLUSTER: self.cluster_uid, labels.PROJECT: str(self.project_id)}

    def metadata(self, name: str, origin: Origin, more_labels: Mapping[str, str] | None = None) -> dict[str, Any]:
        marks = {**(more_labels or {}), **self.labels, ORIGIN: origin}
        return {"name": name, "namespace": self.namespace, "labels": marks}

    def get(self, resource: Resource, name: str) -> KubeObject | None:
        return self.api.get(resource, self.namespace, name)

    def select(self, resource: Resource, selector: str) -> Iterator[KubeObject]:
        ours = f"{labels.CLUSTER}={self.cluster_uid},{selector}"
        return self.api.list(resource, self.namespace, labelSelector=ours)

    def delete(self, resource: Resource, item: KubeObject) -> None:
        metadata = item["metadata"]
        self.api.delete(resource, metadata.get("namespace"), metadata["name"], metadata["uid"])
