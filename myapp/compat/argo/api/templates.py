"""Routes of WorkflowTemplates and ClusterWorkflowTemplates."""

from myapp.compat.argo import templates
from myapp.compat.argo.dialect import ARGO, V1, Json
from myapp.compat.argo.documents import name_in
from myapp.compat.argo.inputs import Creation, DeleteQuery, ListQuery
from myapp.compat.argo.paging import of_all_projects, page_of
from myapp.projects.access import require_project
from myapp.rest import Call, Router

router = Router("Argo", ARGO)
OWN = V1 + "/workflow-templates/{project}"
SHARED = V1 + "/cluster-workflow-templates"


class TemplateInput(Creation):
    template: Json


class TemplateQuery(ListQuery):
    name_pattern: str = ""
    """A part of the name."""


@router.post(OWN)
def create_template(call: Call, project: str, body: TemplateInput) -> Json:
    return templates.create(call, project, body.template, dry_run=body.is_dry_run)


@router.post(OWN + "/lint")
def lint_template(call: Call, project: str, body: TemplateInput) -> Json:
    with call.installation.database.read() as session:
        require_project(session, call.actor, project, "developer")
        return templates.lint(session, call.actor, project, body.template)


@router.get(OWN)
def list_templates(call: Call, project: str, query: TemplateQuery) -> Json:
    return page_of("WorkflowTemplate", templates.matching(call, project, query, query.name_pattern), query)


@router.get(V1 + "/workflow-templates/")
def list_templates_of_all_projects(call: Call, query: TemplateQuery) -> Json:
    found = of_all_projects(call, lambda project: templates.matching(call, project, query, query.name_pattern))
    return page_of("WorkflowTemplate", found, query)


@router.get(OWN + "/{name}")
def get_template(call: Call, project: str, name: str) -> Json:
    return templates.read(call, project, name)


@router.put(OWN + "/{name}")
def update_template(call: Call, project: str, name: str, body: TemplateInput) -> Json:
    return templates.update(call, project, name, body.template)


@router.put(OWN + "/")
def update_template_by_its_name(call: Call, project: str, body: TemplateInput) -> Json:
    return templates.update(call, project, name_in(body.template), body.template)


@router.delete(OWN + "/{name}")
def delete_template(call: Call, project: str, name: str, query: DeleteQuery) -> Json:
    return templates.delete(call, project, name, query)


@router.post(SHARED)
def create_cluster_template(call: Call, body: TemplateInput) -> Json:
    return templates.create(call, None, body.template, dry_run=body.is_dry_run)


@router.post(SHARED + "/lint")
def lint_cluster_template(call: Call, body: TemplateInput) -> Json:
    """For anyone, so that a template can be checked before an admin is asked to store it."""
    with call.installation.database.read() as session:
        return templates.lint(session, call.actor, None, body.template)


@router.get(SHARED)
def list_cluster_templates(call: Call, query: ListQuery) -> Json:
    return page_of("ClusterWorkflowTemplate", templates.matching(call, None, query), query)


@router.get(SHARED + "/{name}")
def get_cluster_template(call: Call, name: str) -> Json:
    return templates.read(call, None, name)


@router.put(SHARED + "/{name}")
def update_cluster_template(call: Call, name: str, body: TemplateInput) -> Json:
    return templates.update(call, None, name, body.template)


@router.put(SHARED + "/")
def update_cluster_template_by_its_name(call: Call, body: TemplateInput) -> Json:
    return templates.update(call, None, name_in(body.template), body.template)


@router.delete(SHARED + "/{name}")
def delete_cluster_template(call: Call, name: str, query: DeleteQuery) -> Json:
    return templates.delete(call, None, name, query)
