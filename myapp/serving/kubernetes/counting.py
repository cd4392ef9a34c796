"""Brings a revision's rows and reservations up to date in one transaction, and says what the cluster is to do."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy.orm import Session

from myapp.compute.kubernetes import labels, pods
from myapp.compute.kubernetes.resources import KubeObject
from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.serving.kubernetes import room
from myapp.serving.kubernetes.autoscalers import room_to_ask
from myapp.serving.kubernetes.rows import Rows
from myapp.serving.kubernetes.sighting import Sighting
from myapp.serving.kubernetes.standing import Standing
from myapp.serving.models import Revision
from myapp.serving.roster import worth
from myapp.serving.timeline import label_of, tell
from myapp.serving.topics import EVERYONE

DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"


@dataclass(frozen=True)
class Scene:
    """What the cluster has of a revision."""

    replicas: int
    sightings: list[Sighting]
    autoscaler: KubeObject | None = None
    hindrance: Diagnosis | None = None
    """Why pods that are admitted are not made."""
    is_refused: bool = False
    """That hindrance will not pass by itself."""


@dataclass
class Orders:
    replicas: int
    """The Deployment's, or while the count is delegated, the autoscaler's maximum."""
    to_mark: list[KubeObject] = field(default_factory=list)
    """Pods that are to be the first to go."""
    to_delete: list[KubeObject] = field(default_factory=list)


class Count:
    def __init__(self, session: Session, revision: Revision, standing: Standing, scene: Scene, now: datetime) -> None:
        self._session, self._revision, self._standing, self._scene, self._now = session, revision, standing, scene, now
        self.rows = Rows(session, revision, now)
        self._active = [each for each in scene.sightings if each.is_active]

    def settle(self, *, may_retry: bool) -> Orders:
        """`may_retry`: the rest after the last failure is over."""
        scene, held = self._scene, self._standing.held
        self._follow_pods()
        if self._standing.is_delegated and (scaling := self._standing.delegable):
            slots = room_to_ask(scene.autoscaler, scaling, scene.replicas)
            orders = Orders(max(1, min(slots, max(held.admitted, scene.replicas))))
            promised = max(scene.replicas, scene.autoscaler["spec"]["maxReplicas"] if scene.autoscaler else 0)
            due = scene.replicas
            self._copy_count()
        else:
            orders, slots = self._shrink_or_grow()
            promised, due = scene.replicas, orders.replicas
        if may_retry and not self.rows.own_faults:
            orders.to_delete += [each.pod for each in self._active if each.uid not in self.rows.of_pods]
        orders.to_delete += [each.pod for each in scene.sightings if _is_left_over(each.pod)]
        self._note_vacancies(max(0, due - len(self._active)), max(0, slots - orders.replicas), may_retry=may_retry)
        occupying = [each.pod for each in scene.sightings if not pods.has_ended(each.pod)]
        hosts = sorted(filter(None, (pod["spec"].get("nodeName") for pod in occupying)))
        room.hold(self._session, self._revision, slots, max(promised, len(occupying)), hosts)
        return orders

    def _follow_pods(self) -> None:
        scene, rows = self._scene, self.rows
        # The cluster's autoscaler removes pods without asking, and so does the deletion of a Deployment.
        staying = sum(row.phase != "Draining" for row in rows.of_pods.values())
        is_meant_to_go = staying > scene.replicas and (self._standing.is_delegated or not self._standing.wanted)
        for uid in rows.of_pods.keys() - {each.uid for each in scene.sightings}:
            rows.lose(uid, is_meant_to_go=is_meant_to_go)
        for seen in scene.sightings:
            rows.follow(seen, is_meant_to_go=is_meant_to_go)
        self._session.flush()  # which gives new rows their ids

    def _shrink_or_grow(self) -> tuple[Orders, int]:
        """A ReplicaSet picks which pods go: those that are not ready, and then by their cost, which a step before set.

        It cannot be told to spare some, so the count is lowered when all that are to go have drained. They are later
        deleted by name too, in case it picked one that had just been made.
        """
        wanted, of_pods = self._standing.wanted, self.rows.of_pods
        given_up = [each for each in self._active if each.uid not in of_pods]
        rows = [(each, of_pods[each.uid]) for each in self._active if each.uid in of_pods]
        staying = sorted((row for _, row in rows if row.phase != "Draining"), key=worth, reverse=True)
        for row in staying[wanted:]:
            self.rows.drain(row)
        leaving = [(each.pod, row) for each, row in rows if row.phase == "Draining"]
        orders = Orders(0, to_mark=[pod for pod, _ in leaving if not labels.annotation(pod, DELETION_COST)])
        if not orders.to_mark and all(self.rows.has_drained(row) for _, row in leaving):
            orders.to_delete, leaving = [pod for pod, _ in leaving], []
        orders.to_delete += [each.pod for each in given_up[max(0, wanted - len(staying)) :]]
        slots = wanted + len(leaving)
        orders.replicas = min(slots, max(self._standing.held.admitted, self._scene.replicas))
        return orders, slots

    def _copy_count(self) -> None:
        revision, replicas = self._revision, self._scene.replicas
        if revision.wanted_replicas != replicas:
            change = f"from {revision.wanted_replicas} to {replicas} replicas"
            tell(self._session, revision, "scaled", f"The HorizontalPodAutoscaler took {label_of(revision)} {change}.")
            revision.wanted_replicas = replicas
            notify_after_commit(self._session, *EVERYONE)

    def _note_vacancies(self, unmade: int, unadmitted: int, *, may_retry: bool) -> None:
        scene, held, rows = self._scene, self._standing.held, self.rows
        rows.set_vacancies([scene.hindrance] * unmade + [held.why] * unadmitted)
        if not may_retry:
            return
        if unmade and scene.is_refused and scene.hindrance:
            rows.fail(rows.vacant[0], scene.hindrance)
        elif unadmitted and held.is_refused and held.why:
            rows.fail(rows.vacant[-1], held.why)
            room.forget_refusals(self._session, self._revision.uid)


def _is_left_over(pod: KubeObject) -> bool:
    """Kubernetes keeps an evicted pod for ever."""
    return pods.has_ended(pod) and "deletionTimestamp" not in pod["metadata"]
