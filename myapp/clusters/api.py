from datetime import datetime

from myapp.clusters.access import granted_clusters, set_grant, visible_clusters
from myapp.clusters.models import Cluster
from myapp.projects.access import require_project
from myapp.rest import Call, Page, PageQuery, Router, View, paginate

router = Router("Clusters")


class ClusterView(View):
    id: int
    name: str
    kind: str
    created_at: datetime


@router.get("/clusters")
def list_clusters(call: Call, query: PageQuery) -> Page[ClusterView]:
    """The clusters that are granted to the caller's projects. An admin sees all."""
    return paginate(call.session, visible_clusters(call.actor), query, Cluster.id, ClusterView.model_validate)


@router.get("/projects/{project}/clusters")
def list_project_clusters(call: Call, project: str, query: PageQuery) -> Page[ClusterView]:
    """The clusters that a project may use. With none, it can run nothing."""
    granted = granted_clusters(require_project(call.session, call.actor, project))
    return paginate(call.session, granted, query, Cluster.id, ClusterView.model_validate)


@router.put("/clusters/{cluster}/projects/{project}")
def grant_cluster(call: Call, cluster: str, project: str) -> None:
    """Let a project use a cluster. For admins."""
    set_grant(call.session, call.actor, cluster, project, granted=True)


@router.delete("/clusters/{cluster}/projects/{project}")
def withdraw_cluster(call: Call, cluster: str, project: str) -> None:
    """Stop a project from submitting to a cluster. For admins."""
    set_grant(call.session, call.actor, cluster, project, granted=False)
