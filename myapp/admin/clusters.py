from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.admin.declaring import CREATED, NAME, Column, ConsoleTable, Words
from myapp.clusters.models import Cluster, ClusterGrant
from myapp.projects.models import Project


def _projects(session: Session, cluster: Cluster) -> list[str]:
    granted = select(Project.name).join(ClusterGrant).where(ClusterGrant.cluster_id == cluster.id)
    return list(session.scalars(granted.order_by(Project.name)))


TABLES = [
    ConsoleTable[Cluster](
        path="/admin/clusters",
        title=Words("Clusters", "集群"),
        description=Words(
            "Where runs execute. To grant one to a project, edit the project.",
            "运行在集群上执行。如需将集群授权给某个项目，请编辑该项目。",
        ),
        rows=select(Cluster),
        key=Cluster.id,
        name_of=lambda cluster: cluster.name,
        columns=[
            Column(NAME, lambda _, cluster: cluster.name),
            Column(Words("Kind", "类型"), lambda _, cluster: cluster.kind),
            Column(Words("Granted to", "已授权项目"), _projects),
            Column(CREATED, lambda _, cluster: cluster.created_at),
        ],
    )
]
