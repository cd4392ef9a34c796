"""Judges a revision's pods, with their Events and logs where those tell more."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.causes.ending import failure
from myapp.compute.kubernetes.causes.evidence import Evidence
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import Diagnosis
from myapp.errors import ConflictError
from myapp.runs.kubernetes.observing import judging, telling
from myapp.runs.kubernetes.observing.accounts import Account
from myapp.serving.kubernetes import lives
from myapp.serving.kubernetes.names import MAIN
from myapp.serving.specs import ReplicaSpec
from myapp.workloads.kubernetes.evidence import gather
from myapp.workloads.kubernetes.launching import Launcher
from myapp.workloads.kubernetes.logs import log_tail, to_mask


@dataclass(frozen=True)
class Known:
    """What a pod's row says, if it has one that has not ended."""

    life: int
    was_ready: bool
    is_unready: bool
    is_draining: bool
    has_log: bool


@dataclass(frozen=True)
class Sighting:
    pod: KubeObject
    life: int
    wait: Diagnosis | None = None
    restart: Diagnosis | None = None
    """Why the life before this one ended, if that is news."""
    end: Diagnosis | None = None
    """Why the pod will never serve again."""
    log: bytes = b""
    """Of what has ended, or is about to."""

    @property
    def uid(self) -> str:
        return str(self.pod["metadata"]["uid"])

    @property
    def is_active(self) -> bool:
        """Its Deployment counts it."""
        return "deletionTimestamp" not in self.pod["metadata"] and not pods.has_ended(self.pod)


@dataclass
class Sighter:
    launcher: Launcher
    project_id: int
    spec: ReplicaSpec
    token: str = field(repr=False)
    _accounts: dict[str, tuple[datetime, Account]] = field(default_factory=dict)
    """By the pod's uid, with when it was first seen."""

    def sight(self, found: list[KubeObject], known: dict[str, Known], now: datetime) -> list[Sighting]:
        uids = [pod["metadata"]["uid"] for pod in found]
        sightings = [self._sight(pod, known.get(uid), now) for uid, pod in zip(uids, found, strict=True)]
        self._accounts = {uid: self._accounts.get(uid) or (now, Account()) for uid in uids}
        return sightings

    def _sight(self, pod: KubeObject, known: Known | None, now: datetime) -> Sighting:
        seen = Sighting(pod, max(lives.life_number(pod), known.life if known else 0))
        if not seen.is_active:
            why = failure(Evidence(pod), interrupted="deletionTimestamp" in pod["metadata"]).diagnosis
            return replace(seen, end=why, log=self._log(pod, MAIN) if known else b"")
        if known and known.is_draining:  # its pod may go before the next look
            return seen if known.has_log else replace(seen, log=self._log(pod, MAIN))
        is_new = known is None and seen.uid not in self._accounts
        if seen.life > (known.life if known else 0) and (known or is_new):
            container = lives.last_failed(pod)
            log = self._log(pod, container.name, of_last_life=not container.state("terminated"))
            past = {"was_ready": bool(known and known.was_ready), "was_unready": bool(known and known.is_unready)}
            seen, known = replace(seen, restart=lives.why_restarted(pod, self.spec, log, **past), log=log), None
        if lives.is_resting(pod):
            return replace(seen, wait=lives.RESTING)
        if lives.server_of(pod).state("running"):
            return replace(seen, wait=lives.UNREADY if known and known.was_ready and not lives.is_ready(pod) else None)
        return self._explain(seen, now)

    def _explain(self, seen: Sighting, now: datetime) -> Sighting:
        since, account = self._accounts.setdefault(seen.uid, (now, Account()))
        options = self.launcher.options
        evidence = gather(self.launcher, self.project_id, self.spec.group, seen.pod, now - since)
        judging.judge(account, evidence, options, now, has_ended=False, interrupted=False)
        if (wait := account.wait) is None:
            return seen
        if (end := judging.grace_ends(wait, options)) and end <= now and not seen.restart:
            return replace(seen, end=judging.given_up(wait, options))
        return replace(seen, wait=replace(wait.diagnosis, next_step=telling.advice_for(wait)))

    def _log(self, pod: KubeObject, container: str, *, of_last_life: bool = False) -> bytes:
        about, api = pod["metadata"], self.launcher.api
        with suppress(KubeError, ConflictError):  # a verdict must not wait for a node that does not answer
            masked = to_mask(self.launcher.installation, self.project_id, {"template": {}}, {"token": self.token})
            # The kubelet may be a life ahead of the pod's status, or have removed the older container.
            for previous in (of_last_life, not of_last_life):
                log = log_tail(api, about["namespace"], about["name"], container, masked, previous=previous)
                if log and not log.startswith(b"unable to retrieve container logs"):
                    return log
        return b""
