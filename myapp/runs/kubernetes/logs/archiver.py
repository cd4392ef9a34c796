"""Keeps the logs of all tasks of one cluster, so that they outlive their pods."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from cubeyard.workflow.gangs import Gang
from myapp.clusters.models import Cluster
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.changes import Change
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.gangs.marks import GANG_OF, gang_token, member_of
from myapp.compute.kubernetes.resources import PODS, KubeObject
from myapp.compute.masking import spellings
from myapp.home import Installation
from myapp.runs.kubernetes.logs.containers import container_state, runs_under_executor, task_containers
from myapp.runs.kubernetes.logs.crews import Crew, Job
from myapp.runs.kubernetes.logs.follower import Follower
from myapp.runs.kubernetes.logs.gangs import GangLog, Shared
from myapp.runs.kubernetes.logs.models import PodLog
from myapp.runs.kubernetes.logs.pieces import LogAddress
from myapp.runs.kubernetes.logs.pods import MAIN, FollowedPod, MemberPods
from myapp.runs.kubernetes.logs.resuming import TAIL_BYTES, Stored, as_last_known, look_up, tail_of, transcript_of
from myapp.runs.kubernetes.logs.shelving import Shelver
from myapp.runs.kubernetes.logs.writer import Draft, LogWriter
from myapp.runs.models import Run

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 2
_REMEMBERED_SECONDS = 60
# A new watcher hears of thousands of ended pods at once, and each thread takes a connection.
_LOOKUPS_AT_ONCE, _ENDED_AT_ONCE, _POLLS_AT_ONCE = 4, 32, 16
_CANNOT_MASK = "This log is not kept: the project's secrets cannot be decrypted, so they could not be masked."


class LogArchiver:
    """Each running container has a thread, and so have a gang and its first ranks.

    No public method but `close` waits for the cluster or the database.
    """

    def __init__(
        self, installation: Installation, api: KubeApi, cluster: Cluster, on_archived: Callable[[int], None]
    ) -> None:
        self._installation, self._api, self._cluster, self._on_archived = installation, api, cluster, on_archived
        self._lock = threading.RLock()
        self._pods: dict[str, FollowedPod] = {}
        self._askers: dict[str, int] = {}
        """The runs that wait for a pod's logs, by its UID."""
        self._deleted: dict[str, tuple[float, FollowedPod]] = {}
        """Pods that are gone and whose logs are whole, since when. After a while only the database knows them."""
        self._closed = threading.Event()
        self._lookups, self._readers = Crew("log-lookup", _LOOKUPS_AT_ONCE), Crew("log-reader", _ENDED_AT_ONCE)
        self._followers = Crew("log-follower")
        self._shelver = Shelver(installation, cluster.id)
        self._writer = LogWriter(installation.database, self._shelver, self._note_commit)
        self._members = MemberPods()
        self._for_gangs = Shared(api, self._writer, self._followers, Crew("log-poller", _POLLS_AT_ONCE))
        threading.Thread(target=self._keep_time, name="log-deadlines", daemon=True).start()

    def notice(self, changes: Iterable[Change]) -> None:
        with self._lock:
            for change in (each for each in changes if each.resource == PODS):
                for body in change.objects:
                    self._see(body, is_gone=change.kind == "deleted")
                if change.kind == "listed":
                    self._members.keep_to(listed := {body["metadata"]["uid"] for body in change.objects})
                    for uid in self._pods.keys() - listed:
                        self._see(self._pods[uid].body, is_gone=True)

    def archived(self, run_id: int, pod_uid: str) -> dict[str, int] | None:
        """The size of each container's log, once all are whole. Ask only when the task has ended.

        After None, `on_archived` says when to ask again.
        """
        with self._lock:
            if pod_uid in self._deleted:
                return _whole_sizes(self._deleted[pod_uid][1])
            pod, was_asked = self._pods.get(pod_uid), pod_uid in self._askers
            if pod and not pod.is_awaited:
                pod.mark_awaited()
                self._advance(pod)
            if pod and (sizes := _whole_sizes(pod)) is not None:
                return sizes
            self._askers[pod_uid] = run_id
            if pod is None and not was_asked:
                self._start(self._readers, partial(self._search, run_id, pod_uid))
            return None

    def tail(self, pod_uid: str, container: str) -> bytes:
        """The end of a log for which `archived` has answered, if this process has seen it."""
        with self._lock:
            pod = self._deleted[pod_uid][1] if pod_uid in self._deleted else self._pods.get(pod_uid)
            return pod.tails.get(container, b"") if pod else b""

    def events(self, pod_uid: str) -> list[str]:
        """What the task has printed for the timeline. `on_archived` says when there is more."""
        with self._lock:
            pod = self._deleted[pod_uid][1] if pod_uid in self._deleted else self._pods.get(pod_uid)
            return pod.events if pod else []

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for pod in self._pods.values():
                pod.abandon()
        self._writer.close()
        self._shelver.close()

    def _see(self, body: KubeObject, *, is_gone: bool = False) -> None:
        uid = body["metadata"]["uid"]
        if self._closed.is_set() or uid in self._deleted or not labels.label(body, labels.RUN):
            return
        if member := member_of(body):
            self._members.see(member, body, is_gone=is_gone)
            if stand_in := self._pods.get(member.stand_in_uid):
                self._begin_gang(stand_in)
            return
        pod = self._pods.get(uid) or self._pods.setdefault(uid, FollowedPod(body))
        pod.see(body, is_gone=is_gone)
        if uid in self._askers:
            pod.mark_awaited()
        self._advance(pod)

    def _advance(self, pod: FollowedPod) -> None:
        if pod.gang:
            self._begin_gang(pod)
        for name in () if pod.gang else task_containers(pod.body):
            state = container_state(pod.body, name)
            if name in pod.followed:
                continue
            if state.started:
                pod.followed.add(name)
                pod.sizes.pop(name, None)
                self._start(self._lookups, partial(self._look_up, pod, name))
            elif state.ended or pod.is_gone or pod.is_awaited:
                pod.sizes[name] = 0
        if _whole_sizes(pod) is not None:
            self._settle(pod)

    def _settle(self, pod: FollowedPod) -> None:
        uid = pod.body["metadata"]["uid"]
        if pod.is_gone:
            self._pods.pop(uid, None)
            self._deleted[uid] = time.monotonic(), pod
        if (run_id := self._askers.pop(uid, None)) is not None:
            self._on_archived(run_id)

    def _note_commit(self, address: LogAddress, draft: Draft) -> None:
        if pod := self._pods.get(address.row.pod_uid):
            name = address.row.container
            pod.tails[name] = (pod.tails.get(name, b"") + draft.data[-TAIL_BYTES:])[-TAIL_BYTES:]
            self._note_events(pod, address.row.run_id, draft.events)
        if draft.is_last:
            self._note_whole(address.row.pod_uid, address.row.container, draft.size)

    def _note_events(self, pod: FollowedPod, run_id: int, events: list[str] | None) -> None:
        if events and len(events) > len(pod.events):
            pod.events = events
            self._on_archived(run_id)

    def _note_whole(self, uid: str, container: str, size: int) -> None:
        if pod := self._pods.get(uid):
            self._note_sizes(pod, {container: size})

    def _note_sizes(self, pod: FollowedPod, sizes: dict[str, int]) -> None:
        with self._lock:
            pod.sizes |= sizes
            self._advance(pod)

    def _stored(self, pod: FollowedPod, names: list[str]) -> Stored | None:
        stored = look_up(self._installation, self._cluster.id, pod.body, names)
        if stored and MAIN in stored.logs:
            self._note_events(pod, stored.address.row.run_id, stored.logs[MAIN].events)
        return stored

    def _look_up(self, pod: FollowedPod, name: str) -> None:
        stored = self._stored(pod, [name])
        log = stored.logs.get(name) if stored else None
        if stored is None or (log and log.state == "stored"):
            self._note_whole(pod.body["metadata"]["uid"], name, log.size if log else 0)
            return
        crew = self._readers if container_state(pod.body, name).ended else self._followers
        self._start(crew, partial(self._follow, pod, stored.address, log, stored.secrets))

    def _follow(self, pod: FollowedPod, address: LogAddress, log: PodLog | None, secrets: list[bytes] | None) -> None:
        name = address.row.container
        if log:
            pod.tails[name] = tail_of(self._installation, address, log)
        if log and log.state == "whole":
            self._note_whole(address.row.pod_uid, name, log.size)
            return
        transcript = transcript_of(log, spellings(secrets or ()), under_executor=runs_under_executor(pod.body, name))

        def keep(data: bytes, is_last: bool) -> None:
            self._writer.append(address, data, transcript.size, transcript.bookmark, is_last=is_last)

        if secrets is None:
            keep(transcript.note(_CANNOT_MASK), True)
        else:
            Follower(self._api, pod, name, transcript, keep).run()

    def _begin_gang(self, stand_in: FollowedPod) -> None:
        """A gang that only waits for its turn gets no thread."""
        is_over = stand_in.is_awaited or stand_in.is_gone
        if stand_in.gang and not stand_in.followed and (is_over or self._members.of(stand_in.body["metadata"]["uid"])):
            stand_in.followed.add(MAIN)
            self._start(self._lookups, partial(self._look_up_gang, stand_in, stand_in.gang))

    def _look_up_gang(self, stand_in: FollowedPod, gang: Gang) -> None:
        stored = self._stored(stand_in, stand_in.log_names)
        logs = stored.logs if stored else {}
        if stored and (MAIN not in logs or logs[MAIN].state == "growing"):
            self._start(self._followers, partial(self._follow_gang, stand_in, gang, stored))
        else:
            self._note_sizes(stand_in, {name: logs[name].size if name in logs else 0 for name in stand_in.log_names})

    def _follow_gang(self, stand_in: FollowedPod, gang: Gang, stored: Stored) -> None:
        (main, logs, secrets), uid = stored, stored.address.row.pod_uid
        for name, log in logs.items():
            stand_in.tails[name] = tail_of(self._installation, main.of(name), log)
        self._note_sizes(stand_in, {name: log.size for name, log in logs.items() if log.state != "growing"})
        if secrets is None:
            for name in [name for name in stand_in.log_names if name not in stand_in.sizes]:
                self._follow(stand_in, main.of(name), logs.get(name), None)
            return

        def members() -> dict[int, FollowedPod]:
            with self._lock:  # so that a list is seen whole
                return self._members.of(uid)

        masked = spellings([*secrets, gang_token(self._installation.cipher.sign, uid).encode()])
        silent = GangLog(self._for_gangs, stand_in, gang, main, logs, masked).run(members)
        self._note_sizes(stand_in, dict.fromkeys(silent, 0))

    def _search(self, run_id: int, uid: str) -> None:
        """A pod that we have not heard of is either about to be noticed, or went while nobody watched."""
        with self._installation.database.read() as session:
            run = session.get(Run, run_id)
            logs = session.scalars(select(PodLog).filter_by(run_id=run_id, pod_uid=uid)).all()
        if run is None or uid in self._pods or uid in self._deleted:
            return
        pods = self._api.list(PODS, self._cluster.namespace_of(run.project_id), labelSelector=f"{labels.RUN}={run.uid}")
        own = {
            body["metadata"]["uid"]: body
            for body in pods
            if uid in (body["metadata"]["uid"], labels.label(body, GANG_OF))
        }
        found = own.pop(uid, None)
        with self._lock:
            if uid in self._pods or uid in self._deleted:
                return
            for member in own.values() if not self._members.of(uid) else ():
                self._see(member)
            self._see(found or as_last_known(run, uid, [log.container for log in logs]), is_gone=found is None)

    def _start(self, crew: Crew, job: Job) -> None:
        def persist() -> None:
            while not self._closed.is_set():
                try:
                    return job()
                except (SQLAlchemyError, KubeError) as error:
                    _log.warning("A log waits: %s", error)
                    self._closed.wait(_RETRY_SECONDS)
            return None

        crew.give(persist)

    def _keep_time(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                for pod in self._pods.values():
                    pod.cut_streams_if_overdue()
                self._members.forget_gone(self._pods)
                horizon = time.monotonic() - _REMEMBERED_SECONDS
                self._deleted = {uid: entry for uid, entry in self._deleted.items() if entry[0] > horizon}


def _whole_sizes(pod: FollowedPod) -> dict[str, int] | None:
    names = pod.log_names
    return {name: pod.sizes[name] for name in names} if pod.sizes.keys() >= set(names) else None
