"""Keeps one revision's replicas, a step at a time. All that lasts is in the rows and in the cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from myapp.compute.kubernetes import labels, pods
from myapp.compute.kubernetes.causes.refusals import explain_refusal
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.resources import DEPLOYMENTS, PODS, SECRETS, KubeObject
from myapp.database import utc_now
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.errors import ConflictError
from myapp.serving.kubernetes import room
from myapp.serving.kubernetes.counting import DELETION_COST, Count, Orders, Scene
from myapp.serving.kubernetes.delegating import ASK_EVERY, Delegation
from myapp.serving.kubernetes.describing import describe
from myapp.serving.kubernetes.launching import prepare
from myapp.serving.kubernetes.names import is_replica, name_of
from myapp.serving.kubernetes.rows import Rows
from myapp.serving.kubernetes.sighting import Sighter
from myapp.serving.kubernetes.standing import Standing, read_standings
from myapp.serving.models import Revision
from myapp.serving.revisions import lock_service
from myapp.serving.specs import ReplicaSpec
from myapp.serving.timeline import tell
from myapp.workloads.kubernetes import causes
from myapp.workloads.kubernetes.launching import Launcher

_AT_ONCE, _SOON, _AGAIN = timedelta(0), timedelta(seconds=0.25), timedelta(seconds=2)
_SHORT_CUT = timedelta(seconds=5)
"""A cluster that is back within this time is not worth a word."""
_FIRST_REST, _LONGEST_REST = timedelta(seconds=2), timedelta(minutes=5)
_PASSING_REFUSALS = ("Quota", "WebhookUnavailable")


class Tending:
    """One thread at a time takes a step."""

    def __init__(self, launcher: Launcher, standing: Standing) -> None:
        self.standing, self.is_done = standing, False
        self._launcher, self._database = launcher, launcher.installation.database
        self._where, self._name = launcher.place_of(standing.project_id), name_of(standing.uid)
        self._delegation = Delegation(launcher, standing)
        self._sighter: Sighter | None = None
        self._is_prepared, self._described = False, 0
        self._refusal: Diagnosis | None = None
        self._rest, self._retry_at = _FIRST_REST, utc_now()
        self._troubled_since: datetime | None = None
        self._told_trouble: str | None = None

    def step(self) -> timedelta:
        """How soon to take the next one, though there is no news."""
        now = utc_now()
        try:
            pause = self._step(now)
        except (KubeError, OSError) as error:
            self._troubled_since = self._troubled_since or now
            is_refusal = isinstance(error, KubeError) and error.status in (401, 403)
            if is_refusal or now - self._troubled_since >= _SHORT_CUT:
                self._note_trouble(error, now)
            return _AGAIN
        self._troubled_since = self._told_trouble = None
        return pause

    def _step(self, now: datetime) -> timedelta:
        with self._database.read() as session:
            self._read_standing(session)
            revision = session.get(Revision, self.standing.id)
            known = Rows(session, revision, now).known() if revision else {}
            sighter = self._sighter = self._sighter or (self._sighter_for(revision) if revision else None)
        if not (revision and sighter):
            return self._finish()
        found = list(filter(is_replica, self._where.select(PODS, f"{labels.REVISION}={self.standing.uid}")))
        deployment = self._where.get(DEPLOYMENTS, self._name)  # second, so that its count explains any pod that goes
        replicas = deployment["spec"]["replicas"] if deployment else 0
        may_delegate = bool(replicas) and self._delegation.is_possible(self.standing, now)
        if not may_delegate:
            was_delegated = self.standing.is_delegated
            self._delegation.end(self.standing)
            if was_delegated:
                return _AT_ONCE
        autoscaler = self._read_autoscaler(now) if self.standing.is_delegated else None
        scene = Scene(replicas, sighter.sight(found, known, now), autoscaler, *self._hindrance(deployment))
        with self._locked() as (session, revision):
            if not revision or (self.standing.is_delegated and not self.standing.delegable):
                return _AT_ONCE
            count = Count(session, revision, self.standing, scene, now)
            orders = count.settle(may_retry=now >= self._retry_at)
            phases = {row.phase for row in count.rows.going}
            newest = max((row.id for row in count.rows.going if row.phase == "Ready"), default=0)
        if newest > self._described:  # a new one may have another provider, or answer where the last did not
            self._described = newest
            describe(self._launcher.installation, newest)
        self._pace(count.rows, now, is_well=phases == {"Ready"})
        if not (self.standing.is_live or phases or replicas):
            return self._finish()
        if self._carry_out(orders, deployment, scene, now):
            return _AT_ONCE if orders.to_mark or not self._refusal else _SOON
        if may_delegate and not self.standing.is_delegated and phases == {"Ready"}:
            self._delegation.begin()
            return _AT_ONCE
        if "Draining" in phases and any(labels.annotation(each.pod, DELETION_COST) for each in scene.sightings):
            return _SOON if any(each.is_active for each in scene.sightings) else _AGAIN
        is_settled = phases <= {"Ready"} and len(count.rows.of_pods) == len(found) == self.standing.wanted
        return ASK_EVERY if is_settled and not self.standing.is_delegated else _AGAIN

    def _carry_out(self, orders: Orders, deployment: KubeObject | None, scene: Scene, now: datetime) -> bool:
        """Whether anything was changed."""
        api, namespace, is_changed = self._where.api, self._where.namespace, False
        for pod in orders.to_mark:
            self._mark(pod)
        needs_pods = orders.replicas > scene.replicas or (orders.replicas and not self._is_prepared)
        if needs_pods or (orders.replicas and orders.to_delete):
            if self._refusal and now < self._retry_at and orders.replicas > scene.replicas:
                return False
            deployment = self._prepare(deployment)
        if self.standing.is_delegated:
            self._delegation.keep(self.standing, scene.autoscaler, orders.replicas, now)
        elif deployment and orders.replicas != scene.replicas:
            api.patch(DEPLOYMENTS, namespace, self._name, {"spec": {"replicas": orders.replicas}})
            is_changed = True
        # A ReplicaSet that has yet to learn of a lower count would replace them.
        to_delete = [] if is_changed or (deployment and not _has_caught_up(deployment)) else orders.to_delete
        for pod in to_delete:
            self._where.delete(PODS, pod)
        return is_changed or bool(orders.to_mark or to_delete)

    def _prepare(self, deployment: KubeObject | None) -> KubeObject | None:
        """Pods that run are kept, whatever would stop new ones."""
        self._is_prepared, self._refusal = True, None
        try:
            return prepare(self._launcher, self.standing, deployment)
        except SetupError as error:
            self._refusal = error.diagnosis
        except KubeError as error:
            if (why := causes.refusal(error, self._launcher.cluster.name)) is None:
                self._is_prepared = False
                raise
            self._refusal = why
        return deployment

    def _mark(self, pod: KubeObject) -> None:
        change = {"metadata": {"annotations": {DELETION_COST: "-1000"}}}
        try:
            self._where.api.patch(PODS, self._where.namespace, pod["metadata"]["name"], change)
        except KubeError as error:
            if error.status != 404:
                raise

    def _hindrance(self, deployment: KubeObject | None) -> tuple[Diagnosis | None, bool]:
        if deployment is None:
            return self._refusal, self._refusal is not None
        failure = pods.condition(deployment, "ReplicaFailure")
        why = explain_refusal(failure.get("message", "")) if failure.get("status") == "True" else None
        return why, bool(why and why.reason not in _PASSING_REFUSALS)

    def _read_autoscaler(self, now: datetime) -> KubeObject | None:
        try:
            return self._delegation.read()
        except KubeError as error:
            if error.status == 403:
                self._delegation.give_up(self.standing, error.message, now)
                return None
            raise

    def _pace(self, rows: Rows, now: datetime, *, is_well: bool) -> None:
        if rows.own_faults:
            self._retry_at, self._rest = now + self._rest, min(2 * self._rest, _LONGEST_REST)
        elif is_well:
            self._rest = _FIRST_REST

    def _finish(self) -> timedelta:
        self._delegation.end(self.standing)
        for resource in (DEPLOYMENTS, SECRETS):
            self._where.api.delete(resource, self._where.namespace, self._name)
        with self._database.write() as session:
            room.give_back(session, self.standing.uid)
        self.is_done = True
        return _AGAIN

    def _note_trouble(self, error: KubeError | OSError, now: datetime) -> None:
        """Nothing is known of its pods, so their rows stay as they are."""
        cluster = self._launcher.cluster.name
        refusal = causes.refusal(error, cluster) if isinstance(error, KubeError) else None
        why = refusal or causes.obstacle(error, cluster)
        with self._locked() as (session, revision):
            rows = Rows(session, revision, now) if revision else None
            if revision and rows:
                rows.set_vacancies([why] * max(0, self.standing.wanted - len(rows.of_pods)))
                if rows.vacant and refusal and now >= self._retry_at:
                    rows.fail(rows.vacant[0], refusal)
                    self._pace(rows, now, is_well=False)
                elif rows.of_pods and not rows.vacant and self._told_trouble != why.cause:
                    message = f"Its replicas cannot be followed: {why.cause}."
                    tell(session, revision, "warning", message, level="warning", next_step=why.next_step)
            if not (self.standing.is_live or (rows and rows.of_pods)):  # a sweep removes what it may have left
                room.give_back(session, self.standing.uid)
                self.is_done = True
        self._told_trouble = why.cause

    @contextmanager
    def _locked(self) -> Iterator[tuple[Session, Revision | None]]:
        with self._database.write() as session:
            revision = session.get(Revision, self.standing.id)
            if revision and lock_service(session, revision.service_id):
                revision = session.get(Revision, self.standing.id, populate_existing=True)
            else:
                revision = None
            self._read_standing(session)
            yield session, revision

    def _read_standing(self, session: Session) -> None:
        found = read_standings(session, self._launcher.cluster.id, self.standing.id)
        self.standing = found.get(self.standing.id) or self.standing.as_deleted()

    def _sighter_for(self, revision: Revision) -> Sighter:
        try:
            token = self._launcher.installation.cipher.decrypt(revision.encrypted_token).decode()
        except ConflictError:  # which its launch explains
            token = ""
        return Sighter(self._launcher, self.standing.project_id, ReplicaSpec.model_validate(revision.spec), token)


def _has_caught_up(deployment: KubeObject) -> bool:
    status = deployment.get("status", {})
    is_seen = status.get("observedGeneration", 0) >= deployment["metadata"]["generation"]
    return bool(is_seen and status.get("replicas", 0) <= deployment["spec"]["replicas"])
