"""Keeps `run_pod` in step with the cluster."""

from datetime import datetime
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.compute.kubernetes import labels, pods
from myapp.compute.kubernetes.gangs.marks import is_stand_in, member_of
from myapp.compute.kubernetes.resources import KubeObject
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.kubernetes.observing.owners import Owner, owners_of
from myapp.runs.kubernetes.observing.sightings import Sightings
from myapp.runs.kubernetes.observing.stored_events import adopt_events
from myapp.runs.kubernetes.observing.upserting import Row, in_batches, upsert
from myapp.runs.models import NODE_ID_LENGTH

_KNOWN = select(
    RunPod.uid,
    RunPod.run_id,
    RunPod.attempt,
    RunPod.resource_version,
    RunPod.finished_at,
    RunPod.deleted_at,
    RunPod.interrupted,
)
_SET_ONCE = (
    "run_id",
    "cluster_id",
    "attempt",
    "node_id",
    "gang_of",
    "member_rank",
    "name",
    "namespace",
    "first_seen_at",
)


def store_pods(
    session: Session, cluster: Cluster, seen: Sightings, now: datetime
) -> tuple[set[int], dict[str, KubeObject]]:
    """The runs that have news, and the pods that were written, by UID."""
    known = {
        row.uid: row
        for batch in in_batches(seen.states)
        for row in session.execute(_KNOWN.where(RunPod.uid.in_(batch)))
    }
    new = owners_of(session, cluster, (pod for pod in seen.last if pod["metadata"]["uid"] not in known))
    rows = []
    for uid, states in seen.states.items():
        before = known.get(uid)
        owner = Owner(before.run_id, before.attempt) if before else new.get(uid)
        if owner and (row := _row(states, before, uid in seen.deleted, now)):
            rows.append({**row, "cluster_id": cluster.id, "run_id": owner.run_id, "attempt": owner.attempt})
    upsert(session, RunPod, rows, keep=_SET_ONCE)
    adopt_events(session, {uid: owner.run_id for uid, owner in new.items()})
    vanished = _note_vanished(session, cluster, seen, now) if seen.is_complete else set()
    return {row["run_id"] for row in rows} | vanished, {row["uid"]: row["manifest"] for row in rows}


def _row(states: list[KubeObject], before: Any, is_deleted: bool, now: datetime) -> Row | None:
    pod = states[-1]
    about = pod["metadata"]
    if before and (before.deleted_at or (before.resource_version == about["resourceVersion"] and not is_deleted)):
        return None
    finished_at, interrupted = (before.finished_at, before.interrupted) if before else (None, False)
    if finished_at and not pods.has_ended(pod) and not is_deleted:
        return None  # an attempt that has ended is never reopened
    if finished_at is None:
        end = next((state for state in states if pods.has_ended(state)), None)
        interrupted = interrupted or _was_being_deleted(end or pod) or (is_deleted and end is None)
        if end or is_deleted:
            finished_at = (pods.finished_at(end) if end else None) or now
    node_id, member = labels.annotation(pod, labels.NODE_ID), member_of(pod)
    return {
        "uid": about["uid"],
        "node_id": node_id if node_id and len(node_id) <= NODE_ID_LENGTH and node_id.isprintable() else None,
        "gang_of": member and member.stand_in_uid,
        "member_rank": member and member.rank,
        "name": about["name"],
        "namespace": about["namespace"],
        "resource_version": about["resourceVersion"],
        "host": pod["spec"].get("nodeName"),
        "phase": pods.phase_of(pod),
        "requests": {} if is_stand_in(pod) else pods.requests_of(pod),
        "first_seen_at": now,
        "finished_at": finished_at,
        "deleted_at": now if is_deleted else None,
        "interrupted": interrupted,
        "look_at": now,
        "manifest": pod,
    }


def _was_being_deleted(pod: KubeObject) -> bool:
    """A pod that had ended is deleted with no grace period, so one that has a period was still running."""
    about = pod["metadata"]
    return "deletionTimestamp" in about and (not pods.has_ended(pod) or bool(about.get("deletionGracePeriodSeconds")))


def _note_vanished(session: Session, cluster: Cluster, seen: Sightings, now: datetime) -> set[int]:
    present = select(RunPod.uid, RunPod.run_id).where(RunPod.cluster_id == cluster.id, RunPod.deleted_at.is_(None))
    gone = {uid: run_id for uid, run_id in session.execute(present) if uid not in seen.states}
    for batch in in_batches(gone):
        these = update(RunPod).where(RunPod.uid.in_(batch)).execution_options(synchronize_session=False)
        session.execute(these.where(RunPod.finished_at.is_(None)).values(interrupted=True, finished_at=now))
        session.execute(these.values(deleted_at=now, look_at=now))
    return set(gone.values())


def look_again_at_pending(session: Session, cluster: Cluster, namespaces: set[str], now: datetime) -> set[int]:
    """For news of a claim, which any pod of its namespace may be waiting for."""
    runs: set[int] = set()
    for batch in in_batches(namespaces):
        pending = select(RunPod.uid, RunPod.run_id).where(
            RunPod.cluster_id == cluster.id,
            RunPod.deleted_at.is_(None),
            RunPod.phase == "Pending",
            RunPod.namespace.in_(batch),
        )
        found = dict(session.execute(pending).all())
        look_again(session, set(found), now)
        runs.update(found.values())
    return runs


def look_again(session: Session, uids: set[str], now: datetime) -> None:
    for batch in in_batches(uids):
        these = update(RunPod).where(RunPod.uid.in_(batch), RunPod.look_at.is_(None) | (RunPod.look_at > now))
        session.execute(these.values(look_at=now).execution_options(synchronize_session=False))
