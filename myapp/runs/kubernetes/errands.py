"""What a watcher asks of its cluster for one run. Each blocks, and is safe to repeat after any failure.

A retry keeps the Workflow's UID, so each change also names the attempt or the version that it is meant for.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select, update

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.clusters.models import Cluster, ResourceGroup
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.resources import PODS, WORKFLOWS, KubeObject
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.compute.kubernetes.workflows.editing import Approvals, reopened, resumed
from myapp.compute.kubernetes.workflows.packing import packed_if_large, unpack, unpacked_status
from myapp.database import utc_now
from myapp.engine.diagnosis import Diagnosis
from myapp.home import Installation
from myapp.runs.kubernetes import wording
from myapp.runs.kubernetes.launching import Launcher, LaunchRefusedError
from myapp.runs.kubernetes.leftovers import remove_leftovers
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.kubernetes.vetting import vet_again
from myapp.runs.models import Run, RunNode
from myapp.runs.queueing.models import RunPlacement
from myapp.runs.retention.expiry import lost_at, may_expire
from myapp.runs.retention.models import RunExpiry

_CONFLICT = 409
_TRIES_IN_A_ROW = 5
_ATTEMPT_PATH = f"/metadata/annotations/{labels.ATTEMPT.replace('/', '~1')}"


@dataclass(frozen=True)
class Address:
    run_id: int
    run_uid: str
    attempt: int
    namespace: str
    name: str


@dataclass(frozen=True)
class Outcome:
    workflow: KubeObject | None = None
    verdict: Diagnosis | None = None
    """The run must end."""
    trouble: Diagnosis | None = None
    """The errand is to be repeated, and this is why."""


def attempt_of(workflow: KubeObject) -> int:
    """0 if somebody has spoilt the annotation."""
    try:
        return int(labels.annotation(workflow, labels.ATTEMPT) or 0)
    except ValueError:
        return 0


class Errands:
    def __init__(self, installation: Installation, api: KubeApi, cluster: Cluster) -> None:
        self._database, self._cipher, self._api = installation.database, installation.cipher, api
        self._launcher, self._cluster = Launcher(installation, api, cluster), cluster

    def launch(self, address: Address, wishes: Mapping[str, object]) -> Outcome:
        """The name is the run's, so of two requests to create the Workflow only one succeeds."""
        try:
            if address.attempt > 1:
                with self._database.read() as session:
                    groups = select(ResourceGroup).join(RunPlacement).where(RunPlacement.run_id == address.run_id)
                    run = session.get_one(Run, address.run_id)
                    vet_again(session, self._cipher, run, session.scalars(groups).all())
            workflow = self._launcher.prepare(address.run_id)
        except InvalidDocumentError as error:
            return Outcome(verdict=wording.no_longer_allowed(error.problems[0]))
        except LaunchRefusedError as error:
            return Outcome(verdict=error.diagnosis)
        workflow["spec"] |= wishes
        workflow["metadata"].setdefault("annotations", {})[labels.ATTEMPT] = str(address.attempt)
        present = self._api.get(WORKFLOWS, address.namespace, address.name)
        if present and labels.label(present, labels.RUN) != address.run_uid:
            return Outcome(trouble=self._evict(present))
        if present and attempt_of(present) == address.attempt:
            return Outcome(present)
        if address.attempt > 1:
            if self._clear_pods(address) or (present and "deletionTimestamp" in present["metadata"]):
                return Outcome(trouble=wording.OLD_PODS)
            workflow |= self._status_for_retry(address)
        with self._database.write() as session:  # which fails for a leader that was deposed meanwhile
            session.execute(update(RunWorkflow).filter_by(run_id=address.run_id).values(removed_at=None))
        try:
            if present is None:
                return Outcome(self._api.create(WORKFLOWS, workflow))
            # The same object keeps the claims that it owns.
            workflow["metadata"] |= {key: present["metadata"][key] for key in ("uid", "resourceVersion")}
            return Outcome(self._api.replace(WORKFLOWS, workflow))
        except KubeError as error:
            if verdict := wording.rejection(error):
                return Outcome(verdict=verdict)
            raise

    def find(self, address: Address) -> Outcome:
        """A list may be older than the Workflow, so only a direct answer proves that it is gone."""
        if (present := self._own_workflow(address)) and attempt_of(present) == address.attempt:
            return Outcome(present)
        return Outcome(verdict=wording.WORKFLOW_DELETED)

    def steer(self, address: Address, workflow_uid: str, wishes: Mapping[str, object]) -> Outcome:
        change = [
            {"op": "test", "path": "/metadata/uid", "value": workflow_uid},
            {"op": "test", "path": _ATTEMPT_PATH, "value": str(address.attempt)},
            *({"op": "add", "path": f"/spec/{name}", "value": value} for name, value in wishes.items()),
        ]
        return Outcome(self._api.patch(WORKFLOWS, address.namespace, address.name, change))

    def resume(self, address: Address, approvals: Approvals) -> Outcome:
        for tries_left in reversed(range(_TRIES_IN_A_ROW)):
            if (workflow := (found := self.find(address)).workflow) is None:
                return found
            status = packed_if_large(resumed(unpacked_status(workflow), approvals, utc_now()))
            try:
                return Outcome(self._api.replace(WORKFLOWS, {**workflow, "status": status}))
            except KubeError as error:
                if error.status != _CONFLICT or not tries_left:
                    raise
        return Outcome()

    def expire(self, address: Address) -> Outcome:
        """Unless it was pinned or retried while this waited its turn."""
        return self.remove(address) if self._decide_removal(address.run_id, address.attempt) else Outcome()

    def remove(self, address: Address) -> Outcome:
        """With all that it owns, and all that has the run's label and no owner."""
        workflow = self._own_workflow(address)
        with self._database.read() as session:
            if session.scalar(select(Run.attempt).filter_by(id=address.run_id)) != address.attempt:
                return Outcome()  # it was retried while this waited its turn
        if workflow:
            self._delete(workflow)
        self._launcher.clean_up(address.run_id)
        self._finish_removal(address.run_id)
        return Outcome()

    def refresh(self, project_ids: set[int]) -> Outcome:
        self._launcher.refresh(project_ids)
        return Outcome()

    def _own_workflow(self, address: Address) -> KubeObject | None:
        present = self._api.get(WORKFLOWS, address.namespace, address.name)
        return present if present and labels.label(present, labels.RUN) == address.run_uid else None

    def _evict(self, namesake: KubeObject) -> Diagnosis:
        """Begin to make room, if the Workflow that has the name is a finished run's. Says what there is to wait for."""
        name = namesake["metadata"]["name"]
        its_run = select(Run.id, Run.attempt).filter_by(uid=labels.label(namesake, labels.RUN), name=name)
        with self._database.read() as session:
            ended = session.execute(its_run.where(Run.finished_at.is_not(None))).first()
        if ended is None:
            return wording.namesake(name)
        if not self._decide_removal(ended.id, ended.attempt):
            return wording.pinned_namesake(name)
        self._delete(namesake)
        self._finish_removal(ended.id)
        return wording.OLD_PODS

    def _decide_removal(self, run_id: int, attempt: int) -> bool:
        with self._database.write() as session:
            is_free = may_expire(session, run_id, attempt, "cluster")
            if lost_at(session, run_id, "cluster"):
                return True
            if is_free:
                session.add(RunExpiry(run_id=run_id, kind="cluster", at=utc_now()))
        return is_free

    def _finish_removal(self, run_id: int) -> None:
        """A retry then warns that the claims are gone."""
        with self._database.read() as session:
            run = session.get(Run, run_id)
        if run is None:  # it was deleted, and its row went once another errand had finished this
            return
        namespace = self._cluster.namespace_of(run.project_id)
        remove_leftovers(Place(self._api, namespace, self._cluster.uid or "", run.project_id), run.uid)
        with self._database.write() as session:
            session.execute(update(RunWorkflow).filter_by(run_id=run_id).values(removed_at=utc_now()))

    def _delete(self, workflow: KubeObject) -> None:
        """It keeps its name until its pods and claims have gone, whose names a namesake would use again."""
        if "deletionTimestamp" not in workflow["metadata"]:
            self._api.delete_as_read(WORKFLOWS, workflow)

    def _clear_pods(self, address: Address) -> bool:
        """Whether some are still there. Argo would take an old pod for the new one of the same name."""
        selector = f"{labels.RUN}={address.run_uid}"
        pods = list(self._api.list(PODS, address.namespace, labelSelector=selector))
        with self._database.write():  # fails if another leads by now, whose pods these may be
            pass
        for pod in pods:
            self._api.delete(PODS, address.namespace, pod["metadata"]["name"], pod["metadata"]["uid"])
        return any(self._api.list(PODS, address.namespace, labelSelector=selector))

    def _status_for_retry(self, address: Address) -> KubeObject:
        with self._database.read() as session:
            packed = session.get_one(RunWorkflow, address.run_id).packed_status
            nodes = select(RunNode.node_id, RunNode.finished_at).filter_by(run_id=address.run_id, replaced=False)
            kept = {node_id: finished_at is not None for node_id, finished_at in session.execute(nodes)}
        return {"status": packed_if_large(reopened(unpack(packed), kept, utc_now()))} if packed and kept else {}
