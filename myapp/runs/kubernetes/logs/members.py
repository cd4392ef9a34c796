"""Reads the log of one member of a gang into its backlog: as a stream, or a turn at a time in a shared thread."""

import math
import re
import time
from collections.abc import Iterator

from myapp.compute.kubernetes.client import KubeApi, Stream
from myapp.compute.kubernetes.gangs.marks import main_container
from myapp.runs.kubernetes.logs.follower import Follower
from myapp.runs.kubernetes.logs.merging import Backlog, Entry
from myapp.runs.kubernetes.logs.pods import FollowedPod
from myapp.runs.kubernetes.logs.transcript import Transcript

_DELIVERY_SECONDS = 0.5
"""By then a line has come through an open stream."""
_PATIENCE_SECONDS = 15
"""A node that does not answer holds the others' lines back for no longer."""
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


class _FullError(Exception):
    pass


class MemberReader(Follower):
    def __init__(
        self,
        api: KubeApi,
        pod: FollowedPod,
        transcript: Transcript,
        backlog: Backlog,
        *,
        is_streamed: bool,
    ) -> None:
        super().__init__(api, pod, main_container(pod.body), transcript, self._keep)
        self.backlog, self.is_streamed = backlog, is_streamed
        self._heard_until = -math.inf
        self._asking_since: float | None = None
        self._quiet_since: float | None = None
        self._is_polling = False
        self._polled = (-math.inf, pod.body)

    @property
    def has_ended(self) -> bool:
        return self._heard_until == math.inf

    def heard_until(self, now: float) -> float:
        quiet_since, asking_since = self._quiet_since, self._asking_since
        if quiet_since is not None and now - quiet_since >= _DELIVERY_SECONDS:
            return max(self._heard_until, now - _DELIVERY_SECONDS)
        if asking_since is not None and now - asking_since >= _PATIENCE_SECONDS:
            return max(self._heard_until, now - _PATIENCE_SECONDS)
        return self._heard_until

    def claim_poll(self, now: float, period: float) -> bool:
        """Whether one is due. News of the pod makes it so, since the log goes with the pod."""
        at, known = self._polled
        is_due = now - at >= period or self._pod.body is not known or self._pod.is_gone
        if self._is_polling or self.has_ended or not is_due or self.backlog.is_full:
            return False
        self._is_polling, self._polled = True, (now, self._pod.body)
        return True

    def poll(self) -> None:
        try:
            self.turn()
        except _FullError:  # the rest waits on its node
            self._asking_since, self._polled = None, (-math.inf, self._pod.body)
        finally:
            self._is_polling = False

    def _read(self, *, follow: bool, previous: bool = False) -> None:
        began = time.monotonic()
        self._asking_since = self._asking_since or began
        # Only an answer that ends tells that the old lines have all come.
        follow = follow and self.is_streamed and self._heard_until > -math.inf
        try:
            super()._read(follow=follow, previous=previous)
        finally:
            self._quiet_since = None
        self._heard_until, self._asking_since = began, None

    def _blocks(self, stream: Stream, *, follow: bool) -> Iterator[bytes]:
        """A line at a time, so that each gets its own time and bookmark."""
        self._quiet_since = time.monotonic() if follow else None
        for block in stream.blocks():
            self._quiet_since = None
            for line in _LINE.findall(block):
                yield line
                if self.backlog.is_full:
                    self._await_room()
            self._quiet_since = time.monotonic() if follow else None

    def _await_room(self) -> None:
        if not self.is_streamed:
            raise _FullError
        while self.backlog.is_full and not self._pod.is_abandoned:
            time.sleep(0.05)
        self._asking_since = time.monotonic()

    def _keep(self, data: bytes, is_last: bool) -> None:
        own = self._transcript
        self.backlog.add(Entry(own.latest, time.monotonic(), data, own.size, own.bookmark, is_last))
        if is_last:
            self._heard_until = math.inf
