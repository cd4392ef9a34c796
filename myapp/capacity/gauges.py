"""Adds up what nodes have, and what the pods on them have asked for."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.capacity.views import Amounts, Gauge
from myapp.clusters.models import Cluster, ClusterNode
from myapp.compute.capacity import CPU, MEMORY
from myapp.compute.kubernetes.accelerators import Accelerators
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import Run
from myapp.runs.queueing.amounts import as_amounts
from myapp.runs.queueing.models import Reservation, RunPlacement


class Task(NamedTuple):
    host: str
    group_id: int | None
    project_id: int
    requests: Mapping[str, int]


def placed_tasks(session: Session, cluster: Cluster) -> list[Task]:
    """A pod that has no node yet takes nothing from any."""
    rows = session.execute(
        select(RunPod.host, RunPlacement.group_id, Run.project_id, RunPod.requests)
        .join(Run, Run.id == RunPod.run_id)
        .outerjoin(RunPlacement, RunPlacement.run_id == Run.id)
        .where(RunPod.cluster_id == cluster.id, RunPod.deleted_at.is_(None), RunPod.finished_at.is_(None))
    )
    tasks = [Task(host, group_id, project_id, requests) for host, group_id, project_id, requests in rows if host]
    return tasks + reserved_tasks(session, cluster)


def reserved_tasks(session: Session, cluster: Cluster) -> list[Task]:
    """Notebooks and their like. The local cluster's one node has the cluster's name."""
    tasks = []
    for each in session.scalars(select(Reservation).filter_by(cluster_id=cluster.id)):
        if each.admitted_at and each.amounts is not None:
            tasks.append(Task(cluster.name, None, each.project_id, each.amounts))
        elif each.host and each.terms:
            requests = {name: math.ceil(amount) for name, amount in as_amounts(each.terms["load"]).items()}
            tasks.append(Task(each.host, each.group_id, each.project_id, requests))
    return tasks


class Meter:
    def __init__(self, accelerators: Accelerators, tasks: Iterable[Task]) -> None:
        self._accelerators = accelerators
        self._tasks: dict[str, list[Task]] = defaultdict(list)
        for task in tasks:
            self._tasks[task.host].append(task)

    def gauges(self, nodes: Iterable[ClusterNode], group_id: int | None = None) -> list[Gauge]:
        """With a group, the tasks of other groups count among the others."""
        sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for node in nodes:
            for resource, total in node.allocatable.items():
                if total and self._is_shown(resource):
                    sums[resource, self._model(node, resource)].update(self._parts(node, resource, group_id))
        in_order = sorted(sums, key=lambda key: ("/" in key[0], key))
        return [self._gauge(resource, model, sums[resource, model]) for resource, model in in_order]

    def requested(self, tasks: Iterable[Task]) -> Amounts:
        total: Counter[str] = Counter()
        for task in tasks:
            total.update({name: amount for name, amount in task.requests.items() if amount and self._is_shown(name)})
        return in_units(total)

    def _parts(self, node: ClusterNode, resource: str, group_id: int | None) -> dict[str, int]:
        parts = {"total": node.allocatable[resource], "allocated": 0, "others": node.used_by_others.get(resource, 0)}
        for task in self._tasks.get(node.name, ()):
            parts["allocated" if group_id in (None, task.group_id) else "others"] += task.requests.get(resource, 0)
        rest = max(parts["total"] - parts["allocated"] - parts["others"], 0)
        return {**parts, "free" if node.ready and not node.cordoned else "unavailable": rest}

    def _is_shown(self, resource: str) -> bool:
        return resource in (CPU, MEMORY) or resource in self._accelerators

    def _model(self, node: ClusterNode, resource: str) -> str:
        accelerator = self._accelerators.get(resource)
        return node.labels.get(accelerator.model_label or "", "") if accelerator else ""

    def _gauge(self, resource: str, model: str, parts: Counter[str]) -> Gauge:
        accelerator, unit = self._accelerators.get(resource), _unit(resource)
        return Gauge(
            resource=resource,
            vendor=accelerator.vendor if accelerator else None,
            kind=accelerator.kind if accelerator else None,
            model=model or None,
            **{part: parts[part] / unit for part in ("total", "allocated", "others", "unavailable", "free")},
        )


def in_units(amounts: Mapping[str, float]) -> Amounts:
    """From millicores, bytes and counts."""
    return {resource: amount / _unit(resource) for resource, amount in amounts.items()}


def _unit(resource: str) -> int:
    return 1000 if resource == CPU else 1
