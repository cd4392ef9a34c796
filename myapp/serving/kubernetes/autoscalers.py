"""A revision's HorizontalPodAutoscaler: whether a cluster can have one, and how far it may go."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from decimal import Decimal

from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.resources import AUTOSCALERS, DEPLOYMENTS, KubeObject
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.serving.kubernetes.manifests import metadata_for
from myapp.serving.kubernetes.names import name_of
from myapp.serving.specs import DEFAULT_TARGETS, Metric, Scaling

_RESOURCES: Mapping[Metric, str] = {"cpu_percent": "cpu", "memory_percent": "memory"}
CUSTOM_METRICS: Mapping[Metric, str] = {
    "requests_per_second": "cubeyard_requests_per_second",
    "concurrency": "cubeyard_concurrency",
    "gpu_percent": "DCGM_FI_DEV_GPU_UTIL",
}
_BLIND_FOR = timedelta(minutes=3)
"""A new pod has no figures for its first minute or so."""


def targets_of(scaling: Scaling) -> Mapping[Metric, float]:
    return scaling.targets or DEFAULT_TARGETS


def offered_metrics(api: KubeApi) -> set[Metric]:
    """Asking needs no right. An adapter that is down offers nothing."""
    offered = set(_RESOURCES) if "pods" in _listed(api, "metrics.k8s.io/v1beta1") else set()
    custom = _listed(api, "custom.metrics.k8s.io/v1beta2") or _listed(api, "custom.metrics.k8s.io/v1beta1")
    return offered | {metric for metric, name in CUSTOM_METRICS.items() if f"pods/{name}" in custom}


def autoscaler_for(uid: str, where: Place, scaling: Scaling, most: int) -> KubeObject:
    target = {"apiVersion": DEPLOYMENTS.api_version, "kind": DEPLOYMENTS.kind, "name": name_of(uid)}
    spec = {
        "scaleTargetRef": target,
        "minReplicas": min(scaling.min_replicas, most),
        "maxReplicas": most,
        "metrics": [_metric(metric, value) for metric, value in sorted(targets_of(scaling).items())],
        "behavior": {"scaleDown": {"stabilizationWindowSeconds": scaling.stabilization_seconds}},
    }
    return AUTOSCALERS.new(metadata_for(uid, where), spec=spec)


def room_to_ask(autoscaler: KubeObject | None, scaling: Scaling, replicas: int) -> int:
    """For how many replicas. It says only that it wants more than its maximum, so that is doubled."""
    limited, room = pods.condition(autoscaler or {}, "ScalingLimited"), replicas
    if autoscaler and limited.get("status") == "True" and limited.get("reason") != "TooFewReplicas":
        most = autoscaler["spec"]["maxReplicas"]
        room = 2 * most if replicas >= most and limited.get("reason") == "TooManyReplicas" else most
    return max(scaling.min_replicas, min(room, scaling.max_replicas))


def blindness(autoscaler: KubeObject | None, now: datetime) -> str | None:
    """Its own words, if it has long been unable to read a metric."""
    active = pods.condition(autoscaler or {}, "ScalingActive")
    since = pods.moment(active.get("lastTransitionTime")) if active.get("status") == "False" else None
    return str(active.get("message", "")) if since and now - since >= _BLIND_FOR else None


def _metric(metric: Metric, value: float) -> KubeObject:
    if metric in _RESOURCES:
        target = {"type": "Utilization", "averageUtilization": max(1, round(value))}
        return {"type": "Resource", "resource": {"name": _RESOURCES[metric], "target": target}}
    target = {"type": "AverageValue", "averageValue": f"{max(1, round(Decimal(value) * 1000))}m"}
    return {"type": "Pods", "pods": {"metric": {"name": CUSTOM_METRICS[metric]}, "target": target}}


def _listed(api: KubeApi, group_version: str) -> Collection[str]:
    try:
        return {each.get("name") for each in api.request("GET", f"/apis/{group_version}").get("resources") or ()}
    except KubeError:
        return ()
