from myapp.capacity import removing
from myapp.capacity.reporting import Report
from myapp.capacity.views import Capacity, ClusterNodes
from myapp.rest import Call, Input, Router

router = Router("Capacity")


class Scope(Input):
    project: str | None = None
    """Only what this project may use."""


@router.get("/capacity")
def read_capacity(call: Call, query: Scope) -> Capacity:
    """What is allocated and free, by cluster, resource group and project, with each group's queue."""
    return Report(call.session, call.installation, call.actor, query.project).capacity()


@router.get("/clusters/{cluster}/nodes")
def list_cluster_nodes(call: Call, cluster: str, query: Scope) -> ClusterNodes:
    """The nodes of the caller's resource groups, by name. An admin sees all."""
    return ClusterNodes(items=Report(call.session, call.installation, call.actor, query.project).nodes(cluster))


@router.delete("/clusters/{cluster}")
def remove_cluster(call: Call, cluster: str) -> None:
    """Forget a cluster's credentials, groups and grants. Refused while it has live runs or services. For admins."""
    removing.remove_cluster(call.session, call.actor, cluster)
