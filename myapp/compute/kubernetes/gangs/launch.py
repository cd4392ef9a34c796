"""Makes, inspects and removes the objects of one gang. Each method blocks, and is safe to repeat."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.gangs.kubeflow import KINDS, as_training_job
from myapp.compute.kubernetes.gangs.objects import Piece, as_jobs, as_pod_group, token_secret
from myapp.compute.kubernetes.gangs.patterns import Pattern
from myapp.compute.kubernetes.pods import status_of
from myapp.compute.kubernetes.resources import EVENTS, JOBS, MPI_JOBS, POD_GROUPS, PODS, KubeObject, Resource

_log = logging.getLogger(__name__)


class Absence(NamedTuple):
    """Why a member has no pod."""

    rank: int
    maker: Resource
    is_final: bool
    """What was to make it is gone, or has made it and will not again."""
    complaint: str = ""


@dataclass(frozen=True)
class Launch:
    api: KubeApi
    pattern: Pattern
    operator: str
    token: str

    @cached_property
    def pieces(self) -> list[Piece]:
        """In the order to make them. What no installed operator can take runs as Jobs."""
        pattern, kind = self.pattern, KINDS.get(self.pattern.gang.framework)
        secret = token_secret(pattern, self.token)
        suits_kubeflow = len(pattern.gang.members) > 1 and not pattern.names_its_rank
        if self.operator == "kubeflow" and kind and suits_kubeflow and self.api.serves(kind.resource):
            return [secret, *as_training_job(pattern, kind)]
        if self.operator == "volcano" and self.api.serves(POD_GROUPS):
            return [secret, *as_pod_group(pattern)]
        return [secret, *as_jobs(pattern)]

    def create(self) -> None:
        """The names are the stand-in's own, so nothing is made twice."""
        for dry_run in ({"dryRun": "All"}, {}):  # no member starts if the objects of another would be refused
            for piece in self.pieces:
                try:
                    self.api.create(piece.resource, piece.body, **dry_run)
                except KubeError as error:
                    if error.reason != "AlreadyExists":
                        raise

    def remove(self) -> None:
        for piece in reversed(self.pieces):
            try:
                self.api.delete(piece.resource, self.pattern.namespace, piece.body["metadata"]["name"])
            except KubeError as error:
                if error.status != 403:
                    raise
                _log.warning("A gang's %s stays as long as its Workflow: %s", piece.resource.kind, error.message)

    def explain_absence(self, ranks: Collection[int]) -> Absence | None:
        """Of the first of these that has no pod. None if the cluster has pods for all of them by now."""
        namespace = self.pattern.namespace
        makers = [each for each in self.pieces if any(rank in each.ranks for rank in ranks)]
        # They are read before the pods, so each pod that they count has been made.
        states = [self.api.get(each.resource, namespace, each.body["metadata"]["name"]) for each in makers]
        pods = self.api.list(PODS, namespace, labelSelector=f"{marks.GANG_OF}={self.pattern.uid}")
        lacking = set(ranks) - {member.rank for member in map(marks.member_of, pods) if member}
        for piece, state in zip(makers, states, strict=True):
            if (rank := min(lacking.intersection(piece.ranks), default=None)) is None:
                continue
            if state is None or _has_finished_with(state, piece.ranks.index(rank)):
                return Absence(rank, piece.resource, is_final=True)
            if piece.resource == MPI_JOBS and rank == 0:  # it leaves that pod to a Job
                state = self.api.get(JOBS, namespace, f"{self.pattern.name}-launcher") or state
            return Absence(rank, piece.resource, False, self._complaint(state))
        return None

    def _complaint(self, maker: KubeObject) -> str:
        about = f"type=Warning,involvedObject.uid={maker['metadata']['uid']}"
        events = self.api.list(EVENTS, self.pattern.namespace, fieldSelector=about)
        failures = (each for each in events if "Failed" in each.get("reason", ""))
        last = max(failures, key=lambda each: each.get("lastTimestamp") or "", default={})
        return str(last.get("message", ""))


def _has_finished_with(maker: KubeObject, index: int) -> bool:
    """A Job writes its indexes as `1,3-5`."""
    status = status_of(maker)
    spans = (
        each.split("-") for key in ("completedIndexes", "failedIndexes") for each in status.get(key, "").split(",")
    )
    is_over = any(
        each["type"] in ("Failed", "Succeeded") and each["status"] == "True" for each in status.get("conditions") or ()
    )
    return is_over or any(span[0] and int(span[0]) <= index <= int(span[-1]) for span in spans)
