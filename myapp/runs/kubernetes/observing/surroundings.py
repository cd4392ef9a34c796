"""Reads the evidence around a run's pods. What no pod needs is not read."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.clusters.models import ClusterNode, ResourceGroup
from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.causes.claims import claim_names
from myapp.compute.kubernetes.causes.evidence import Claim, Evidence, Host, Note
from myapp.compute.kubernetes.resources import CLAIMS, KubeObject
from myapp.runs.kubernetes.observing.models import ClusterObject
from myapp.runs.kubernetes.observing.stored_events import notes_of
from myapp.runs.queueing.models import RunPlacement


def read_hosts(session: Session, cluster_id: int, name: str | None = None) -> list[Host]:
    node = ClusterNode
    query = select(node.name, node.labels, node.taints, node.allocatable, node.ready, node.cordoned)
    query = query.where(node.cluster_id == cluster_id, *([node.name == name] if name else []))
    return [Host(*row) for row in session.execute(query)]


class Surroundings:
    def __init__(self, session: Session, cluster_id: int, run_id: int) -> None:
        self._session, self._cluster_id, self._run_id = session, cluster_id, run_id
        self._claims: dict[str, Claim | None] = {}

    def evidence(self, pod: KubeObject, notes: Sequence[Note], first_seen_at: datetime, now: datetime) -> Evidence:
        age, host = now - first_seen_at, pod["spec"].get("nodeName")
        if pods.has_ended(pod) or pods.became_true(pod, "Ready"):
            return Evidence(pod, age, notes)
        if host:
            return Evidence(pod, age, notes, hosts=read_hosts(self._session, self._cluster_id, host))
        claims = {
            name: claim for name in claim_names(pod) if (claim := self._claim(pod["metadata"]["namespace"], name))
        }
        if not pods.condition(pod, "PodScheduled"):
            return Evidence(pod, age, notes, claims)
        return Evidence(pod, age, notes, claims, self._hosts, self._group)

    @cached_property
    def _hosts(self) -> list[Host]:
        return read_hosts(self._session, self._cluster_id)

    @cached_property
    def _group(self) -> str | None:
        placed = select(ResourceGroup.name).join(RunPlacement, RunPlacement.group_id == ResourceGroup.id)
        return self._session.scalar(placed.where(RunPlacement.run_id == self._run_id))

    def _claim(self, namespace: str, name: str) -> Claim | None:
        if name not in self._claims:  # a run has one namespace
            query = select(ClusterObject.uid, ClusterObject.manifest).where(
                ClusterObject.cluster_id == self._cluster_id,
                ClusterObject.kind == CLAIMS.kind,
                ClusterObject.namespace == namespace,
                ClusterObject.name == name,
                ClusterObject.deleted_at.is_(None),
            )
            row = self._session.execute(query).first()
            self._claims[name] = (
                Claim(row.manifest, notes_of(self._session, [row.uid]).get(row.uid, ())) if row else None
            )
        return self._claims[name]
