"""Fills in what a cluster's replicas use, for their page and for the leader's autoscaler."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import select

from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.usage.figures import ContainerFigures, PodFigures
from myapp.compute.kubernetes.usage.kubelet import read_node
from myapp.compute.kubernetes.usage.prometheus import PrometheusError, open_prometheus
from myapp.serving.kubernetes.names import MAIN
from myapp.serving.kubernetes.rows import pod_uid_of
from myapp.serving.models import Replica, Revision
from myapp.serving.usage import Figures, store_usage
from myapp.workloads.kubernetes.launching import Launcher

log = logging.getLogger(__name__)
_NODES_AT_ONCE = 16


class _Pod(NamedTuple):
    uid: str
    namespace: str
    name: str
    host: str


class Meter:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._last: dict[int, ContainerFigures] = {}
        self._complained: set[str] = set()

    def measure(self) -> None:
        cluster, database = self._launcher.cluster, self._launcher.installation.database
        with database.read() as session:
            ready = select(Replica).join(Revision).where(Revision.cluster_id == cluster.id, Replica.phase == "Ready")
            pods = {
                row.id: _Pod(pod_uid_of(row), cluster.namespace_of(row.revision.service.project_id), row.name, row.host)
                for row in session.scalars(ready)
                if row.host
            }
        ask = self._ask_prometheus if self._launcher.options.prometheus_url else self._ask_kubelets
        figures = ask(pods) if pods else {}
        self._last = {number: each for number, each in self._last.items() if number in pods}
        changes = {number: self._change(number, each) for number, each in figures.items() if each}
        store_usage(database, {number: change for number, change in changes.items() if change})

    def _change(self, number: int, pod: PodFigures) -> Figures:
        """Empty while the source repeats its last figures."""
        now, before = pod.containers.get(MAIN), self._last.get(number)
        if now is None or (before and now.at <= before.at):
            return {}
        self._last[number] = now
        used = (now.cpu_seconds - before.cpu_seconds) / (now.at - before.at) if before else -1
        return {
            "millicores": round(1000 * used) if used >= 0 else None,
            "memory_bytes": now.memory,
            "gpu_percent": 100 * fmean(pod.gpu_loads.values()) if pod.gpu_loads else None,
        }

    def _ask_kubelets(self, pods: dict[int, _Pod]) -> dict[int, PodFigures | None]:
        hosts = list({pod.host for pod in pods.values()})
        with ThreadPoolExecutor(_NODES_AT_ONCE, "kubelet") as pool:
            answers = dict(zip(hosts, pool.map(self._ask_kubelet, hosts), strict=True))
        return {number: answers[pod.host].get(pod.uid) for number, pod in pods.items()}

    def _ask_kubelet(self, host: str) -> dict[str, PodFigures]:
        try:
            return read_node(self._launcher.api, host)
        except KubeError as error:
            self._complain(f"the node {host}", error)
            return {}

    def _ask_prometheus(self, pods: dict[int, _Pod]) -> dict[int, PodFigures | None]:
        options, prefix = self._launcher.options, self._launcher.cluster.namespace_prefix
        try:
            with closing(open_prometheus(self._launcher.api, options.prometheus_url, options.prometheus_secret)) as it:
                answers = it.read_pods(f"{prefix}-[0-9]+")
        except PrometheusError as error:
            self._complain("Prometheus", error)
            return {}
        return {number: answers.get((pod.namespace, pod.name)) for number, pod in pods.items()}

    def _complain(self, source: str, error: Exception) -> None:
        if source not in self._complained:
            self._complained.add(source)
            log.warning("Cluster %s: %s tells nothing of replicas: %s", self._launcher.cluster.name, source, error)
