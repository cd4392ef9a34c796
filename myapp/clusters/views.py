"""What the API and the commands say of clusters and groups."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.clusters.models import LOCAL, Cluster, ClusterCheck, ClusterGrant, ClusterHealth, GroupGrant, ResourceGroup
from myapp.clusters.options import LOCAL_OPTIONS, options_of
from myapp.clusters.terms import Toleration
from myapp.leases.status import present_leader
from myapp.projects.access import visible_project_ids
from myapp.projects.models import Project
from myapp.rest import View


class HealthView(View):
    state: Literal["healthy", "unhealthy", "unknown"]
    """Unknown while no `watch` follows the cluster."""
    problem: str | None = None
    """For admins only."""
    since: datetime | None = None


class ClusterView(View):
    id: int
    name: str
    kind: str
    created_at: datetime
    health: HealthView


class Finding(View):
    check: str
    """Such as `connection`, `rights` or `argo`. One check may have several findings."""
    status: Literal["ok", "warning", "error"]
    message: str
    next_step: str = ""


class CheckView(View):
    checked_at: datetime
    findings: list[Finding]


class ClusterDetails(ClusterView):
    server: str | None
    """Null for the local cluster, and for the one that the platform runs in."""
    uid: str | None
    """The value of the label `cubeyard/cluster` on all that the platform makes there."""
    namespace_prefix: str | None
    options: dict[str, Any]
    groups: list[str]
    projects: list[str]
    last_check: CheckView | None


class GrantView(View):
    project: str
    weight: int
    quota: dict[str, str]


class GroupView(View):
    id: int
    name: str
    cluster: str
    description: str
    node_selector: dict[str, str]
    tolerations: list[Toleration]
    quota: dict[str, str]
    health: HealthView
    """Its cluster's."""
    grants: list[GrantView]
    """Only to the caller's projects."""
    created_at: datetime


def health_view(session: Session, actor: Actor, cluster: Cluster) -> HealthView:
    if cluster.kind == LOCAL:
        return HealthView(state="healthy")
    health = session.get(ClusterHealth, cluster.id)
    if health is None or present_leader(session) is None:
        return HealthView(state="unknown")
    problem = health.problem if actor.is_admin else None
    return HealthView(state="unhealthy" if health.problem else "healthy", problem=problem, since=health.since)


def cluster_view(session: Session, actor: Actor, cluster: Cluster) -> ClusterView:
    health = health_view(session, actor, cluster)
    return ClusterView(
        id=cluster.id, name=cluster.name, kind=cluster.kind, created_at=cluster.created_at, health=health
    )


def cluster_details(session: Session, admin: Actor, cluster: Cluster) -> ClusterDetails:
    return ClusterDetails(
        **dict(cluster_view(session, admin, cluster)),
        server=cluster.server,
        uid=cluster.uid,
        namespace_prefix=cluster.namespace_prefix,
        options=options_of(cluster).model_dump(
            mode="json", include=set(LOCAL_OPTIONS) if cluster.kind == LOCAL else None, exclude={"format"}
        ),
        groups=group_names(session, cluster),
        projects=project_names(session, cluster),
        last_check=last_check(session, cluster),
    )


def group_names(session: Session, cluster: Cluster) -> list[str]:
    return sorted(session.scalars(select(ResourceGroup.name).filter_by(cluster_id=cluster.id)))


def project_names(session: Session, cluster: Cluster) -> list[str]:
    return sorted(session.scalars(select(Project.name).join(ClusterGrant).where(ClusterGrant.cluster_id == cluster.id)))


def last_check(session: Session, cluster: Cluster) -> CheckView | None:
    check = session.get(ClusterCheck, cluster.id)
    return CheckView(checked_at=check.checked_at, findings=check.report["findings"]) if check else None


def grant_views(session: Session, actor: Actor, group: ResourceGroup) -> list[GrantView]:
    grants = select(Project.name, GroupGrant).join(GroupGrant).where(GroupGrant.group_id == group.id)
    visible = grants.where(Project.id.in_(visible_project_ids(actor))).order_by(Project.name)
    return [GrantView(project=name, weight=grant.weight, quota=grant.quota) for name, grant in session.execute(visible)]


def group_view(session: Session, actor: Actor, group: ResourceGroup) -> GroupView:
    return GroupView(
        id=group.id,
        name=group.name,
        cluster=group.cluster.name,
        description=group.description,
        node_selector=group.node_selector,
        tolerations=[Toleration.model_validate(each) for each in group.tolerations],
        quota=group.quota,
        health=health_view(session, actor, group.cluster),
        grants=grant_views(session, actor, group),
        created_at=group.created_at,
    )
