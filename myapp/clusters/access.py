"""Which projects may use which clusters. A grant is needed even when an admin submits the run."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, require_admin
from myapp.audit.recording import record_change
from myapp.clusters.models import LOCAL_CLUSTER, Cluster, ClusterGrant
from myapp.errors import ForbiddenError, NotFoundError
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import Project


def visible_clusters(actor: Actor) -> Select[Cluster]:
    if actor.is_admin:
        return select(Cluster)
    granted = select(ClusterGrant.cluster_id).where(ClusterGrant.project_id.in_(visible_project_ids(actor)))
    return select(Cluster).where(Cluster.id.in_(granted))


def granted_clusters(project: Project) -> Select[Cluster]:
    return select(Cluster).join(ClusterGrant).where(ClusterGrant.project_id == project.id)


def require_cluster(session: Session, project: Project, name: str = LOCAL_CLUSTER) -> Cluster:
    granted = session.scalars(granted_clusters(project)).all()
    for cluster in granted:
        if cluster.name == name:
            return cluster
    choice = f"Project {project.name!r} may use: {', '.join(sorted(each.name for each in granted)) or 'none'}."
    if session.scalar(select(Cluster.id).where(Cluster.name == name)) is None:
        raise NotFoundError(f"There is no cluster {name!r}. {choice}")
    raise ForbiddenError(f"Cluster {name!r} is not granted to this project; an admin can grant it. {choice}")


def set_grant(session: Session, actor: Actor, cluster_name: str, project_name: str, *, granted: bool) -> None:
    require_admin(actor, "choose which projects use a cluster")
    project = require_project(session, actor, project_name, "owner")
    cluster_id = session.scalar(select(Cluster.id).where(Cluster.name == cluster_name))
    if cluster_id is None:
        raise NotFoundError(f"There is no cluster {cluster_name!r}.")
    session.refresh(project, with_for_update=True)
    grant = session.get(ClusterGrant, (cluster_id, project.id))
    if granted and grant is None:
        session.add(ClusterGrant(cluster_id=cluster_id, project_id=project.id))
        record_change(session, actor, "cluster.grant", cluster_name, project.id)
    elif grant and not granted:
        session.delete(grant)
        record_change(session, actor, "cluster.withdraw", cluster_name, project.id)
