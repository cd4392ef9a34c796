"""A form with a field for each of a cluster's options."""

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.admin.declaring import FormField, Note, RowForm, Values, Words
from myapp.clusters.models import KUBERNETES, Cluster
from myapp.clusters.option_texts import OPTIONS, option_text, read_option
from myapp.clusters.options import LOCAL_OPTIONS, options_of
from myapp.clusters.registering import change_options
from myapp.errors import blaming

LABEL = Words("Options", "选项")
_CHINESE = {
    "image_grace_seconds": "镜像拉取失败后，任务等待多少秒才判为失败。",
    "setup_grace_seconds": "缺少 Secret、ConfigMap、键，或存储卷无法挂载时，任务等待多少秒才判为失败。",
    "keep_succeeded_seconds": "运行成功后，其 Workflow 和 Pod 在集群中保留多少秒。运行记录本身永久保留。",
    "keep_failed_seconds": "运行失败后的保留秒数。volumeClaimTemplates 会一并删除，此后重试时这些卷为空。",
    "argo_instance_id": "负责执行 Workflow 的 Argo 控制器的 instanceID（如有）。",
    "images": "镜像替换规则。以 / 结尾的名称匹配所有以它开头的镜像。",
    "pull_secrets": "镜像仓库凭据，写作集群中 Secret 的“命名空间/名称”。每个项目都会得到一份副本。",
    "workspace_volume": "主目录下 workspaces 文件夹对应的 nfs、csi 或 hostPath 卷。不设置时，任务只会得到空文件夹。",
    "prometheus_url": "用于查询任务用量的 Prometheus 地址，设置后不再查询 kubelet。GPU 负载只能由它提供。",
    "prometheus_secret": "集群中 Secret 的“命名空间/名称”，内含 token 或 username 与 password，可另含 ca.crt。",
    "platform_url": "集群中的 Pod 访问 Cubeyard 的地址，供 Notebook 中的 SDK 使用。不设置时使用 CUBEYARD_PUBLIC_URL。",
    "accelerators": "内置类型之外的加速卡。资源名与内置类型相同时会将其取代。",
    "accelerator_sharing": "是否已安装 HAMi 等共享插件。未安装时，申请部分加速卡也会独占整张卡。",
    "autoscaled": "集群是否会为等待中的 Pod 增加节点。否则，现有节点永远容纳不下的分布式任务会被拒绝。",
    "gang_operator": "设为 kubeflow 或 volcano 时，分布式任务交给相应的 Operator；设为 none 时使用普通的 Job。",
    "allowances": "所有项目的 Workflow 都可使用的特权，例如 host-path。名称见 docs/kubernetes-security.md。",
    "project_allowances": "按项目名称，额外允许个别项目使用的特权。",
    "admission_policy": "是否由集群检查每个 Pod。关闭后，Workflow 不能动态计算补丁或存储卷名称。",
}


def changed_options(session: Session, cluster: Cluster) -> tuple[Note, ...]:
    changed = options_of(cluster).model_dump(mode="json", exclude_defaults=True)
    return tuple(Note("plain", name, option_text(value)) for name, value in changed.items())


def _field(name: str) -> FormField:
    default, english = OPTIONS[name].default, (OPTIONS[name].description or "").replace("`", "")
    label, explained = Words(name, name), Words(english, _CHINESE.get(name, english))
    if isinstance(default, bool):
        return FormField(name, label, "checkbox", explained)
    if isinstance(default, str | int | float):
        return FormField(name, label, "text", explained)
    return FormField(
        name, label, "lines", Words(f"{explained.en} YAML or JSON.", f"{explained.zh}格式为 YAML 或 JSON。")
    )


def _present(session: Session, cluster: Cluster) -> Values:
    options = options_of(cluster).model_dump(mode="json")
    return {name: value if isinstance(value, bool) else option_text(value) for name, value in options.items()}


def _save(session: Session, actor: Actor, cluster: Cluster, values: Values) -> None:
    changes = {}
    for name, typed in values.items():
        with blaming(name):
            changes[name] = typed if isinstance(typed, bool) else read_option(name, typed)
    change_options(session, actor, cluster.name, changes)


FORM = RowForm[Cluster](
    "options", LABEL, _save, [_field(name) for name in OPTIONS], _present, lambda cluster: cluster.kind == KUBERNETES
)
LOCAL_FORM = RowForm[Cluster](
    "allowances",
    Words("Allowances", "特权"),
    _save,
    [_field(name) for name in LOCAL_OPTIONS],
    _present,
    lambda cluster: cluster.kind != KUBERNETES,
)
