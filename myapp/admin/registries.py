from typing import Any, TypeVar

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.admin.declaring import (
    CREATED,
    EDIT,
    NAME,
    AddForm,
    Column,
    ConsoleTable,
    FormField,
    Note,
    Outcome,
    OwnTransactions,
    RowForm,
    Values,
    Words,
)
from myapp.admin.projects import project_choices
from myapp.errors import InvalidInputError, blaming
from myapp.home import Installation
from myapp.registries import keeping
from myapp.registries.models import Registry
from myapp.registries.views import NewRegistry, RegistryChange

Change = TypeVar("Change", bound=RegistryChange)

_PATH = "/admin/registries"
_HOST, _PREFIX, _PROJECTS = Words("Host", "主机"), Words("Prefix", "前缀"), Words("Projects", "项目")
_PUSH, _PULL = Words("Push login", "推送账号"), Words("Pull login", "拉取账号")
_PLAIN_HTTP, _ALL = Words("Plain HTTP", "使用明文 HTTP"), Words("All projects", "所有项目")
_KEPT = Words(
    "Stored encrypted, and never shown. Left empty, the stored one stays.", "加密保存，不再显示。留空则保留原密码。"
)
_AS_TYPED = ("prefix", "plain_http", "ca_certificate", "all_projects", "projects")
_FIELDS = [
    FormField(
        "prefix",
        _PREFIX,
        help=Words("Each project pushes below PREFIX/pID.", "每个项目推送到“前缀/p项目编号”之下。"),
        required=True,
        default="cubeyard",
    ),
    FormField(
        "push_login",
        _PUSH,
        help=Words(
            "Only Cubeyard itself uses it. Without one, the registry only gives base images.",
            "仅供 Cubeyard 自身使用。不填写时，该仓库只提供基础镜像。",
        ),
    ),
    FormField("push_password", Words("Push password", "推送密码"), "password", _KEPT),
    FormField(
        "pull_login",
        _PULL,
        help=Words(
            "Pods get it, so developers can read it: it should only be able to pull. Without one, pulls are anonymous.",
            "Pod 会获得此账号，开发者也能读取，因此它应只有拉取权限。不填写时匿名拉取。",
        ),
    ),
    FormField("pull_password", Words("Pull password", "拉取密码"), "password", _KEPT),
    FormField(
        "plain_http",
        _PLAIN_HTTP,
        "checkbox",
        Words("Logins then cross the network unencrypted.", "账号和密码将以明文在网络中传输。"),
    ),
    FormField(
        "ca_certificate",
        Words("Private authority", "私有 CA 证书"),
        "code",
        Words(
            "Its certificate, as PEM. The nodes of a cluster must trust it too.", "PEM 格式。集群节点也需要信任该证书。"
        ),
        accepts="",
    ),
    FormField("all_projects", _ALL, "checkbox"),
    FormField("projects", Words("Or only these", "或仅限以下项目"), "choices", options=project_choices),
]


def _typed(model: type[Change], values: Values, present: Registry | None) -> Change:
    fields: dict[str, Any] = {name: values[name] for name in (*_AS_TYPED, "name", "host") if name in values}
    for way in ("push", "pull"):
        username, password = values[f"{way}_login"].strip(), values[f"{way}_password"]
        if username and not password and present and username == getattr(present, f"{way}_username"):
            continue
        if bool(username) != bool(password):
            with blaming(f"{way}_password" if username else f"{way}_login"):
                raise InvalidInputError("A login needs both a user name and a password.")
        fields[f"{way}_login"] = {"username": username, "password": password} if username else None
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        with blaming(str(first["loc"][0])):
            raise InvalidInputError(f"{first['msg']}.") from None


def _present(session: Session, registry: Registry) -> Values:
    return {name: getattr(registry, name) for name in _AS_TYPED} | {
        "ca_certificate": registry.ca_certificate or "",
        "projects": [each.name for each in registry.projects],
        "push_login": registry.push_username or "",
        "pull_login": registry.pull_username or "",
    }


def _add(installation: Installation, actor: Actor, values: Values) -> Outcome:
    with installation.database.write() as session:
        registry = keeping.add_registry(session, installation.cipher, actor, _typed(NewRegistry, values, None))
    return _check(installation, actor, registry, values)


def _edit(installation: Installation, actor: Actor, registry: Registry, values: Values) -> Outcome:
    change = _typed(RegistryChange, values, registry)
    with installation.database.write() as session:
        keeping.change_registry(session, installation.cipher, actor, registry.name, change)
    return _check(installation, actor, registry, values)


def _check(installation: Installation, actor: Actor, registry: Registry, values: Values) -> Outcome:
    from myapp.registries.checking import run_check  # it brings the HTTP client

    address, (en, zh) = f"{_PATH}/show/{registry.id}", ("Saved. ", "已保存。") if values else ("", "")
    if any(each.status == "error" for each in run_check(installation, actor, registry.name).findings):
        said = Words(f"{en}The check found something to mend.", f"{zh}检查发现了需要处理的问题。")
        return Outcome(address, said, "danger")
    return Outcome(address, Words(f"{en}The check found no error.", f"{zh}检查未发现错误。"))


def _findings(session: Session, registry: Registry) -> tuple[Note, ...]:
    marks = {"ok": "✓", "warning": "!", "error": "✕"}
    return tuple(
        Note(each["status"], f"{marks[each['status']]} {each['check']}", each["message"], each["next_step"])
        for each in registry.findings or ()
    )


TABLES = [
    ConsoleTable[Registry](
        path=_PATH,
        title=Words("Registries", "镜像仓库"),
        description=Words(
            "Where projects take base images from, and where they save their own.",
            "项目从这里获取基础镜像，并保存自己的镜像。",
        ),
        rows=select(Registry),
        key=Registry.id,
        name_of=lambda registry: registry.name,
        searched=[Registry.name, Registry.host],
        columns=[
            Column(NAME, lambda _, registry: registry.name),
            Column(_HOST, lambda _, registry: registry.host),
            Column(_PREFIX, lambda _, registry: registry.prefix if registry.writable else None),
            Column(_PUSH, lambda _, registry: registry.push_username),
            Column(_PULL, lambda _, registry: registry.pull_username, in_list=False),
            Column(_PLAIN_HTTP, lambda _, registry: registry.plain_http, in_list=False),
            Column(_PROJECTS, lambda _, row: _ALL if row.all_projects else [each.name for each in row.projects]),
            Column(Words("Last check", "上次检查"), lambda _, registry: registry.checked_at, in_list=False),
            Column(Words("Findings", "检查结果"), _findings, in_list=False),
            Column(CREATED, lambda _, registry: registry.created_at, in_list=False),
        ],
        add=AddForm(
            Words("Add registry", "添加镜像仓库"),
            [
                FormField("name", NAME, required=True),
                FormField(
                    "host",
                    _HOST,
                    help=Words(
                        "As images name it, such as registry.example.org:5000 or docker.io.",
                        "与镜像名称中的写法一致，例如 registry.example.org:5000 或 docker.io。",
                    ),
                    required=True,
                ),
                *_FIELDS,
            ],
            OwnTransactions(_add),
        ),
        actions=[
            RowForm(
                "check",
                Words("Check", "检查"),
                OwnTransactions(_check),
                effect=Words(
                    "This tries the connection and both logins. It leaves nothing in the registry.",
                    "将检查连接和两个账号，不会在仓库中留下任何内容。",
                ),
            ),
            RowForm("edit", EDIT, OwnTransactions(_edit), _FIELDS, _present),
            RowForm(
                "delete",
                Words("Remove", "移除"),
                lambda session, actor, registry, _: keeping.remove_registry(session, actor, registry.name),
                warning=Words(
                    "Its images stay in it, but pods lose its pull login, and nothing more can be saved there.",
                    "其中的镜像会保留，但 Pod 将失去拉取账号，也无法再向其保存镜像。",
                ),
            ),
        ],
    )
]
