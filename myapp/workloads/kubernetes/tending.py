"""Takes one start from its launch to its end, a step at a time. All that lasts is in the cluster."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.causes.ending import POD_DELETED, failure
from myapp.compute.kubernetes.causes.evidence import Evidence, Finding
from myapp.compute.kubernetes.causes.exits import with_last_words
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.resources import PODS, KubeObject
from myapp.compute.tasks import Reporter
from myapp.compute.workloads import Launch, LogKept, Noted, Placed
from myapp.database import utc_now
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.events import Ended, Held, Ready, Report, Started, Warned
from myapp.errors import ConflictError
from myapp.runs.kubernetes.observing import judging, telling
from myapp.runs.kubernetes.observing.accounts import Account
from myapp.workloads.kubernetes import causes
from myapp.workloads.kubernetes.evidence import gather
from myapp.workloads.kubernetes.launching import Launcher, group_of
from myapp.workloads.kubernetes.logs import log_tail, to_mask
from myapp.workloads.kubernetes.names import MAIN, Start, start_of
from myapp.workloads.kubernetes.removing import remove_objects

_AGAIN = timedelta(seconds=2)
_SHORT_CUT = timedelta(seconds=5)
"""A cluster that is back within this time is not worth a word."""
_OVERDUE = timedelta(minutes=2)
"""A pod that has not gone by then is on a node that does not answer."""
_NO_WORKSPACES = (
    "This cluster has no workspace volume, so the folders under /workspaces start empty, and what is saved there is "
    "lost when it stops. An admin can set the cluster's option `workspace_volume`."
)


class Tending:
    """One thread at a time takes a step. Any may set the flags and `last_seen`."""

    def __init__(self, launcher: Launcher, launch: Launch, report: Reporter) -> None:
        self.start = Start(launch.uid, launch.start)
        self.is_stopped = self.is_released = self.is_done = False
        self.last_seen: KubeObject | None = None
        """The pod. One that has gone says why only in this."""
        self._launcher, self._launch, self._report = launcher, launch, report
        self._where = launcher.place_of(launch.project_id)
        self._since, self._account = utc_now(), Account()
        self._said: set[object] = set()
        self._held: tuple[str, bool] | None = None
        """The cause that was last told, and whether it held up a stop."""
        self._troubled_since: datetime | None = None
        self._ending_since: datetime | None = None
        self._failure: Diagnosis | None = None
        self._tail = b""
        self._has_ended = False

    def step(self) -> datetime | None:
        """When to take the next one, though there is no news of the pod."""
        now = utc_now()
        try:
            due = self._step(now)
        except (KubeError, OSError) as error:
            self._troubled_since = self._troubled_since or now
            is_refusal = isinstance(error, KubeError) and error.status in (401, 403)
            if not self._has_ended and (is_refusal or now - self._troubled_since >= _SHORT_CUT):
                self._hold(causes.obstacle(error, self._launcher.cluster.name))
            return utc_now() + _AGAIN
        self._troubled_since = None
        return due

    def _step(self, now: datetime) -> datetime | None:
        if self.is_released:
            remove_objects(self._where, self.start)
            self.is_done = True
        if self.is_done or self._has_ended:
            return None
        pod = self._where.get(PODS, self.start.name)
        if pod and start_of(pod) != self.start:
            self._end(causes.NAME_TAKEN)
        elif pod is None and (self.last_seen or self.is_stopped or self._launch.has_begun):
            self._conclude(self.last_seen, now, is_gone=True)
            self._end(self._failure)
        elif pod := pod or self._create():
            self.last_seen = self.last_seen or pod
            return self._follow(pod, now)
        return None

    def _create(self) -> KubeObject | None:
        try:
            pod = self._launcher.launch(self._launch)
        except SetupError as error:
            self._end(error.diagnosis)
        except KubeError as error:
            if (why := causes.refusal(error, self._launcher.cluster.name)) is None:
                raise
            self._end(why)
        else:
            self._since = utc_now()
            if self._launch.spec.get("workspaces", True) and not self._launcher.options.workspace_volume:
                self._report(Warned(*self._about(), _NO_WORKSPACES))
            return pod
        return None

    def _follow(self, pod: KubeObject, now: datetime) -> datetime | None:
        main = next(each for each in pods.containers_of(pod) if each.name == MAIN)
        is_leaving = "deletionTimestamp" in pod["metadata"]
        if not (self.is_stopped or self._ending_since or is_leaving):
            with self._launcher.installation.database.read() as session:
                group = group_of(session, self._launch)
            evidence = gather(self._launcher, self._launch.project_id, group, pod, now - self._since)
            self._tell_progress(evidence, main, now)
            if not (pods.has_ended(pod) or main.state("terminated") or self._is_hopeless(evidence, now)):
                return judging.next_look(self._account, evidence, self._launcher.options, now)
        self._conclude(pod, now, is_gone=False)
        if pods.has_ended(pod):
            self._end(self._failure)
            return None
        if not is_leaving:  # also for its sidecars, which nothing else would end
            self._where.delete(PODS, pod)
        elif now - (self._ending_since or now) > _OVERDUE:
            self._where.api.delete(PODS, self._where.namespace, self.start.name, pod["metadata"]["uid"], at_once=True)
        return now + _AGAIN

    def _tell_progress(self, evidence: Evidence, main: pods.Container, now: datetime) -> None:
        for key, at, words in telling.milestones(evidence, now):
            self._say_once(key, Noted(*self._about(at), f"It {words}."))
        if host := evidence.pod["spec"].get("nodeName"):
            self._say_once(Placed, Placed(*self._about(), host))
        if main.started_at:
            self._say_once(Started, Started(*self._about()))
        if main.status.get("ready") and main.state("running"):
            self._say_once(Ready, Ready(*self._about(), self.start.name))

    def _is_hopeless(self, evidence: Evidence, now: datetime) -> bool:
        """Also says why it waits."""
        options = self._launcher.options
        judging.judge(self._account, evidence, options, now, has_ended=False, interrupted=False)
        if (wait := self._account.wait) is None:
            self._held = None
            return False
        if (end := judging.grace_ends(wait, options)) and end <= now and Ready not in self._said:
            self._failure = judging.given_up(wait, options)
            return True
        self._hold(replace(wait.diagnosis, next_step=telling.advice_for(wait)))
        return False

    def _conclude(self, pod: KubeObject | None, now: datetime, *, is_gone: bool) -> None:
        """The first verdict stands, since what follows is its consequence."""
        if self._ending_since:
            return
        finding = None if self.is_stopped or self._failure else _fault(pod, is_gone=is_gone)
        if not (is_gone or self._launch.spec.get("console")):  # what a terminal showed is its owner's alone
            self._keep_log((finding and finding.container) or MAIN)
        if finding:
            self._failure = with_last_words(finding.diagnosis, self._tail)
        self._ending_since = now

    def _keep_log(self, container: str) -> None:
        launch = self._launch
        with suppress(KubeError, ConflictError):  # its end must not wait for a node that does not answer
            masked = to_mask(self._launcher.installation, launch.project_id, launch.spec, launch.secrets)
            self._tail = log_tail(self._where.api, self._where.namespace, self.start.name, container, masked)

    def _hold(self, why: Diagnosis) -> None:
        is_stopped = self.is_stopped
        if self._held == (why.cause, is_stopped):
            return
        self._held, why = (why.cause, is_stopped), causes.reworded(why, self.start)
        if Ready in self._said and not is_stopped:
            self._report(Warned(*self._about(), f"{why.cause}. {why.next_step}"))
        else:
            self._report(Held(*self._about(), why))

    def _end(self, why: Diagnosis | None) -> None:
        self._has_ended = True
        if self._tail:
            self._report(LogKept(*self._about(), self._tail.decode(errors="replace").replace("\0", "")))
        why = why and causes.reworded(why, self.start)
        self._report(Ended(*self._about(), "Failed" if why else "Succeeded", diagnosis=why))

    def _about(self, at: datetime | None = None) -> tuple[str, str, datetime]:
        return self._launch.uid, self._launch.task_id, at or utc_now()

    def _say_once(self, key: object, report: Report) -> None:
        if key not in self._said:
            self._said.add(key)
            self._report(report)


def _fault(pod: KubeObject | None, *, is_gone: bool) -> Finding | None:
    if pod is None:
        return Finding(POD_DELETED, "")
    main = next(each for each in pods.containers_of(pod) if each.name == MAIN)
    # A program that is told to end may well exit with 0.
    is_disrupted = pods.condition(pod, "DisruptionTarget").get("status") == "True" or pods.status_of(pod).get("reason")
    is_interrupted = is_gone or "deletionTimestamp" in pod["metadata"]
    if main.state("terminated").get("exitCode") == 0 and not (is_disrupted or is_interrupted):
        return None
    return failure(Evidence(pod), interrupted=is_interrupted)
