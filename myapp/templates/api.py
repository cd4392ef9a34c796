from datetime import datetime
from typing import Literal

from myapp.projects.access import require_project
from myapp.rest import Call, Input, Page, PageQuery, Router, View, paginate
from myapp.rest.downloads import YamlFile
from myapp.templates import catalog, importing, saving
from myapp.templates.checking import spec_problems
from myapp.templates.models import JobTemplateVersion
from myapp.templates.spec import Scope, TemplateSpec

router = Router("Job templates")
_OwnScope = Literal["project", "shared"]


class JobTemplateView(View):
    """One version of a template."""

    scope: Scope
    name: str
    version: int
    latest_version: int
    spec: TemplateSpec
    archived: bool
    component_digest: str | None
    """Of the component.yaml that this version was imported from."""
    author: str | None
    created_at: datetime | None
    """Null for a built-in template."""


class JobTemplateList(View):
    items: list[JobTemplateView]


class JobTemplateQuery(Input):
    archived: bool = False
    """List the archived templates instead of those in use."""


class JobTemplateDraft(Input):
    spec: TemplateSpec


class JobTemplateInput(JobTemplateDraft):
    scope: _OwnScope = "project"


class JobTemplateVersionInput(JobTemplateDraft):
    base_version: int | None = None
    """The version that was edited. If it is no longer the newest, the answer is a conflict."""


class JobTemplateChange(Input):
    archived: bool


class JobTemplateProblem(View):
    message: str
    fix: str
    severity: Literal["error", "warning"]
    line: int | None
    path: list[str | int]
    """The way to the field, from the root of the spec or of the component.yaml."""


class JobTemplateCheck(View):
    problems: list[JobTemplateProblem]


class ComponentImportQuery(Input):
    scope: _OwnScope = "project"
    name: str | None = None
    """Instead of the name that is made from the component's."""
    dry_run: bool = False
    """Answer what would happen, and save nothing."""


class ComponentImportView(View):
    outcome: saving.Outcome
    scope: _OwnScope
    name: str
    version: int
    spec: TemplateSpec
    component_digest: str
    warnings: list[JobTemplateProblem]


@router.get("/projects/{project}/job-templates")
def list_job_templates(call: Call, project: str, query: JobTemplateQuery) -> JobTemplateList:
    """The newest version of each template that the project can use: built-in, shared and its own."""
    found = require_project(call.session, call.actor, project)
    entries = catalog.newest_entries(call.session, found.id, archived=query.archived)
    return JobTemplateList(items=[JobTemplateView.model_validate(entry) for entry in entries])


@router.post("/projects/{project}/job-templates", status=201)
def create_job_template(call: Call, project: str, body: JobTemplateInput) -> JobTemplateView:
    """Make version 1 of a template. For developers; a shared one, for admins."""
    project_id = saving.require_author(call.session, call.actor, project, body.scope)
    return JobTemplateView.model_validate(saving.create_template(call.session, call.actor, project_id, body.spec))


@router.post("/projects/{project}/job-templates/check")
def check_job_template(call: Call, project: str, body: JobTemplateDraft) -> JobTemplateCheck:
    """Every problem of a spec. Nothing is saved. For developers."""
    with call.installation.database.read() as session:  # forms ask at each change, and must not take the write lock
        require_project(session, call.actor, project, "developer")
    return JobTemplateCheck(problems=[JobTemplateProblem.model_validate(one) for one in spec_problems(body.spec)])


@router.post("/projects/{project}/job-templates/import")
def import_job_template(call: Call, project: str, query: ComponentImportQuery, body: bytes) -> ComponentImportView:
    """Make a template, or its next version, from a Kubeflow Pipelines component.yaml. For developers.

    A file that gives the same spec as the newest version makes no new one.
    """
    with call.installation.database.read() as session:  # reading the file is slow, and must not hold the write lock
        project_id = saving.require_author(session, call.actor, project, query.scope)
        converted = importing.convert_component(body, query.name)
        outcome, version = saving.outcome_of(session, project_id, converted.spec)
    if not query.dry_run:
        outcome, entry = saving.save_template(call.session, call.actor, project_id, converted.spec, converted.source)
        version = entry.version
    return ComponentImportView(
        outcome=outcome,
        scope=query.scope,
        name=converted.spec.name,
        version=version,
        spec=converted.spec,
        component_digest=converted.source.digest,
        warnings=[JobTemplateProblem.model_validate(one) for one in converted.warnings],
    )


@router.get("/projects/{project}/job-templates/{scope}/{name}")
def read_job_template(call: Call, project: str, scope: Scope, name: str) -> JobTemplateView:
    """A template's newest version."""
    found = require_project(call.session, call.actor, project)
    return JobTemplateView.model_validate(catalog.require_entry(call.session, found.id, scope, name))


@router.put("/projects/{project}/job-templates/{scope}/{name}")
def archive_job_template(call: Call, project: str, scope: Scope, name: str, body: JobTemplateChange) -> JobTemplateView:
    """Archive a template or restore it. Pipelines that pin it keep working. For developers."""
    project_id = saving.require_author(call.session, call.actor, project, scope)
    entry = saving.set_archived(call.session, call.actor, project_id, name, body.archived)
    return JobTemplateView.model_validate(entry)


@router.get("/projects/{project}/job-templates/{scope}/{name}/versions")
def list_job_template_versions(
    call: Call, project: str, scope: Scope, name: str, query: PageQuery
) -> Page[JobTemplateView]:
    """A template's versions, newest first. Those of a built-in one come in one page."""
    found = require_project(call.session, call.actor, project)
    catalog.require_entry(call.session, found.id, scope, name)
    if scope == "builtin":
        items = [JobTemplateView.model_validate(entry) for entry in catalog.builtin_entries(name)]
        return Page[JobTemplateView](items=items, next_cursor=None)
    rows = catalog.stored_versions(found.id, scope, name)
    return paginate(call.session, rows, query, JobTemplateVersion.number, _view_of, newest_first=True)


@router.post("/projects/{project}/job-templates/{scope}/{name}/versions", status=201)
def save_job_template_version(
    call: Call, project: str, scope: Scope, name: str, body: JobTemplateVersionInput
) -> JobTemplateView:
    """Add a version. A spec that equals the newest one adds none. For developers."""
    project_id = saving.require_author(call.session, call.actor, project, scope)
    entry = saving.add_version(call.session, call.actor, project_id, name, body.spec, body.base_version)
    return JobTemplateView.model_validate(entry)


@router.get("/projects/{project}/job-templates/{scope}/{name}/versions/{version}")
def read_job_template_version(call: Call, project: str, scope: Scope, name: str, version: int) -> JobTemplateView:
    """One version of a template."""
    found = require_project(call.session, call.actor, project)
    return JobTemplateView.model_validate(catalog.require_entry(call.session, found.id, scope, name, version))


@router.get("/projects/{project}/job-templates/{scope}/{name}/versions/{version}/component")
def download_component(call: Call, project: str, scope: Scope, name: str, version: int) -> YamlFile:
    """The component.yaml that a version was imported from."""
    found = require_project(call.session, call.actor, project)
    entry = catalog.require_entry(call.session, found.id, scope, name, version)
    return YamlFile("component.yaml", catalog.component_text(call.session, found.id, entry))


def _view_of(row: JobTemplateVersion) -> JobTemplateView:
    return JobTemplateView.model_validate(catalog.entry_of(row))
