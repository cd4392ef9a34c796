import json
from urllib.parse import quote

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.admin.declaring import CREATED, NAME, AddForm, Column, ConsoleTable, FormField, Link, RowForm, Values, Words
from myapp.errors import blaming
from myapp.projects.models import Project
from myapp.templates import importing, saving
from myapp.templates.catalog import newest_version, spec_of
from myapp.templates.models import JobTemplate

_PROJECT, _SHARED = Words("Project", "项目"), Words("All projects", "所有项目")
_ARCHIVED = Words(
    "It leaves the editor's palette. Pipelines that use it keep working.",
    "它将不再出现在编辑器中，已使用它的流水线不受影响。",
)
_RESTORED = Words("It returns to the editor's palette.", "它将重新出现在编辑器中。")


def _owner(session: Session, template: JobTemplate) -> Link | Words:
    project = template.project
    return _SHARED if project is None else Link(project.name, f"/admin/projects/show/{project.id}")


def _in_studio(session: Session, template: JobTemplate) -> Link | None:
    project = template.project or session.scalar(select(Project).order_by(Project.id).limit(1))
    if project is None:
        return None
    scope = "shared" if template.project is None else "project"
    address = f"/projects/{quote(project.name, safe='')}/templates/{scope}/{quote(template.name, safe='')}"
    return Link(f"v{template.latest_version}", address)


def _command(session: Session, template: JobTemplate) -> str:
    return json.dumps(spec_of(newest_version(session, template)).model_dump()["command"], ensure_ascii=False)


def _owners(session: Session) -> list[tuple[str, str | Words]]:
    return [("", _SHARED), *((name, name) for name in session.scalars(select(Project.name).order_by(Project.name)))]


def _import(session: Session, actor: Actor, values: Values) -> None:
    project_id = saving.require_author(session, actor, values["project"], "project") if values["project"] else None
    with blaming("component"):
        converted = importing.convert_component(values["component"].encode(), values["name"] or None)
    saving.save_template(session, actor, project_id, converted.spec, converted.source)


def _share(session: Session, actor: Actor, template: JobTemplate, values: Values) -> None:
    saving.save_template(session, actor, None, spec_of(newest_version(session, template)))


def _archiving(name: str, label: Words, effect: Words, *, archived: bool) -> RowForm[JobTemplate]:
    return RowForm(
        name,
        label,
        lambda session, actor, row, _: saving.set_archived(session, actor, row.project_id, row.name, archived),
        offered=lambda row: row.archived != archived,
        effect=effect,
    )


TABLES = [
    ConsoleTable[JobTemplate](
        path="/admin/job-templates",
        title=Words("Job templates", "任务模板"),
        description=Words(
            "The templates that people made or imported. The built-in ones are part of the release.",
            "用户创建或导入的模板。内置模板随版本发布，不在此列出。",
        ),
        rows=select(JobTemplate).outerjoin(JobTemplate.project),
        key=JobTemplate.id,
        name_of=lambda template: template.name,
        searched=[JobTemplate.name, Project.name],
        columns=[
            Column(NAME, lambda _, template: template.name),
            Column(Words("Title", "标题"), lambda session, template: spec_of(newest_version(session, template)).title),
            Column(_PROJECT, _owner),
            Column(Words("Version", "版本"), _in_studio),
            Column(Words("Command", "命令"), _command, in_list=False),
            Column(Words("Archived", "已归档"), lambda _, template: template.archived),
            Column(CREATED, lambda _, template: template.created_at, in_list=False),
        ],
        add=AddForm(
            Words("Import component.yaml", "导入 component.yaml"),
            [
                FormField("project", _PROJECT, "choice", options=_owners),
                FormField("name", NAME, help=Words("By default, made from the component's.", "默认根据组件名称生成。")),
                FormField("component", Words("component.yaml", "component.yaml"), "code", required=True),
            ],
            _import,
        ),
        actions=[
            RowForm(
                "share",
                Words("Share", "共享"),
                _share,
                offered=lambda template: template.project_id is not None and not template.archived,
                effect=Words(
                    "Every project gets a copy of the newest version. The project keeps its own.",
                    "最新版本的副本将共享给所有项目，原项目的模板保持不变。",
                ),
            ),
            _archiving("archive", Words("Archive", "归档"), _ARCHIVED, archived=True),
            _archiving("restore", Words("Restore", "恢复"), _RESTORED, archived=False),
        ],
    )
]
