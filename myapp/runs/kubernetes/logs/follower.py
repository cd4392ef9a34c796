"""Reads one container's log from its start, or from where an earlier process got to, until nothing more can come."""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress

from myapp.compute.kubernetes.client import KubeApi, KubeError, Stream
from myapp.compute.kubernetes.resources import PODS, KubeObject
from myapp.runs.kubernetes.logs.containers import container_state
from myapp.runs.kubernetes.logs.pods import FollowedPod
from myapp.runs.kubernetes.logs.transcript import KubeletComplaintError, Transcript

_POD_WAS_DELETED = "The rest of this log may be missing: the pod was deleted before it was read."
_OUTLIVES_ITS_TASK = "The task has ended, and what it prints from here on is not kept."
_SILENCE_SECONDS = 30  # a stream can stall at a rotation, which looks like a quiet task
_PATIENCE_SECONDS = 15
_UNROTATED_BYTES = 256 * 1024  # a kubelet rotates at 10 MiB, of which its own prefixes may be most
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 2.0


class Follower:
    def __init__(
        self, api: KubeApi, pod: FollowedPod, name: str, transcript: Transcript, keep: Callable[[bytes, bool], None]
    ) -> None:
        """`keep` is given the log's next bytes, and whether they are its last."""
        self._api, self._pod, self._name, self._transcript, self._append = api, pod, name, transcript, keep
        self._namespace, self._pod_name = pod.body["metadata"]["namespace"], pod.body["metadata"]["name"]
        self._has_run_out = False
        """The kubelet itself ended the last stream, which it does when the container has exited."""
        self._can_follow = True
        self._is_last_turn = False
        self._failing_since: float | None = None

    def run(self) -> None:
        pod, pause = self._pod, _FIRST_PAUSE_SECONDS
        while True:
            known, size = pod.body, self._transcript.size
            if not self.turn():
                return
            pause = _FIRST_PAUSE_SECONDS if self._transcript.size > size else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            pod.await_news(known, pause if self._can_follow else max(pause, 0.5))
            if pod.body is known and not (self._is_last_turn or pod.is_abandoned):
                self._check_pod()

    def turn(self) -> bool:
        """Reads one answer, and says whether more can come."""
        pod = self._pod
        if pod.is_gone or pod.is_abandoned:
            return self._end(None if self._has_run_out else _POD_WAS_DELETED)
        state = container_state(known := pod.body, self._name)
        is_last = self._is_last_turn = state.ended or pod.is_overdue
        try:
            if state.restarts > self._transcript.bookmark.restarts:
                self._pass_restart(state.restarts)
            self._read(follow=not is_last and self._can_follow)
        except (KubeError, KubeletComplaintError) as error:
            if pod.is_abandoned or (not is_last and self._can_read_the_rest(known)):
                return True
            # A cluster that is away is waited for. A node that is, or has lost the log, only for a while.
            since = (self._failing_since or time.monotonic()) if is_last and self._check_pod() else None
            self._failing_since = since
            is_lost = isinstance(error, KubeletComplaintError) or error.status == 400
            if since and (is_lost or time.monotonic() - since >= _PATIENCE_SECONDS):
                return self._end(None if self._has_run_out else f"The rest of this log could not be read: {error}")
            return True
        return not is_last or self._end(None if state.ended else _OUTLIVES_ITS_TASK)

    def _end(self, loss: str | None) -> bool:
        """`loss` says why the end is missing, if it may be."""
        if not self._pod.is_abandoned:
            rest = self._transcript.flush(container_state(self._pod.body, self._name).exit_code)
            self._append(rest + (self._transcript.note(loss) if loss else b""), True)
        return False

    def _can_read_the_rest(self, known: KubeObject) -> bool:
        return self._pod.body is not known and container_state(self._pod.body, self._name).ended

    def _cannot_have_rotated(self) -> bool:
        """Otherwise the open stream may be the only way to the lines of a rotated file."""
        return self._transcript.size < _UNROTATED_BYTES

    def _read(self, *, follow: bool, previous: bool = False) -> None:
        since = self._transcript.begin()
        query = {
            "container": self._name,
            "timestamps": "true",
            "sinceTime": since.strftime("%Y-%m-%dT%H:%M:%SZ") if since else None,
            "follow": "true" if follow else None,
            "previous": "true" if previous else None,
        }
        try:
            with (
                self._api.stream(PODS.path(self._namespace, self._pod_name, "log"), query, _SILENCE_SECONDS) as stream,
                self._pod.following(self._name, stream, self._cannot_have_rotated) if follow else nullcontext(),
            ):
                for block in self._blocks(stream, follow=follow):
                    if data := self._transcript.feed(block):
                        self._has_run_out = False
                        self._append(data, False)
                    if self._pod.is_abandoned:
                        return
            self._transcript.check_end()
        except KubeletComplaintError as complaint:
            self._can_follow &= "fsnotify" not in str(complaint)  # the node has no inotify instance left
            raise
        self._has_run_out = follow

    def _blocks(self, stream: Stream, *, follow: bool) -> Iterator[bytes]:
        return stream.blocks()

    def _pass_restart(self, count: int) -> None:
        with suppress(KubeletComplaintError):
            self._read(follow=False, previous=True)
        self._append(self._transcript.flush() + self._transcript.restart(count), False)

    def _check_pod(self) -> bool:
        """Whether the cluster answers. Logs are asked for by name, and the name may have passed to another pod."""
        try:
            found = self._api.get(PODS, self._namespace, self._pod_name)
        except KubeError as error:
            return not error.is_passing
        if found is None or found["metadata"]["uid"] != self._pod.body["metadata"]["uid"]:
            self._pod.mark_gone()
        return True
