"""The latest news of one pod, shared by the watcher and the threads that read its logs."""

import threading
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager

from myapp.compute.kubernetes.client import Stream
from myapp.compute.kubernetes.gangs.marks import Membership, gang_of
from myapp.compute.kubernetes.resources import KubeObject
from myapp.runs.kubernetes.logs.containers import container_state, task_containers

MAIN = "main"
_RUN_OUT_SECONDS = 3
_MOST_GRACE_SECONDS = 60


class FollowedPod:
    def __init__(self, body: KubeObject) -> None:
        self.body = body
        self.gang = gang_of(body)
        """If it stands in for one."""
        self.is_gone = self.is_abandoned = False
        self.is_awaited = False
        """Its task has ended, and that is not recorded before its logs are whole."""
        self.followed: set[str] = set()
        self.sizes: dict[str, int] = {}
        """Of the logs that are whole."""
        self.tails: dict[str, bytes] = {}
        self.events: list[str] = []
        """The lines `::event::` of its log, as far as that is stored."""
        self._deadline = float("inf")
        self._streams: dict[str, tuple[Stream, Callable[[], bool]]] = {}
        self._changed = threading.Condition()

    @property
    def log_names(self) -> list[str]:
        return [MAIN, *(each.name for each in self.gang.members)] if self.gang else task_containers(self.body)

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() >= self._deadline

    def see(self, body: KubeObject, *, is_gone: bool) -> None:
        if is_gone:
            self.body = body
            self.mark_gone()
        else:
            self.update(body)

    def update(self, body: KubeObject) -> None:
        with self._changed:
            self.body = body
            # The kubelet takes a second to end a stream. But that of a pod that is going is the last to be had.
            for name, (stream, can_be_read_again) in (
                self._streams.items() if "deletionTimestamp" not in body["metadata"] else ()
            ):
                if container_state(body, name).ended and can_be_read_again():
                    stream.abort()
            self._changed.notify_all()

    def mark_gone(self) -> None:
        self.is_gone = True
        self._allow(_RUN_OUT_SECONDS)

    def mark_awaited(self) -> None:
        """A daemon, or a task that was stopped, is still being killed when Argo says that it has ended."""
        self.is_awaited = True
        grace = self.body["spec"].get("terminationGracePeriodSeconds", 30)
        self._allow(min(grace, _MOST_GRACE_SECONDS) + _RUN_OUT_SECONDS)

    def abandon(self) -> None:
        self.is_abandoned = True
        self._allow(0)
        self.cut_streams_if_overdue()

    def cut_streams_if_overdue(self) -> None:
        with self._changed:
            for stream, _ in self._streams.values() if self.is_overdue else ():
                stream.abort()

    def await_news(self, known: KubeObject, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.body is not known or self.is_gone or self.is_abandoned, seconds)

    @contextmanager
    def following(self, name: str, stream: Stream, can_be_read_again: Callable[[], bool]) -> Iterator[None]:
        with self._changed:
            self._streams[name] = stream, can_be_read_again
            self.update(self.body)
            self.cut_streams_if_overdue()
        try:
            yield
        finally:
            with self._changed:  # before the connection can serve another request
                del self._streams[name]

    def _allow(self, seconds: float) -> None:
        with self._changed:
            self._deadline = min(self._deadline, time.monotonic() + seconds)
            self._changed.notify_all()


class MemberPods:
    """The pods of gangs' members, by stand-in and rank. They may be heard of before their stand-in, or without it."""

    def __init__(self) -> None:
        self._gangs: dict[str, dict[int, FollowedPod]] = {}

    def of(self, stand_in_uid: str) -> dict[int, FollowedPod]:
        return dict(self._gangs.get(stand_in_uid, {}))

    def see(self, member: Membership, body: KubeObject, *, is_gone: bool) -> None:
        pods = self._gangs.setdefault(member.stand_in_uid, {})
        pod = pods.setdefault(member.rank, FollowedPod(body))
        if pod.body["metadata"]["uid"] == body["metadata"]["uid"]:  # a gang whose member is replaced has failed
            pod.see(body, is_gone=is_gone)

    def keep_to(self, listed: Container[str]) -> None:
        for pod in (pod for pods in self._gangs.values() for pod in pods.values()):
            if pod.body["metadata"]["uid"] not in listed:
                pod.mark_gone()

    def forget_gone(self, wanted: Container[str]) -> None:
        for uid, pods in list(self._gangs.items()):
            if uid not in wanted and all(pod.is_gone for pod in pods.values()):
                del self._gangs[uid]
