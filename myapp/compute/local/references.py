"""Reads what a template refers to: ConfigMaps, Secrets, and facts about the task itself."""

import math
import os
import re
import socket
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

from cubeyard.workflow.models import ConfigMapKeySelector, ResourceFieldSelector, SecretKeySelector
from cubeyard.workflow.quantities import parse_quantity
from myapp.compute.local.containers import declared_containers
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.tasks import Task

ADDRESS = "127.0.0.1"
Kind = Literal["ConfigMap", "Secret"]


def entries(task: Task, kind: Kind, name: str, *, optional: bool) -> Mapping[str, bytes] | None:
    found = (task.secrets if kind == "Secret" else task.config_maps).get(name)
    if found is None and not optional:
        raise TaskError(
            f"{kind}NotFound",
            f"the {kind} `{name}` does not exist",
            "Create it in the project or supply it with `--with`, or mark the reference `optional`.",
        )
    return found


def entry(task: Task, kind: Kind, name: str, key: str, *, optional: bool) -> bytes | None:
    found = entries(task, kind, name, optional=optional) or {}
    if key not in found and not optional:
        raise TaskError(
            f"{kind}KeyNotFound",
            f"the {kind} `{name}` has no key `{key}`",
            f"Add the key, or use one that it has: {', '.join(sorted(found)[:20]) or 'none'}.",
        )
    return found.get(key)


def selected(task: Task, kind: Kind, selector: SecretKeySelector | ConfigMapKeySelector) -> str | None:
    value = entry(task, kind, selector.get("name", ""), selector["key"], optional=selector.get("optional", False))
    return None if value is None else os.fsdecode(value)


def pod_field(task: Task, path: str) -> str:
    maps = {"metadata.labels": task.labels, "metadata.annotations": task.annotations}
    if (match := re.fullmatch(r"([\w.]+)\['(.*)'\]", path)) and match[1] in maps:
        return maps[match[1]].get(match[2], "")
    if path in maps:
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"})
        return "\n".join(f'{key}="{value.translate(escapes)}"' for key, value in sorted(maps[path].items()))
    fields = {
        "metadata.name": task.pod_name,
        "metadata.namespace": task.namespace,
        "metadata.uid": f"{task.run_id}-{task.id}",
        "spec.nodeName": socket.gethostname(),
        "spec.serviceAccountName": task.template.get("serviceAccountName", "default"),
        **dict.fromkeys(("status.podIP", "status.podIPs", "status.hostIP", "status.hostIPs"), ADDRESS),
    }
    if path not in fields:
        raise invalid(f"`{path}` is not a field that `fieldRef` can read", f"Use one of {', '.join([*fields, *maps])}.")
    return fields[path]


def resource_field(task: Task, container: str, selector: ResourceFieldSelector) -> str:
    """As in Kubernetes: an absent limit is the machine's capacity, and an absent request is the limit or 0."""
    name = selector.get("containerName") or container
    spec = next((each.spec for each in declared_containers(task.template) if each.name == name), None)
    side, _, resource = selector["resource"].partition(".")
    if spec is None or side not in ("limits", "requests"):
        raise invalid(
            f"`resourceFieldRef` cannot read `{selector['resource']}` of the container `{name}`",
            "Name a container of this template and a resource such as `limits.cpu`.",
        )
    limits, requests = spec.get("resources", {}).get("limits", {}), spec.get("resources", {}).get("requests", {})
    capacity = {"cpu": os.cpu_count() or 1, "memory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")}
    amounts = {**capacity, **limits} if side == "limits" else {**limits, **requests}
    return str(math.ceil(quantity(amounts.get(resource, 0)) / (quantity(selector.get("divisor", 1)) or 1)))


def quantity(text: str | int | float) -> Decimal:
    try:
        return parse_quantity(text)
    except ValueError as error:
        raise invalid(str(error), "Correct the template's `resources`.") from None


def invalid(cause: str, next_step: str) -> TaskError:
    return TaskError("InvalidTemplate", cause, next_step)
