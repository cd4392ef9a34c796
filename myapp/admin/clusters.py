"""Forms that talk to a cluster import their logic themselves, so that the console alone loads no client."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.admin import cluster_options
from myapp.admin.declaring import (
    CREATED,
    NAME,
    AddForm,
    Column,
    ConsoleTable,
    FormField,
    Link,
    Note,
    Outcome,
    OwnTransactions,
    RowForm,
    Values,
    Words,
)
from myapp.admin.projects import project_choices
from myapp.capacity.removing import remove_cluster
from myapp.clusters.finding import REGISTERED
from myapp.clusters.models import KUBERNETES, Cluster, ClusterHealth, ClusterNode
from myapp.clusters.views import group_names, last_check, project_names
from myapp.home import Installation
from myapp.leases.status import present_leader

_PATH = "/admin/clusters"
_CHECK, _GRANTED = Words("Check", "检查"), Words("Granted to", "已授权项目")
_CREDENTIALS = [
    FormField(
        "kubeconfig",
        Words("Kubeconfig", "Kubeconfig"),
        "code",
        Words(
            "It is stored encrypted and never shown again. It may name no file, exec plug-in or auth provider. "
            "“cubeyard cluster rbac” prints a service account with just the rights that are needed.",
            "加密保存，之后不再显示。其中不能引用文件、exec 插件或 auth provider。"
            "“cubeyard cluster rbac”可生成仅含所需权限的服务账号。",
        ),
        accepts="",
    ),
    FormField(
        "context",
        Words("Context", "上下文"),
        help=Words("By default its current-context. No other is kept.", "默认为 current-context，其余上下文不会保存。"),
    ),
    FormField(
        "in_cluster",
        Words("Cubeyard runs in this cluster", "Cubeyard 就运行在此集群中"),
        "checkbox",
        Words("Its own service account takes the place of a kubeconfig.", "使用其自身的服务账号，无需 kubeconfig。"),
    ),
    FormField("unchecked", Words("Skip the check", "跳过检查"), "checkbox"),
]


def _is_kubernetes(cluster: Cluster) -> bool:
    return cluster.kind == KUBERNETES


def _health(session: Session, cluster: Cluster) -> Note:
    health = session.get(ClusterHealth, cluster.id)
    if _is_kubernetes(cluster) and (health is None or present_leader(session) is None):
        return Note(
            "plain",
            Words("Unknown", "未知"),
            Words("No watch process has a current report of it.", "watch 进程尚未报告其最新状态。"),
        )
    if health and health.problem:
        return Note("error", Words("Unhealthy", "异常"), health.problem)
    return Note("ok", Words("Healthy", "正常"))


def _problem(session: Session, cluster: Cluster) -> Words | str:
    return _health(session, cluster).text


def _server(session: Session, cluster: Cluster) -> Words | str:
    own = Words("The one that Cubeyard runs in", "Cubeyard 所在的集群")
    return cluster.server or (own if _is_kubernetes(cluster) else Words("This machine", "本机"))


def _nodes(session: Session, cluster: Cluster) -> Link | None:
    count = session.scalar(select(func.count()).where(ClusterNode.cluster_id == cluster.id))
    return Link(str(count), f"/admin/nodes/list/?search={quote(cluster.name, safe='')}") if count else None


def _findings(session: Session, cluster: Cluster) -> tuple[Note, ...]:
    check = last_check(session, cluster)
    marks = {"ok": "✓", "warning": "!", "error": "✕"}
    found = check.findings if check else ()
    return tuple(
        Note(each.status, f"{marks[each.status]} {each.check}", each.message, each.next_step) for each in found
    )


def _checked_at(session: Session, cluster: Cluster) -> datetime | None:
    return check.checked_at if (check := last_check(session, cluster)) else None


def _sent(values: Values) -> dict[str, Any] | None:
    from myapp.clusters import enrolling

    context = values["context"].strip() or None
    return enrolling.sent_kubeconfig(values["kubeconfig"], context, in_cluster=values["in_cluster"])


def _add(installation: Installation, actor: Actor, values: Values) -> Outcome:
    from myapp.clusters import enrolling

    name, check = values["name"], not values["unchecked"]
    cluster = enrolling.add_cluster(installation, actor, name, _sent(values), {}, values["projects"], check=check)
    return Outcome(f"{_PATH}/show/{cluster.id}", Words("The cluster is registered.", "集群已注册。"))


def _renew(installation: Installation, actor: Actor, cluster: Cluster, values: Values) -> Outcome:
    from myapp.clusters import enrolling

    enrolling.renew_credentials(installation, actor, cluster.name, _sent(values), check=not values["unchecked"])
    return Outcome(f"{_PATH}/show/{cluster.id}", Words("The credentials are replaced.", "凭据已更换。"))


def _check(installation: Installation, actor: Actor, cluster: Cluster, values: Values) -> Outcome:
    from myapp.clusters import enrolling

    address = f"{_PATH}/show/{cluster.id}"
    if any(each.status == "error" for each in enrolling.run_check(installation, actor, cluster.name)):
        return Outcome(address, Words("The check found something to mend.", "检查发现了需要处理的问题。"), "danger")
    return Outcome(address, Words("The check found no error.", "检查未发现错误。"))


TABLES = [
    ConsoleTable[Cluster](
        path=_PATH,
        title=Words("Clusters", "集群"),
        description=Words(
            "Where runs execute. To grant one to a project, edit the project, or grant one of its resource groups.",
            "运行在集群上执行。如需授权给某个项目，请编辑该项目，或授权集群的某个资源组。",
        ),
        rows=REGISTERED,
        key=Cluster.id,
        name_of=lambda cluster: cluster.name,
        columns=[
            Column(NAME, lambda _, cluster: cluster.name),
            Column(Words("Kind", "类型"), lambda _, cluster: cluster.kind, in_list=False),
            Column(Words("Address", "地址"), _server),
            Column(Words("Health", "状态"), _health),
            Column(Words("Problem", "问题"), _problem, in_list=False),
            Column(Words("Nodes", "节点"), _nodes),
            Column(Words("Resource groups", "资源组"), group_names, in_list=False),
            Column(_GRANTED, project_names),
            Column(Words("Last check", "上次检查"), _checked_at, in_list=False),
            Column(Words("Findings", "检查结果"), _findings, in_list=False),
            Column(cluster_options.LABEL, cluster_options.changed_options, in_list=False),
            Column(
                Words("Namespaces", "命名空间"),
                lambda _, cluster: cluster.namespace_prefix and f"{cluster.namespace_prefix}-*",
                in_list=False,
            ),
            Column(CREATED, lambda _, cluster: cluster.created_at, in_list=False),
        ],
        add=AddForm(
            Words("Add cluster", "添加集群"),
            [
                FormField("name", NAME, required=True),
                *_CREDENTIALS,
                FormField("projects", Words("Grant it to", "授权给项目"), "choices", options=project_choices),
            ],
            OwnTransactions(_add),
        ),
        actions=[
            RowForm(
                "check",
                _CHECK,
                OwnTransactions(_check),
                offered=_is_kubernetes,
                effect=Words(
                    "This tries the connection, the rights, Argo and the storage. It starts no pod.",
                    "将检查连接、权限、Argo 和存储，不会启动任何 Pod。",
                ),
            ),
            cluster_options.FORM,
            cluster_options.LOCAL_FORM,
            RowForm(
                "credentials",
                Words("Credentials", "凭据"),
                OwnTransactions(_renew),
                _CREDENTIALS,
                offered=_is_kubernetes,
            ),
            RowForm(
                "delete",
                Words("Remove", "移除"),
                lambda session, actor, cluster, _: remove_cluster(session, actor, cluster.name),
                offered=_is_kubernetes,
                warning=Words(
                    "Its credentials, resource groups and grants are deleted. Past runs stay readable, and its "
                    "namespaces stay in Kubernetes.",
                    "其凭据、资源组和授权都将删除。历史运行仍可查看，Kubernetes 中的命名空间会保留。",
                ),
            ),
        ],
    )
]
