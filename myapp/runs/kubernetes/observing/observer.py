"""Follows the pods, Jobs, claims and Events of one cluster. All its methods are for the watcher's thread."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.clusters.options import options_of
from myapp.compute.kubernetes import labels as label_names
from myapp.compute.kubernetes.causes.evidence import Evidence
from myapp.compute.kubernetes.causes.starting import are_volumes_mounted
from myapp.compute.kubernetes.changes import Change
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.informer import Deliver, Informer, Report
from myapp.compute.kubernetes.resources import CLAIMS, EVENTS, JOBS, PODS, KubeObject, Resource
from myapp.database import utc_now
from myapp.home import Installation
from myapp.runs import timeline
from myapp.runs.kubernetes.observing import judging, telling
from myapp.runs.kubernetes.observing.accounts import Account
from myapp.runs.kubernetes.observing.giving_up import Hopeless, PodFailer
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.kubernetes.observing.owners import is_in_our_namespaces
from myapp.runs.kubernetes.observing.sightings import Sightings
from myapp.runs.kubernetes.observing.states import AGENT, PodState, state_of
from myapp.runs.kubernetes.observing.stored_events import drop_unclaimed_events, notes_of, store_events
from myapp.runs.kubernetes.observing.stored_objects import forget_deleted_objects, store_objects
from myapp.runs.kubernetes.observing.stored_pods import look_again, look_again_at_pending, store_pods
from myapp.runs.kubernetes.observing.surroundings import Surroundings
from myapp.runs.kubernetes.observing.upserting import in_batches
from myapp.runs.models import Run

_FOLLOWED_KINDS = (PODS.kind, JOBS.kind, CLAIMS.kind)
_TIDY_EVERY = timedelta(minutes=10)
_PODS = select(
    RunPod.uid,
    RunPod.node_id,
    RunPod.gang_of,
    RunPod.name,
    RunPod.first_seen_at,
    RunPod.finished_at,
    RunPod.deleted_at,
    RunPod.interrupted,
    RunPod.look_at,
    RunPod.account,
)
_SAVE = update(RunPod).where(RunPod.uid == bindparam("pod"))


class Observer:
    """All that it knows is in the database, so a new one goes on where the last committed."""

    def __init__(self, installation: Installation, api: KubeApi, cluster: Cluster) -> None:
        self._api, self._cluster, self._options = api, cluster, options_of(cluster)
        self._failer = PodFailer(api)
        self._hopeless: dict[str, Hopeless] = {}
        self._looks: dict[int, datetime] = {}
        self._just_stored: Mapping[str, KubeObject] = {}
        """The pods of the last `store`, which `explain` need not read back."""
        self._tidy_at = utc_now()

    def informers(self, deliver: Deliver, report: Report) -> list[Informer]:
        """Claims need no label, since a pod can use any in its namespace, and Events have none."""
        ours = f"{label_names.CLUSTER}={self._cluster.uid}"
        follow = partial(Informer, self._api, deliver=deliver, report=report)
        return [
            follow(PODS, label_selector=ours),
            follow(JOBS, label_selector=ours),
            follow(CLAIMS, keep=partial(is_in_our_namespaces, self._cluster)),
            follow(EVENTS, field_selector="involvedObject.kind!=Workflow", keep=self._is_our_event),
        ]

    def store(self, session: Session, changes: Iterable[Change]) -> set[int]:
        """The ids of the runs that have news. Changes of other kinds are passed over."""
        now, cluster = utc_now(), self._cluster
        by_kind: dict[Resource, list[Change]] = {}
        for change in changes:
            by_kind.setdefault(change.resource, []).append(change)
        pods, jobs, claims, events = (Sightings.of(by_kind.get(kind, ())) for kind in (PODS, JOBS, CLAIMS, EVENTS))
        runs, self._just_stored = store_pods(session, cluster, pods, now)
        job_rows = store_objects(session, cluster, JOBS, jobs, now)
        claim_rows = store_objects(session, cluster, CLAIMS, claims, now)
        # An Event that the cluster deletes has only expired.
        fresh = [
            each for each in events.last if each["metadata"]["uid"] not in events.deleted and self._is_our_event(each)
        ]
        event_rows = store_events(session, cluster, fresh)
        look_again(session, {row["object_uid"] for row in event_rows if row["run_id"]} - pods.states.keys(), now)
        namespaces = {row["namespace"] for row in claim_rows}
        namespaces |= {each["metadata"]["namespace"] for each in fresh if each["involvedObject"]["kind"] == CLAIMS.kind}
        runs |= look_again_at_pending(session, cluster, namespaces, now)
        if now >= self._tidy_at:
            self._tidy(session, now)
        return runs | {row["run_id"] for row in (*job_rows, *claim_rows, *event_rows) if row["run_id"]}

    def explain(self, session: Session, run: Run, labels: Mapping[str, str], now: datetime) -> dict[str, PodState]:
        """The newest pod of each node in `labels`, in the run's present attempt, and under `AGENT`, Argo's agent.

        Of a gang it is the stand-in, though the members are judged too.
        The timeline gets what is new of them. A pod that comes before its node is told of once the node is there.
        """
        due_by = max(now, utc_now())  # `store` read the clock later than the caller may have
        query = _PODS.where(RunPod.run_id == run.id, RunPod.attempt == run.attempt)
        rows = [row for row in session.execute(query) if row.look_at or row.node_id is None or row.node_id in labels]
        rows.sort(key=lambda row: (row.first_seen_at, row.deleted_at is None))
        accounts = {row.uid: Account.model_validate(row.account or {}) for row in rows}
        looks = {row.uid: row.look_at for row in rows}
        due = [
            row
            for row in rows
            if (row.look_at and row.look_at <= due_by) or (accounts[row.uid].has_untold and row.node_id in labels)
        ]
        entries: list[timeline.Entry] = []
        for row, evidence in self._with_evidence(session, run, due, now):
            account = accounts[row.uid]
            looks[row.uid] = self._judge(row, account, evidence, now)
            account.has_untold = row.node_id is not None and row.node_id not in labels
            if not account.has_untold:
                entries += telling.news(
                    account,
                    evidence,
                    row.node_id,
                    labels,
                    now,
                    has_ended=bool(row.finished_at),
                    is_stopped=bool(run.shutdown),
                )
        if saved := [(row.uid, accounts[row.uid].model_dump(mode="json")) for row in due]:
            session.connection().execute(
                _SAVE, [{"pod": uid, "account": it, "look_at": looks[uid]} for uid, it in saved]
            )
        if entries:
            timeline.record(session, run.id, run.attempt, entries)
        self._looks.pop(run.id, None)
        if not run.finished_at and (soonest := min(filter(None, looks.values()), default=None)):
            self._looks[run.id] = soonest
        return {
            row.node_id or AGENT: state_of(row.uid, row.name, accounts[row.uid], row.finished_at, bool(row.deleted_at))
            for row in rows
            if (row.node_id in labels or accounts[row.uid].is_agent) and not row.gang_of
        }

    def next_look(self, run_id: int) -> datetime | None:
        """When to `explain` the run again though there is no news."""
        return self._looks.get(run_id)

    def act(self) -> None:
        """After a commit, so that a pod is failed only once its true cause is stored."""
        while self._hopeless:
            self._failer.fail(self._hopeless.popitem()[1])

    def close(self) -> None:
        self._failer.close()

    def _is_our_event(self, event: KubeObject) -> bool:
        return event["involvedObject"].get("kind") in _FOLLOWED_KINDS and is_in_our_namespaces(self._cluster, event)

    def _with_evidence(
        self, session: Session, run: Run, rows: list[Any], now: datetime
    ) -> Iterator[tuple[Any, Evidence]]:
        surroundings = Surroundings(session, self._cluster.id, run.id)
        for batch in in_batches(rows):
            uids = [row.uid for row in batch]
            manifests = {uid: self._just_stored[uid] for uid in uids if uid in self._just_stored}
            if others := [uid for uid in uids if uid not in manifests]:
                manifests.update(
                    session.execute(select(RunPod.uid, RunPod.manifest).where(RunPod.uid.in_(others))).all()
                )
            notes = notes_of(session, uids)
            for row in batch:
                yield row, surroundings.evidence(manifests[row.uid], notes.get(row.uid, ()), row.first_seen_at, now)

    def _judge(self, row: Any, account: Account, evidence: Evidence, now: datetime) -> datetime | None:
        """When to look at the pod again."""
        has_ended = row.finished_at is not None
        judging.judge(account, evidence, self._options, now, has_ended=has_ended, interrupted=row.interrupted)
        if has_ended or account.failure:
            return None
        end = judging.grace_ends(account.wait, self._options)
        if account.wait and end and end <= now:
            about, reason = evidence.pod["metadata"], account.wait.diagnosis.reason
            is_mounting = not are_volumes_mounted(evidence)
            self._hopeless[row.uid] = Hopeless(
                row.uid, about["namespace"], row.name, about["resourceVersion"], reason, is_mounting
            )
        return judging.next_look(account, evidence, self._options, now)

    def _tidy(self, session: Session, now: datetime) -> None:
        self._tidy_at = now + _TIDY_EVERY
        drop_unclaimed_events(session, self._cluster, now)
        forget_deleted_objects(session, self._cluster, now)
        self._looks = {run_id: at for run_id, at in self._looks.items() if at > now - _TIDY_EVERY}
