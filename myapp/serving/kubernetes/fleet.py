"""The `Fleet` of one Kubernetes cluster. Its loop only keeps time: a few threads take the steps, which block."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial

from myapp.clusters.connecting import connect_or_refuse
from myapp.clusters.models import Cluster
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.changes import Change
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.informer import Informer
from myapp.compute.kubernetes.resources import PODS, Resource
from myapp.database import utc_now
from myapp.home import Installation
from myapp.monitoring.kubernetes import PERIOD_SECONDS
from myapp.serving.kubernetes.measuring import Meter
from myapp.serving.kubernetes.standing import Standing, read_standings
from myapp.serving.kubernetes.sweeping import sweep
from myapp.serving.kubernetes.tending import Tending
from myapp.workloads.kubernetes.launching import Launcher

log = logging.getLogger(__name__)

_STEPS_AT_ONCE = 8
_AFTER_A_FAULT = timedelta(seconds=5)
_SWEEP_EVERY, _SWEEP_AGAIN = timedelta(minutes=10), timedelta(seconds=30)
_WHILE_QUEUED, _OTHERWISE = timedelta(seconds=0.25), timedelta(seconds=30)
_ROWS, _USAGE, _SWEEP = "the rows", "the usage", "the sweep"

Job = Callable[[], timedelta | None]
"""Says how soon to do it again, or with None, that it is done."""


class KubernetesFleet:
    def __init__(self, installation: Installation, cluster: Cluster) -> None:
        self._api = connect_or_refuse(cluster, installation.cipher)
        self._launcher = Launcher(installation, self._api, cluster)
        self._meter = Meter(self._launcher)
        self._changed = threading.Condition()
        self._jobs: dict[str, Job] = {_ROWS: self._read_rows, _USAGE: self._measure, _SWEEP: self._sweep}
        """Also one for each revision, by its uid."""
        self._due: dict[str, datetime] = dict.fromkeys(self._jobs, utc_now())
        self._busy: set[str] = set()
        self._standings: dict[str, Standing] = {}
        self._is_closed = False
        name = f"services-{cluster.id}"
        self._threads = ThreadPoolExecutor(_STEPS_AT_ONCE, thread_name_prefix=name)
        ours = f"{labels.CLUSTER}={cluster.uid},{labels.REVISION}"
        self._informer = Informer(self._api, PODS, self._take_pods, self._take_problem, ours)
        self._informer.start()
        threading.Thread(target=self._keep_time, name=name, daemon=True).start()

    def look(self) -> None:
        self._wake(_ROWS)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._informer.stop()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._api.close()

    def _read_rows(self) -> timedelta:
        """Only a revision whose rows have changed costs the cluster a request."""
        with self._launcher.installation.database.read() as session:
            found = {each.uid: each for each in read_standings(session, self._launcher.cluster.id).values()}
        with self._changed:
            new = found.keys() - self._jobs.keys()
            self._jobs |= {uid: partial(_step, Tending(self._launcher, found[uid])) for uid in new}
            self._wake(*new, *(uid for uid in {*found, *self._standings} if found.get(uid) != self._standings.get(uid)))
            self._standings = found
        if any(each.held.asked and not each.held.why for each in found.values()):
            return _WHILE_QUEUED  # the queue tells nobody of its verdicts
        return 8 * _WHILE_QUEUED if any(each.held.asked for each in found.values()) else _OTHERWISE

    def _measure(self) -> timedelta:
        self._meter.measure()
        return timedelta(seconds=PERIOD_SECONDS)

    def _sweep(self) -> timedelta:
        try:
            sweep(self._launcher)
        except KubeError:  # the cluster's health tells of those
            return _SWEEP_AGAIN
        return _SWEEP_EVERY

    def _take_pods(self, change: Change) -> None:
        if change.kind == "listed":  # what it lacks has gone
            self._wake(*self._standings)
        self._wake(*(labels.label(pod, labels.REVISION) or "" for pod in change.objects))

    def _take_problem(self, _: Resource, problem: str | None) -> None:
        self._wake(*self._standings)

    def _wake(self, *keys: str) -> None:
        with self._changed:
            self._due |= dict.fromkeys(self._jobs.keys() & keys, utc_now())
            self._changed.notify()

    def _keep_time(self) -> None:
        with self._changed:
            while not self._is_closed:
                now = utc_now()
                for key in [key for key, at in self._due.items() if at <= now and key not in self._busy]:
                    del self._due[key]
                    self._busy.add(key)
                    self._threads.submit(self._do, key)
                soonest = min((at for key, at in self._due.items() if key not in self._busy), default=None)
                self._changed.wait((soonest - now).total_seconds() if soonest else None)

    def _do(self, key: str) -> None:
        try:
            pause = self._jobs[key]()
        except Exception:  # the others go on, and its next step starts from the rows and the cluster
            if not self._is_closed:
                log.exception("Services on the cluster %s: a step failed (%s)", self._launcher.cluster.name, key)
            pause = _AFTER_A_FAULT
        with self._changed:
            self._busy.discard(key)
            if pause is None:
                del self._jobs[key]
                self._due.pop(key, None)
            else:
                self._due.setdefault(key, utc_now() + pause)  # unless news came meanwhile
            if key in self._standings:  # it may have asked for room
                self._due[_ROWS] = min(self._due.get(_ROWS, soon := utc_now() + _WHILE_QUEUED), soon)
            self._changed.notify()


def _step(tending: Tending) -> timedelta | None:
    pause = tending.step()
    return None if tending.is_done else pause
