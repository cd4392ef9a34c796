"""The capacity that a caller may know of: their groups, those groups' nodes, and no other project's name."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.capacity.gauges import Meter, Task, placed_tasks, reserved_tasks
from myapp.capacity.shares import Lines, Names, by_name, project_shares, quota_amounts, reserved_by
from myapp.capacity.views import Capacity, ClusterCapacity, GroupCapacity, NodeCapacity, ProjectUse
from myapp.clusters.access import granted_clusters, granted_groups, visible_clusters, visible_groups
from myapp.clusters.models import LOCAL, Cluster, ClusterNode, GroupGrant, ResourceGroup
from myapp.clusters.options import options_of
from myapp.clusters.views import health_view
from myapp.compute.capacity import CPU, GPU, MEMORY, Machine
from myapp.compute.kubernetes.membership import belongs, taint_text
from myapp.errors import NotFoundError
from myapp.home import Installation
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import Project
from myapp.runs.models import ResourceGrant, Run
from myapp.runs.queueing.usage import Held, held

_machine = lru_cache(maxsize=1)(Machine)  # it asks nvidia-smi once


class Report:
    """With `project`, only of what that one may use."""

    def __init__(self, session: Session, installation: Installation, actor: Actor, project: str | None) -> None:
        self._session, self._installation, self._actor = session, installation, actor
        chosen = None if project is None else require_project(session, actor, project)
        self._clusters = granted_clusters(chosen) if chosen else visible_clusters(session, actor)
        self._groups: Select[ResourceGroup] = granted_groups(chosen) if chosen else visible_groups(actor)
        self._has_all_nodes = actor.is_admin and chosen is None

    def capacity(self) -> Capacity:
        session = self._session
        visible = select(Project.id, Project.name).where(Project.id.in_(visible_project_ids(self._actor)))
        names, holdings = dict(session.execute(visible).all()), held(session)
        clusters = session.scalars(self._clusters.order_by(Cluster.id)).all()
        return Capacity(clusters=[self._cluster(cluster, holdings, names) for cluster in clusters])

    def nodes(self, cluster_name: str) -> list[NodeCapacity]:
        cluster = self._session.scalar(self._clusters.where(Cluster.name == cluster_name))
        if cluster is None:
            raise NotFoundError(f"There is no cluster {cluster_name!r} that you may use.")
        groups = self._groups_of(cluster)
        nodes, tasks = self._contents(cluster, groups)
        meter, is_admin = Meter(options_of(cluster).known_accelerators(), tasks), self._actor.is_admin
        return [
            NodeCapacity(
                name=node.name,
                state="not_ready" if not node.ready else "cordoned" if node.cordoned else "ready",
                groups=[group.name for group in groups if belongs(group, node.labels, node.taints)],
                resources=meter.gauges([node]),
                labels=node.labels if is_admin else None,
                taints=[taint_text(taint) for taint in node.taints] if is_admin else None,
            )
            for node in nodes
        ]

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._session)

    def _cluster(self, cluster: Cluster, holdings: Sequence[Held], names: Names) -> ClusterCapacity:
        groups = self._groups_of(cluster)
        nodes, tasks = self._contents(cluster, groups)
        meter, hosts = Meter(options_of(cluster).known_accelerators(), tasks), {node.name for node in nodes}
        here = [task for task in tasks if task.host in hosts]
        return ClusterCapacity(
            name=cluster.name,
            kind=cluster.kind,
            health=health_view(self._session, self._actor, cluster),
            nodes=len(nodes),
            ready_nodes=_ready(nodes),
            resources=meter.gauges(nodes),
            projects=[
                ProjectUse(project=name, allocated=meter.requested(task for task in here if task.project_id in ids))
                for name, ids in by_name((task.project_id for task in here), names)
            ],
            groups=[self._group(group, nodes, tasks, holdings, meter, names) for group in groups],
        )

    def _group(
        self,
        group: ResourceGroup,
        nodes: Sequence[ClusterNode],
        tasks: Sequence[Task],
        holdings: Sequence[Held],
        meter: Meter,
        names: Names,
    ) -> GroupCapacity:
        members = [node for node in nodes if belongs(group, node.labels, node.taints)]
        own_tasks, own_holdings = (
            [t for t in tasks if t.group_id == group.id],
            [h for h in holdings if h.group_id == group.id],
        )
        grants = self._session.scalars(select(GroupGrant).filter_by(group_id=group.id)).all()
        waiting = self._lines.by_project(group.id)
        return GroupCapacity(
            name=group.name,
            description=group.description,
            nodes=len(members),
            ready_nodes=_ready(members),
            resources=meter.gauges(members, group.id),
            quota=quota_amounts(group.quota),
            reserved=reserved_by(own_holdings),
            admitted=sum(each.runs for each in own_holdings),
            waiting=waiting.total(),
            projects=project_shares(grants, own_holdings, own_tasks, waiting, meter, names),
            queue=self._lines.head(group.id, names),
        )

    def _groups_of(self, cluster: Cluster) -> Sequence[ResourceGroup]:
        own = self._groups.where(ResourceGroup.cluster_id == cluster.id)
        return self._session.scalars(own.order_by(ResourceGroup.id)).all()

    def _contents(self, cluster: Cluster, groups: Sequence[ResourceGroup]) -> tuple[list[ClusterNode], list[Task]]:
        if cluster.kind == LOCAL:
            return self._own_machine(cluster)
        nodes = self._session.scalars(select(ClusterNode).filter_by(cluster_id=cluster.id).order_by(ClusterNode.name))
        shown = [
            node
            for node in nodes
            if self._has_all_nodes or any(belongs(group, node.labels, node.taints) for group in groups)
        ]
        return shown, placed_tasks(self._session, cluster)

    def _own_machine(self, cluster: Cluster) -> tuple[list[ClusterNode], list[Task]]:
        """As a cluster of one node, which is never stored."""
        settings = self._installation.settings
        machine = _machine(settings.local_cpus, settings.local_memory, settings.local_gpus)
        node = ClusterNode(name=cluster.name, labels={}, taints=[], used_by_others={}, ready=True, cordoned=False)
        node.allocatable = {resource: machine.capacity(resource) for resource in (CPU, MEMORY, GPU)}
        grants = select(ResourceGrant, Run.project_id).join(Run).where(ResourceGrant.cluster_id == cluster.id)
        tasks = [
            Task(node.name, None, project_id, {CPU: grant.millicores, MEMORY: grant.memory, GPU: len(grant.gpus)})
            for grant, project_id in self._session.execute(grants)
        ]
        return [node], tasks + reserved_tasks(self._session, cluster)


def _ready(nodes: Sequence[ClusterNode]) -> int:
    return sum(node.ready and not node.cordoned for node in nodes)
