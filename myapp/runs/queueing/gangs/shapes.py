"""What the gate keeps of a gang's pods."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any, TypedDict

from myapp.compute.kubernetes.labels import NODE_ID
from myapp.compute.kubernetes.pods import requests_of
from myapp.compute.kubernetes.resources import KubeObject
from myapp.runs.queueing.amounts import ONE, PODS, from_amounts
from myapp.runs.queueing.overrunning import quota_load_of

_PLACING = ("nodeSelector", "affinity", "tolerations")


class Shape(TypedDict):
    """Of members with consecutive ranks. The keys are stored data."""

    size: int
    load: dict[str, int]
    """What each takes of a node."""
    quota_load: dict[str, int]
    """The same without Argo's containers."""
    spec: dict[str, Any]
    """The fields that choose its nodes."""


def shapes_of(pods: Iterable[tuple[KubeObject, int]]) -> list[Shape]:
    """Neighbours that ask for the same become one."""
    alike = groupby(((_shape_of(pod), size) for pod, size in pods if size), key=lambda each: each[0])
    return [shape | {"size": sum(size for _, size in same)} for shape, same in alike]


def _shape_of(pod: KubeObject) -> Shape:
    spec = pod["spec"]
    filled = {field: list(map(_requesting, spec.get(field) or ())) for field in ("initContainers", "containers")}
    as_made = {"metadata": {"annotations": {NODE_ID: ""}}, "spec": {**spec, **filled}}
    return Shape(
        size=1,
        load={**from_amounts(requests_of(as_made)), PODS: ONE},
        quota_load={**quota_load_of(as_made), PODS: ONE},
        spec={field: spec[field] for field in _PLACING if spec.get(field)},
    )


def _requesting(container: Mapping[str, Any]) -> dict[str, Any]:
    """Kubernetes takes a limit for the request only when it makes the pod."""
    own = container.get("resources") or {}
    return {**container, "resources": {"requests": {**(own.get("limits") or {}), **(own.get("requests") or {})}}}
