"""Removes a cluster. Its row stays, so that its past runs can still be read."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, require_admin
from myapp.audit.recording import record_change
from myapp.clusters.finding import find_kubernetes_cluster
from myapp.clusters.models import Cluster, ClusterCheck, ClusterGrant, ClusterHealth, ClusterNode, ResourceGroup
from myapp.database import notify_after_commit, utc_now
from myapp.errors import ConflictError
from myapp.runs.models import Run
from myapp.serving.models import HAS_REPLICAS, LIVE, Revision, Service
from myapp.wake import DRIVERS
from myapp.workloads.leading.unsettled import UNSETTLED
from myapp.workloads.models import Workload

_NAMED = 3


def remove_cluster(session: Session, actor: Actor, name: str) -> None:
    """Nothing is deleted in Kubernetes, where claims may hold data."""
    require_admin(actor, "remove a cluster")
    cluster = find_kubernetes_cluster(session, name)
    session.refresh(cluster, with_for_update=True)  # a run that is being stored locks it too, by its foreign key
    unfinished = (Run.cluster_id == cluster.id, Run.finished_at.is_(None))
    if count := session.scalar(select(func.count()).select_from(Run).where(*unfinished)):
        first = ", ".join(session.scalars(select(Run.name).where(*unfinished).order_by(Run.id).limit(_NAMED)))
        raise ConflictError(
            f"Cluster {name!r} has {count} unfinished run{'s' * (count > 1)} ({first}{', …' * (count > _NAMED)}). "
            "Withdraw its grants so that no more come, and wait for them or terminate them."
        )
    if count := len(session.execute(UNSETTLED.where(Workload.cluster_id == cluster.id)).all()):
        raise ConflictError(
            f"Cluster {name!r} has {count} notebook{'s or shells' if count > 1 else ' or shell'} that would go on "
            "unattended. `cubeyard workload list --everyone` lists a project's, and `cubeyard workload stop` stops one."
        )
    _refuse_for_services(session, cluster)
    for model in (ClusterGrant, ClusterCheck, ClusterHealth, ClusterNode, ResourceGroup):
        session.execute(delete(model).where(model.cluster_id == cluster.id))
    cluster.removed_at, cluster.encrypted_kubeconfig = utc_now(), None
    cluster.revision = (cluster.revision or 0) + 1
    record_change(session, actor, "cluster.remove", name, uid=cluster.uid)
    notify_after_commit(session, DRIVERS)


def _refuse_for_services(session: Session, cluster: Cluster) -> None:
    """Also a stopped one, whose revisions could never start again."""
    here = select(Revision.service_id).where(Revision.cluster_id == cluster.id, Revision.phase.in_(LIVE) | HAS_REPLICAS)
    if services := session.scalars(select(Service).where(Service.id.in_(here)).order_by(Service.id)).all():
        named = (f"{each.project.name}/{each.name or '(being deleted)'}" for each in services[:_NAMED])
        count = len(services)
        raise ConflictError(
            f"Cluster {cluster.name!r} has {count} service{'s' * (count > 1)} "
            f"({', '.join(named)}{', …' * (count > _NAMED)}). Deploy each to another cluster or delete it, "
            "and let its replicas end."
        )
