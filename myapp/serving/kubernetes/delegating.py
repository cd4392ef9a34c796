"""Hands a revision's count to the cluster's autoscaler, and takes it back. The two never own it at once."""

from datetime import datetime, timedelta

from myapp.compute.kubernetes.causes.evidence import quoted
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.resources import AUTOSCALERS, KubeObject
from myapp.database import notify_after_commit
from myapp.serving.kubernetes import autoscalers
from myapp.serving.kubernetes.names import name_of
from myapp.serving.kubernetes.standing import Standing, read_standings
from myapp.serving.models import Revision
from myapp.serving.revisions import lock_service
from myapp.serving.specs import Metric
from myapp.serving.timeline import label_of, tell
from myapp.serving.topics import EVERYONE
from myapp.workloads.kubernetes.launching import Launcher

ASK_EVERY = timedelta(minutes=1)
_AFTER_A_FAILURE = timedelta(minutes=15)
_TO_KUBERNETES = "The cluster has its metrics, so a HorizontalPodAutoscaler now scales {}."
_TO_US = "Cubeyard scales {} itself again."


class Delegation:
    def __init__(self, launcher: Launcher, standing: Standing) -> None:
        self._launcher, self._where = launcher, launcher.place_of(standing.project_id)
        self._id, self._name = standing.id, name_of(standing.uid)
        self._offered: set[Metric] = set()
        self._ask_at: datetime | None = None
        self._may_exist = True
        """Also one that the rows do not know of, as after a restored backup."""
        self._applied: KubeObject | None = None

    def read(self) -> KubeObject | None:
        return self._where.get(AUTOSCALERS, self._name)

    def is_possible(self, standing: Standing, now: datetime) -> bool:
        """Once it is delegated, the autoscaler's own word on its metrics counts."""
        if not standing.delegable:
            return False
        if self._ask_at is None or self._ask_at <= now:
            offered = autoscalers.offered_metrics(self._launcher.api)
            self._offered = offered | self._offered if standing.is_delegated else offered
            self._ask_at = now + ASK_EVERY
        return autoscalers.targets_of(standing.delegable).keys() <= self._offered

    def begin(self) -> None:
        """The rows say so first, so that the leader's autoscaler has stopped before the cluster's starts."""
        self._mark(is_delegated=True, message=_TO_KUBERNETES)

    def keep(self, standing: Standing, present: KubeObject | None, most: int, now: datetime) -> None:
        assert standing.delegable
        if (fault := autoscalers.blindness(present, now)) is None:
            try:
                self._apply(autoscalers.autoscaler_for(standing.uid, self._where, standing.delegable, most), present)
            except KubeError as error:
                if error.is_passing:
                    raise
                fault = error.message
        if fault is not None:
            self.give_up(standing, fault, now)

    def give_up(self, standing: Standing, fault: str, now: datetime) -> None:
        self._offered, self._ask_at = set(), now + _AFTER_A_FAILURE
        self.end(standing, f" Its HorizontalPodAutoscaler does not work: {quoted(fault)}.")

    def end(self, standing: Standing, why: str = "") -> None:
        if self._may_exist or standing.is_delegated:
            try:
                self._launcher.api.delete(AUTOSCALERS, self._where.namespace, self._name)
            except KubeError as error:
                if error.status != 403 or self._applied:  # the right is optional
                    raise
            self._may_exist, self._applied = False, None
        if standing.is_delegated:
            self._mark(is_delegated=False, message=_TO_US, why=why)

    def _apply(self, body: KubeObject, present: KubeObject | None) -> None:
        if present is None or body != self._applied or present["spec"]["maxReplicas"] != body["spec"]["maxReplicas"]:
            self._may_exist = True
            self._launcher.api.apply(AUTOSCALERS, body)
            self._applied = body

    def _mark(self, *, is_delegated: bool, message: str, why: str = "") -> None:
        with self._launcher.installation.database.write() as session:
            if not (revision := session.get(Revision, self._id)) or not lock_service(session, revision.service_id):
                return
            standing = read_standings(session, self._launcher.cluster.id, self._id).get(self._id)
            if not standing or (is_delegated and not standing.delegable):
                return
            revision.is_delegated = is_delegated
            if standing.is_live:
                words = message.format(label_of(revision)) + why
                tell(session, revision, "scaling", words, level="warning" if why else "info")
            notify_after_commit(session, *EVERYONE)
