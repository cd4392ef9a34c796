"""Samples the tasks of one cluster, in a thread of its own so that a cluster that is away holds up no other."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from typing import NamedTuple

from sqlalchemy import and_, select

from myapp.clusters.connecting import connect
from myapp.clusters.models import Cluster
from myapp.clusters.options import options_of
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.usage.figures import PodFigures
from myapp.compute.kubernetes.usage.kubelet import read_node
from myapp.compute.kubernetes.usage.prometheus import PrometheusError, open_prometheus
from myapp.database import utc_now
from myapp.home import Installation
from myapp.monitoring.entries import OF_NODE
from myapp.monitoring.models import Figures, Gap, MemberUsage, TaskUsage
from myapp.monitoring.readings import Key, MemberKey, Outcomes, Reading
from myapp.monitoring.recording import record
from myapp.monitoring.tally import tally_of
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import RunNode

log = logging.getLogger(__name__)

PERIOD_SECONDS = 10  # a kubelet's figures are no fresher
_NODES_AT_ONCE = 16


class _Task(NamedTuple):
    key: Key
    usage: Figures
    uid: str
    namespace: str
    name: str
    host: str


class ClusterSampler:
    """For one revision of the cluster's credentials and options."""

    def __init__(self, installation: Installation, cluster: Cluster) -> None:
        self._installation, self._cluster, self._options = installation, cluster, options_of(cluster)
        self._api: KubeApi | None = None
        self._complaints: dict[str, str] = {}
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._keep_sampling, name=f"sampler-{self._cluster.id}", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def sample(self) -> None:
        of_members: Outcomes = {}  # a gang's sums need the answers of all its nodes
        for outcomes in self._ask(tasks) if (tasks := self._running_tasks()) else ():
            of_members |= {key: outcomes.pop(key) for key in list(outcomes) if isinstance(key, MemberKey)}
            record(self._installation.database, outcomes, utc_now())
        record(self._installation.database, of_members, utc_now())

    def _keep_sampling(self) -> None:
        while not self._stopped.is_set():
            due = time.monotonic() + PERIOD_SECONDS
            try:
                self.sample()
            except Exception:  # the thread's outer boundary; the next round may fare better
                log.exception("The tasks of cluster %s were not sampled", self._cluster.name)
            self._stopped.wait(max(1, due - time.monotonic()))
        if self._api:
            self._api.close()

    def _running_tasks(self) -> list[_Task]:
        place = (RunPod.uid, RunPod.namespace, RunPod.name, RunPod.host)
        is_running = and_(
            TaskUsage.finished_at.is_(None), TaskUsage.cluster_id == self._cluster.id, RunPod.finished_at.is_(None)
        )
        tasks = select(TaskUsage, *place).join(RunNode, OF_NODE).join(RunPod, RunPod.uid == RunNode.task_id)
        members = select(MemberUsage, *place).join_from(MemberUsage, TaskUsage).join(RunNode, OF_NODE)
        members = members.join(RunPod, and_(RunPod.gang_of == RunNode.task_id, RunPod.member_rank == MemberUsage.rank))
        with self._installation.database.read() as session:
            # A gang's stand-in has no node.
            return [
                _Task(usage.id, usage, uid, space, name, host)
                for usage, uid, space, name, host in session.execute(tasks.where(is_running))
                if host
            ] + [
                _Task(MemberKey(usage.gang_id, usage.rank), usage, uid, space, name, host)
                for usage, uid, space, name, host in session.execute(members.where(is_running))
                if host
            ]

    def _ask(self, tasks: list[_Task]) -> Iterator[Outcomes]:
        try:
            api = self._api = self._api or connect(self._cluster, self._installation.cipher)
        except KubeError as error:
            yield self._failed(tasks, "NoAnswer", "its API server", error)
            return
        if self._options.prometheus_url:
            yield self._ask_prometheus(api, tasks)
            return
        by_host: dict[str, list[_Task]] = defaultdict(list)
        for task in tasks:
            by_host[task.host].append(task)
        with ThreadPoolExecutor(_NODES_AT_ONCE, "kubelet") as pool:
            for answer in as_completed([pool.submit(self._ask_kubelet, api, each) for each in by_host.values()]):
                yield answer.result()

    def _ask_kubelet(self, api: KubeApi, tasks: list[_Task]) -> Outcomes:
        source = f"the node {tasks[0].host}"
        try:
            pods = read_node(api, tasks[0].host)
        except KubeError as error:
            return self._failed(tasks, "NoRight" if error.status == 403 else "NoAnswer", source, error)
        self._complaints.pop(source, None)
        return {task.key: _outcome(task.usage, pods.get(task.uid), "GpuNeedsPrometheus") for task in tasks}

    def _ask_prometheus(self, api: KubeApi, tasks: list[_Task]) -> Outcomes:
        url, secret = self._options.prometheus_url, self._options.prometheus_secret
        try:
            with closing(open_prometheus(api, url, secret)) as server:
                pods = server.read_pods(f"{self._cluster.namespace_prefix}-[0-9]+")
        except PrometheusError as error:
            return self._failed(tasks, "NoPrometheus", "Prometheus", error)
        self._complaints.pop("Prometheus", None)
        return {task.key: _outcome(task.usage, pods.get((task.namespace, task.name)), "GpuUnread") for task in tasks}

    def _failed(self, tasks: list[_Task], gap: Gap, source: str, error: Exception) -> Outcomes:
        """Members learn the kind of fault. The details, which name addresses, are for the log."""
        if self._complaints.get(source) != gap:
            self._complaints[source] = gap
            log.warning("Cluster %s: no samples come from %s: %s", self._cluster.name, source, error)
        return {task.key: gap for task in tasks}


def _outcome(usage: Figures, pod: PodFigures | None, without_gpus: Gap) -> Reading | Gap:
    limits, since = tally_of(usage).memory_limits, usage.started_at.timestamp()
    # A retry of the run makes a pod of the same name, and Prometheus still remembers the old one.
    own = {name: each for name, each in pod.containers.items() if name in limits and each.at >= since} if pod else {}
    if not (pod and own):
        return "NotReported"
    memory = sum(each.memory for each in own.values())
    scopes = [(memory, usage.memory_limit), *((each.memory, limits[name]) for name, each in own.items())]
    return Reading(
        counters={name: (each.at, each.cpu_seconds) for name, each in own.items()},
        memory=memory,
        memory_pressure=max((used / limit for used, limit in scopes if limit), default=None),
        gpu_loads=list(pod.gpu_loads.values()),
        gpu_memory=sum(pod.gpu_memory.values()) if pod.gpu_memory else None,
        gap=without_gpus if usage.gpus and not pod.gpu_loads else None,
    )
