"""Makes all that one start needs in a cluster."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.normalizing import normalized
from myapp.clusters.models import Cluster, ClusterNode, ResourceGroup
from myapp.clusters.options import options_of
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.manifests import references
from myapp.compute.kubernetes.manifests.pods import Furnishings
from myapp.compute.kubernetes.manifests.references import Key
from myapp.compute.kubernetes.manifests.walking import Part, Parts
from myapp.compute.kubernetes.placing import Placement
from myapp.compute.kubernetes.policy.fields import Inspection, Rules
from myapp.compute.kubernetes.policy.groups import GroupNodes
from myapp.compute.kubernetes.policy.workflows import check_spec
from myapp.compute.kubernetes.resources import CONFIG_MAPS, PODS, SECRETS, SERVICES, KubeObject
from myapp.compute.kubernetes.tenancy import objects
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.compute.workloads import Launch
from myapp.engine.diagnosis import SetupError
from myapp.home import Installation
from myapp.runs.documents import supplied_secrets
from myapp.runs.kubernetes.launching.keeper import Keeper
from myapp.runs.kubernetes.launching.refusing import explaining_faults, object_refused
from myapp.runs.models import RunDocument
from myapp.workloads.kubernetes import manifests
from myapp.workloads.kubernetes.names import Start
from myapp.workloads.models import Workload
from myapp.workspaces.opening import open_to_tasks
from myapp.workspaces.places import mounts_for_run


class Launcher:
    """Methods block, and are safe across threads."""

    def __init__(self, installation: Installation, api: KubeApi, cluster: Cluster) -> None:
        self.installation, self.api, self.cluster, self.options = installation, api, cluster, options_of(cluster)
        self._keepers: dict[int, Keeper] = {}

    def place_of(self, project_id: int) -> Place:
        return Place(self.api, self.cluster.namespace_of(project_id), self.cluster.uid or "", project_id)

    def keeper_of(self, project_id: int) -> Keeper:
        return self._keepers.setdefault(project_id, Keeper(self.installation, self.place_of(project_id), self.options))

    def launch(self, launch: Launch) -> KubeObject:
        """Gives the pod. May be repeated until that exists. Raises SetupError if it can never start here."""
        where, keeper = self.place_of(launch.project_id), self.keeper_of(launch.project_id)
        with explaining_faults(), keeper.lock:
            keeper.make_ready()
            spec = manifests.as_workflow_spec(launch.spec)
            with self.installation.database.read() as session:
                placement = self.placement(session, launch.terms, keeper)
                self._vet(spec, keeper, placement, group_of(session, launch))
                furnishings = self._furnishings(session, launch)
                supplied = self._supplied(session, launch)
            copies = _copies(Start(launch.uid, launch.start), spec, keeper, supplied)
            # Its account has them too, but the API server may not have noticed a change of a moment ago.
            spec["imagePullSecrets"] = [{"name": name} for name in keeper.pull_secrets]
        for folder in filter(None, (mount.sub_path for mount in furnishings.workspaces)):
            open_to_tasks(self.installation.home.workspaces / folder)
        for body in (manifests.secret_for(launch, where), *copies):
            self.api.apply(objects.RESOURCES[body["kind"]], body)
        if "port" in launch.spec:
            self._make_service(manifests.service_for(launch, where))
        return self.api.create(PODS, manifests.pod_for(launch, where, spec, furnishings, placement))

    def _make_service(self, body: KubeObject) -> None:
        try:
            self.api.create(SERVICES, body)
        except KubeError as error:
            if error.reason != "AlreadyExists":
                raise

    def _vet(self, spec: Part, keeper: Keeper, placement: Placement, group: str | None) -> None:
        if "podSpecPatch" in spec["templates"][0]:
            raise SetupError("InvalidTemplate", "its `podSpecPatch` was not applied", "Please report this.")
        nodes = GroupNodes(group or "", placement.node_selector, placement.tolerations)
        inspection = Inspection(Rules(keeper.allowed, self.options.admission_policy, [nodes]))
        check_spec(inspection, spec)
        if problem := next(iter(inspection.problems), None):
            said = problem.message.replace("`spec.templates[0].", "`").rstrip(".")
            raise SetupError("Refused", f"the cluster does not allow it: {said}", problem.fix)

    def placement(self, session: Session, terms: Mapping[str, Any], keeper: Keeper) -> Placement:
        return Placement(
            node_selector=terms.get("node_selector", {}),
            tolerations=terms.get("tolerations", []),
            accelerators=self.options.known_accelerators(),
            may_leave="any-node" in keeper.allowed,
            node_labels=session.scalars(select(ClusterNode.labels).filter_by(cluster_id=self.cluster.id)).all(),
        )

    def furnishings(self, session: Session, project_id: int, owner_id: int | None, *, workspaces: bool) -> Furnishings:
        mounts = mounts_for_run(session, project_id, owner_id) if workspaces else ()
        return Furnishings(
            mounts if self.options.workspace_volume else [replace(each, sub_path=None) for each in mounts],
            {},
            self.options.images,
        )

    def _furnishings(self, session: Session, launch: Launch) -> Furnishings:
        usual = self.furnishings(
            session, launch.project_id, launch.owner_id, workspaces=launch.spec.get("workspaces", True)
        )
        return replace(usual, project_secrets=launch.spec.get("project_secrets", True))

    def _supplied(self, session: Session, launch: Launch) -> dict[Key, KubeObject]:
        """The ConfigMaps and Secrets that came with its run. That run's claims are in the namespace already."""
        document = session.get(RunDocument, launch.spec["run_id"]) if "run_id" in launch.spec else None
        given = (*document.library, *supplied_secrets(document, self.installation.cipher)) if document else ()
        kinds = (CONFIG_MAPS.kind, SECRETS.kind)
        return {objects.key_of(each): normalized(each) for each in given if each["kind"] in kinds}


def group_of(session: Session, launch: Launch) -> str | None:
    its_group = select(ResourceGroup.name).join(Workload, Workload.group_id == ResourceGroup.id)
    return session.scalar(its_group.where(Workload.uid == launch.uid))


def _copies(start: Start, spec: Part, keeper: Keeper, supplied: Mapping[Key, KubeObject]) -> list[KubeObject]:
    """Of the supplied objects that it names. `spec` is pointed at them."""
    parts = Parts([spec])
    named = references.named_objects(parts)
    if lacking := sorted(keeper.refused.keys() & (named - supplied.keys())):
        raise object_refused(lacking[0], keeper.refused[lacking[0]])
    copies = []
    for key in sorted(named & supplied.keys()):
        if why := objects.objection(supplied[key], keeper.allowed):
            raise object_refused(key, why)
        copies.append(objects.placed_object(keeper.place, supplied[key], "workload", start.copies.of(*key)))
        copies[-1]["metadata"]["labels"] |= start.labels
    references.redirect_objects(parts, start.copies, named & supplied.keys())
    return copies
