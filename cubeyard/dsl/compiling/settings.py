"""A task's options as fields of its template and of its container."""

import copy
import math
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from cubeyard.dsl.names import ACCELERATOR_MEMORY, ACCELERATOR_MODEL
from cubeyard.dsl.options import Mount, claim_of
from cubeyard.dsl.texts import without_empty
from cubeyard.workflow.quantities import parse_quantity

Fill = Callable[[str, object], str]
"""Gives the field for a string or a value, which arrives under the name given."""
_AS_THEY_ARE = {
    "pull_policy": "imagePullPolicy",
    "startup_probe": "startupProbe",
    "liveness_probe": "livenessProbe",
    "readiness_probe": "readinessProbe",
    "lifecycle": "lifecycle",
}


def seconds(duration: float | timedelta | None) -> int | None:
    return math.ceil(duration.total_seconds() if isinstance(duration, timedelta) else duration) if duration else None


def template_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    delay, factor = seconds(options.get("retry_delay")), options.get("retry_backoff")
    backoff = (delay or factor) and without_empty({"duration": f"{delay or 1}s", "factor": factor})
    retries = without_empty({"limit": options.get("retries"), "retryPolicy": "Always", "backoff": backoff})
    return {
        "metadata": without_empty({name: dict(options.get(name) or {}) for name in ("labels", "annotations")}),
        "nodeSelector": dict(options.get("node_selector") or {}),
        "tolerations": copy.deepcopy(list(options.get("tolerations") or ())),
        "retryStrategy": options.get("retries") and retries,
        "activeDeadlineSeconds": seconds(options.get("timeout")),  # unlike `timeout`, it does not count waiting
    }


def container_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    ports = ({"containerPort": port} if isinstance(port, int) else dict(port) for port in options.get("ports") or ())
    return {
        "resources": _resources(options),
        "ports": list(ports),
        **{field: copy.deepcopy(options.get(name)) for name, field in _AS_THEY_ARE.items()},
        "terminationMessagePolicy": "FallbackToLogsOnError",  # a failure's cause then quotes the log
    }


def accelerator_annotations(options: Mapping[str, Any]) -> dict[str, Any]:
    return {ACCELERATOR_MODEL: _has_accelerator(options) and options.get("accelerator_model")}


def variables(options: Mapping[str, Any], fill: Fill) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            **({"valueFrom": copy.deepcopy(value)} if isinstance(value, dict) else {"value": fill(f"env--{n}", value)}),
        }
        for n, (name, value) in enumerate((options.get("env") or {}).items(), 1)
    ]


def volumes(options: Mapping[str, Any], fill: Fill) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """With their mounts. A claim is one volume however often it is mounted, or its pod would not start."""
    found: dict[object, dict[str, Any]] = {}
    mounts = []
    for path, mounted in (options.get("mounts") or {}).items():
        claim = claim_of(mounted)
        key = path if isinstance(claim, dict) else claim if isinstance(claim, str) else getattr(claim, "_source", None)
        if key not in found:
            name = f"mount-{len(found) + 1}"
            source = (
                claim
                if isinstance(claim, dict)
                else {"persistentVolumeClaim": {"claimName": fill(f"claim--{len(found) + 1}", claim)}}
            )
            found[key] = {**copy.deepcopy(source), "name": name}
        part = {"subPath": mounted.sub_path, "readOnly": mounted.read_only} if isinstance(mounted, Mount) else {}
        mounts.append({"name": found[key]["name"], "mountPath": path, **without_empty(part)})
    return list(found.values()), mounts


def _has_accelerator(options: Mapping[str, Any]) -> bool:
    return parse_quantity(options.get("gpu") or 0) > 0


def _resources(options: Mapping[str, Any]) -> dict[str, Any]:
    requests = {"cpu": options.get("cpu"), "memory": options.get("memory_request") or options.get("memory")}
    limits = {"cpu": options.get("cpu_limit"), "memory": options.get("memory")}
    if _has_accelerator(options):
        limits[options.get("accelerator") or "nvidia.com/gpu"] = options["gpu"]
        limits[ACCELERATOR_MEMORY] = options.get("accelerator_memory")
    sides = {"requests": without_empty(requests), "limits": without_empty(limits)}
    return {side: {name: str(amount) for name, amount in amounts.items()} for side, amounts in sides.items() if amounts}
