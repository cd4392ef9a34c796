"""The `Side` of one Kubernetes cluster. Its loop only keeps time: a few threads take the steps, which block."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from myapp.clusters.connecting import connect_or_refuse
from myapp.clusters.models import Cluster
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.changes import Change
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.informer import Informer
from myapp.compute.kubernetes.resources import PODS, Resource
from myapp.compute.tasks import Reporter
from myapp.compute.workloads import Launch
from myapp.database import utc_now
from myapp.engine.events import Report
from myapp.home import Installation
from myapp.workloads.kubernetes.launching import Launcher
from myapp.workloads.kubernetes.names import Start, start_of
from myapp.workloads.kubernetes.removing import sweep
from myapp.workloads.kubernetes.tending import Tending

log = logging.getLogger(__name__)

_STEPS_AT_ONCE = 8
_AFTER_A_FAULT = timedelta(seconds=5)
_SWEEP_EVERY, _SWEEP_AGAIN = timedelta(minutes=10), timedelta(seconds=30)


class KubernetesSide:
    def __init__(self, installation: Installation, cluster: Cluster, report: Reporter) -> None:
        self._api = connect_or_refuse(cluster, installation.cipher)
        self._launcher, self._reporter = Launcher(installation, self._api, cluster), report
        self._changed = threading.Condition()
        self._tended: dict[Start, Tending] = {}
        self._due: dict[Start, datetime] = {}
        self._busy: set[Start] = set()
        self._sweep_at = utc_now()
        self._is_closed = False
        self._informer: Informer | None = None
        self._threads = ThreadPoolExecutor(_STEPS_AT_ONCE, thread_name_prefix=f"workloads-{cluster.id}")
        threading.Thread(target=self._keep_time, name=f"workloads-{cluster.id}", daemon=True).start()

    def keep(self, launch: Launch) -> None:
        with self._changed:
            self._tend(launch)

    def stop(self, launch: Launch) -> None:
        with self._changed:
            self._tend(launch).is_stopped = True

    def release(self, launch: Launch) -> None:
        with self._changed:
            self._tend(launch).is_released = True

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        if self._informer:
            self._informer.stop()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._api.close()

    def _tend(self, launch: Launch) -> Tending:
        start = Start(launch.uid, launch.start)
        if start not in self._tended:
            self._tended[start] = Tending(self._launcher, launch, self._report)
        if self._informer is None and not self._is_closed:
            ours = f"{labels.CLUSTER}={self._launcher.cluster.uid},{labels.WORKLOAD}"
            self._informer = Informer(self._api, PODS, self._take_pods, self._take_problem, ours)
            self._informer.start()
        self._wake(start)
        return self._tended[start]

    def _report(self, report: Report) -> None:
        if not self._is_closed:
            self._reporter(report)

    def _take_pods(self, change: Change) -> None:
        with self._changed:
            for pod in change.objects:
                if (start := start_of(pod)) and start in self._tended:
                    self._tended[start].last_seen = pod
                    self._wake(start)
            if change.kind == "listed":  # what it lacks has gone
                self._wake(*self._tended)

    def _take_problem(self, _: Resource, problem: str | None) -> None:
        if problem:
            with self._changed:
                self._wake(*self._tended)

    def _wake(self, *starts: Start) -> None:
        self._due |= dict.fromkeys(starts, utc_now())
        self._changed.notify()

    def _keep_time(self) -> None:
        with self._changed:
            while not self._is_closed:
                now = utc_now()
                for start in [start for start, at in self._due.items() if at <= now and start not in self._busy]:
                    del self._due[start]
                    self._busy.add(start)
                    self._threads.submit(self._step, self._tended[start])
                if self._sweep_at <= now:
                    self._sweep_at = now + _SWEEP_EVERY
                    self._threads.submit(self._sweep)
                soonest = min([self._sweep_at, *(at for start, at in self._due.items() if start not in self._busy)])
                self._changed.wait((soonest - now).total_seconds())

    def _step(self, tending: Tending) -> None:
        start = tending.start
        try:
            due = tending.step()
        except Exception:  # the others go on, and its next step starts from the cluster
            log.exception("The workload %s could not be followed", start.uid)
            due = utc_now() + _AFTER_A_FAULT
        with self._changed:
            self._busy.discard(start)
            if tending.is_done:
                del self._tended[start]
                self._due.pop(start, None)
            elif due:
                self._due.setdefault(start, due)  # unless news came meanwhile
            self._changed.notify()

    def _sweep(self) -> None:
        try:
            sweep(self._launcher)
        except Exception as error:
            if not isinstance(error, KubeError):  # the cluster's health tells of those
                log.exception("What workloads left in the cluster %s was not removed", self._launcher.cluster.name)
            with self._changed:
                self._sweep_at = utc_now() + _SWEEP_AGAIN
                self._changed.notify()
