"""Judges how a service is doing from its rows, so that no page or command has to. There is no I/O here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from myapp.serving.models import LIVE, Replica, Revision, Service
from myapp.serving.services.finding import stable_among, with_role
from myapp.serving.timeline import label_of

State = Literal["Ready", "RollingOut", "Waiting", "ScaledToZero", "Degraded", "Stopped", "Failed"]
Outcome = Literal["Pending", "Succeeded", "Failed", "Withdrawn"]


@dataclass(frozen=True)
class Verdict:
    state: State
    cause: str | None = None
    next_step: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Standing:
    service: Service
    live: list[Revision]
    latest: Revision
    replicas: Sequence[Replica]
    """Those that have not ended, and each live revision's last failed one."""

    def ready(self, revision: Revision) -> int:
        return sum(each.revision_id == revision.id and each.phase == "Ready" for each in self.replicas)

    def shares(self) -> dict[int, float]:
        """By revision id, the percentage of the requests without a rule's header that it answers."""
        main = with_role(self.live, "stable", "next")
        if self.service.is_stopped or not main:
            return {}
        shares = {each.id: each.rollout["percent"] for each in with_role(self.live, "canary") if self.ready(each)}
        rest, ready = 100 - sum(shares.values()), sum(map(self.ready, main))
        if not ready:
            return shares | {(stable_among(main) or main[0]).id: round(rest, 2)}
        return shares | {each.id: round(rest * self.ready(each) / ready, 2) for each in main}

    def verdict(self) -> Verdict:
        if self.service.is_stopped:
            return Verdict("Stopped", "It was stopped, and refuses requests.", "Start it to serve again.")
        stable, coming = stable_among(self.live), with_role(self.live, "next")
        if not (stable or coming):
            advice = self.latest.next_step or "Deploy another revision."
            return Verdict("Failed", self.latest.cause, advice, self.latest.reason)
        starting = [each for each in self.live if each.phase == "Starting" and each is not stable]
        for revision in (*coming, *starting):
            return self._rollout(revision)
        assert stable
        return self._steady(stable)

    def failure(self) -> str | None:
        """Of the last rollout, while an older revision serves in its place."""
        stable = stable_among(self.live)
        if stable is None or self.latest.phase != "Failed":
            return None
        kept = "the rest of the traffic" if with_role(self.live, "canary", "next") else "all traffic"
        return f"The rollout of {label_of(self.latest)} failed, and {label_of(stable)} keeps {kept}."

    def _rollout(self, revision: Revision) -> Verdict:
        progress = f"Rolling out {label_of(revision)}: {self._count(revision)}."
        if (obstacle := self._obstacle(revision)) is None:
            return Verdict("RollingOut", progress)
        is_answering = any(map(self.ready, with_role(self.live, "stable", "next")))
        state: State = "RollingOut" if is_answering else "Waiting"
        return Verdict(state, f"{progress} {obstacle.cause}", obstacle.next_step, obstacle.reason)

    def _steady(self, stable: Revision) -> Verdict:
        ready, least = self.ready(stable), self.service.scaling["min_replicas"]
        if not (ready or stable.wanted_replicas or least):
            return Verdict("ScaledToZero", "It was idle, and has no replica. The next request starts one.")
        if ready >= max(stable.wanted_replicas, 1):
            return Verdict("Ready")
        count = f"{self._count(stable).capitalize()}."
        if obstacle := self._obstacle(stable):
            state: State = "Degraded" if ready or not _is_waiting(obstacle) else "Waiting"
            return Verdict(state, f"{count} {obstacle.cause}", obstacle.next_step, obstacle.reason)
        if ready:
            return Verdict("Ready", f"{count} More are starting.")
        return Verdict("Waiting", "A replica is starting, and requests wait for it.")

    def _count(self, revision: Revision) -> str:
        ready, wanted = self.ready(revision), max(revision.wanted_replicas, 1)
        return f"{ready} of {wanted} replica{'s' * (wanted > 1)} {'is' if 1 in (ready, wanted) else 'are'} ready"

    def _obstacle(self, revision: Revision) -> Replica | Revision | None:
        """What keeps it from having all its replicas. A failure counts until another replica has become ready."""
        own = [each for each in self.replicas if each.revision_id == revision.id]
        recovered = [each.ready_at for each in own if each.phase == "Ready" and each.ready_at]
        failed = [
            each
            for each in own
            if each.phase == "Failed" and not any(each.ended_at and at > each.ended_at for at in recovered)
        ]
        waiting = [each for each in own if each.phase in ("Pending", "Starting")]
        candidates: list[Replica | Revision] = [*failed, *waiting, revision]
        return next((each for each in candidates if each.cause), None)


def outcome_of(revision: Revision) -> Outcome:
    """Of its rollout. A replacement has succeeded once it is stable, and a canary or a shadow once it serves."""
    if revision.phase == "Failed":
        return "Failed"
    if revision.role == "stable":
        return "Succeeded"
    if revision.phase not in LIVE:
        return "Withdrawn"
    return "Succeeded" if revision.role != "next" and revision.phase == "Serving" else "Pending"


def _is_waiting(obstacle: Replica | Revision) -> bool:
    return obstacle.phase in ("Pending", "Starting")
