"""Keeps the logs of one gang under its stand-in's UID: each member's under its name, and all merged as `main`.

A line goes into both in one commit, with the member's bookmark. So after a restart it is in each of them once.
"""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice

from cubeyard.workflow.gangs import Gang
from myapp.compute.gangs.labels import labelled
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.gangs.marks import main_container
from myapp.compute.kubernetes.pods import has_ended
from myapp.runs.kubernetes.logs.containers import container_state, runs_under_executor
from myapp.runs.kubernetes.logs.crews import Crew
from myapp.runs.kubernetes.logs.members import MemberReader
from myapp.runs.kubernetes.logs.merging import Backlog, Budget, in_time_order
from myapp.runs.kubernetes.logs.models import PodLog
from myapp.runs.kubernetes.logs.pieces import LogAddress
from myapp.runs.kubernetes.logs.pods import MAIN, FollowedPod
from myapp.runs.kubernetes.logs.resuming import transcript_of
from myapp.runs.kubernetes.logs.transcript import Bookmark
from myapp.runs.kubernetes.logs.writer import Draft, LogWriter

STREAMED_RANKS = 32
_POLLS_A_SECOND = 50
_MOST_HELD_BYTES = 16 * 1024 * 1024
_LINES_AT_ONCE = 5000
_PAUSE_SECONDS = 0.2
_START_SECONDS = 3
"""A container prints for up to so long before its pod says that it runs."""
_LAST_NEWS_SECONDS = 1


@dataclass(frozen=True)
class Shared:
    """What the gangs of a cluster share."""

    api: KubeApi
    writer: LogWriter
    followers: Crew
    pollers: Crew


class GangLog:
    def __init__(
        self,
        shared: Shared,
        stand_in: FollowedPod,
        gang: Gang,
        main: LogAddress,
        stored: Mapping[str, PodLog],
        secrets: list[bytes],
    ) -> None:
        self._shared, self._stand_in, self._gang, self._main = shared, stand_in, gang, main
        self._stored, self._secrets = stored, secrets
        self._size = stored[MAIN].size if MAIN in stored else 0
        self._unread = {
            each.rank: each.name
            for each in gang.members
            if each.name not in stored or stored[each.name].state == "growing"
        }
        self._readers: dict[int, MemberReader] = {}
        self._budget = Budget(_MOST_HELD_BYTES, len(gang.members))
        self._over_since = math.inf

    def run(self, members: Callable[[], Mapping[int, FollowedPod]]) -> list[str]:
        """Until nothing more can come. Gives the names of the members that have no log."""
        while True:
            pods, now = members(), time.monotonic()
            if self._stand_in.is_abandoned:
                for pod in pods.values():
                    pod.abandon()
                return []
            may_start = self._may_start(pods, now)  # first, or a pod that ends in between would never be read
            self._start_readers(pods, now)
            is_last = not may_start and all(each.has_ended for each in self._readers.values())
            if self._merge(now, may_start=may_start) < _LINES_AT_ONCE:
                if is_last:
                    self._shared.writer.append_together({self._main: Draft(Bookmark(), self._size, is_last=True)})
                    return list(self._unread.values())
                time.sleep(_PAUSE_SECONDS)

    def _start_readers(self, pods: Mapping[int, FollowedPod], now: float) -> None:
        for rank, name in list(self._unread.items()):
            pod = pods.get(rank)
            if name in self._stored or (pod and container_state(pod.body, main_container(pod.body)).started):
                self._start_reader(rank, pod or _vanished(), self._stored.get(self._unread.pop(rank)))
        polled = [each for each in self._readers.values() if not each.is_streamed]
        for reader in polled:
            if reader.claim_poll(now, max(1, len(polled) / _POLLS_A_SECOND)):
                self._shared.pollers.give(reader.poll)

    def _start_reader(self, rank: int, pod: FollowedPod, log: PodLog | None) -> None:
        under_executor = runs_under_executor(pod.body, main_container(pod.body))
        transcript = transcript_of(log, self._secrets, under_executor=under_executor)
        reader = MemberReader(
            self._shared.api, pod, transcript, Backlog(self._budget), is_streamed=rank < STREAMED_RANKS
        )
        self._readers[rank] = reader
        if reader.is_streamed:
            self._shared.followers.give(reader.run)

    def _may_start(self, pods: Mapping[int, FollowedPod], now: float) -> bool:
        """Whether a member that has no log yet may get one. Once the task has ended, all have only their grace."""
        if self._stand_in.is_awaited or self._stand_in.is_gone or has_ended(self._stand_in.body):
            self._over_since = min(self._over_since, now)
            for pod in pods.values():
                pod.mark_awaited()
        for pod in pods.values():
            pod.cut_streams_if_overdue()
        live = [pod for pod in map(pods.get, self._unread) if pod is None or not (pod.is_gone or has_ended(pod.body))]
        if now - self._over_since < _LAST_NEWS_SECONDS:
            return bool(live)
        return any(pod and pod.body["spec"].get("nodeName") and not pod.is_overdue for pod in live)

    def _merge(self, now: float, *, may_start: bool) -> int:
        heard = {rank: reader.heard_until(now) for rank, reader in self._readers.items()}
        heard |= dict.fromkeys(self._unread, now - _START_SECONDS) if may_start else {}
        backlogs = {rank: reader.backlog for rank, reader in self._readers.items()}
        entries = list(islice(in_time_order(backlogs, heard), _LINES_AT_ONCE))
        drafts: dict[int, Draft] = {}
        merged = bytearray()
        for rank, entry in entries:
            draft = drafts.get(rank) or drafts.setdefault(rank, Draft(entry.bookmark))
            draft.data += entry.data
            draft.size, draft.bookmark, draft.is_last = entry.size, entry.bookmark, entry.is_last
            merged += labelled(self._gang, rank, entry.data)
        if entries:
            self._size += len(merged)
            own = {self._main.of(self._gang.members[rank].name): draft for rank, draft in drafts.items()}
            self._shared.writer.append_together({**own, self._main: Draft(Bookmark(), self._size, merged)})
        return len(entries)


def _vanished() -> FollowedPod:
    pod = FollowedPod({"metadata": {"uid": "", "name": "", "namespace": ""}, "spec": {"containers": []}})
    pod.mark_gone()
    return pod
