"""Routes of CronWorkflows."""

from myapp.compat.argo.crons import keeping
from myapp.compat.argo.crons.finding import KIND, cron_metadata, cron_workflow_of, crons_after, require_cron
from myapp.compat.argo.dialect import ARGO, V1, Json
from myapp.compat.argo.documents import check_update, name_in, named
from myapp.compat.argo.inputs import Creation, DeleteQuery, ListQuery
from myapp.compat.argo.paging import Found, of_all_projects, page_of
from myapp.compat.argo.presenting import served, with_warnings
from myapp.rest import Call, Router

router = Router("Argo", ARGO)
CRONS = V1 + "/cron-workflows/{project}"
CRON = CRONS + "/{name}"


class CronInput(Creation):
    cron_workflow: Json


@router.post(CRONS)
def create_cron_workflow(call: Call, project: str, body: CronInput) -> Json:
    if body.is_dry_run:
        return lint_cron_workflow(call, project, body)
    checked = _checked(call, project, body)
    keeping.add_cron(call.session, call.actor, project, checked)
    return with_warnings(get_cron_workflow(call, project, checked.description.name), checked.warnings)


@router.post(CRONS + "/lint")
def lint_cron_workflow(call: Call, project: str, body: CronInput) -> Json:
    checked = _checked(call, project, body)
    return with_warnings(served(checked.upload.content.require_workflow()), checked.warnings)


@router.get(CRONS)
def list_cron_workflows(call: Call, project: str, query: ListQuery) -> Json:
    return page_of(KIND, _found(call, project, query), query)


@router.get(V1 + "/cron-workflows/")
def list_cron_workflows_of_all_projects(call: Call, query: ListQuery) -> Json:
    return page_of(KIND, of_all_projects(call, lambda project: _found(call, project, query)), query)


@router.get(CRON)
def get_cron_workflow(call: Call, project: str, name: str) -> Json:
    return cron_workflow_of(call.session, require_cron(call.session, call.actor, project, name))


@router.put(CRON)
def update_cron_workflow(call: Call, project: str, name: str, body: CronInput) -> Json:
    checked = _checked(call, project, body)
    cron = keeping.cron_to_change(call.session, call.actor, project, name)
    check_update(body.cron_workflow, {"kind": KIND, "metadata": cron_metadata(cron)})
    keeping.change_cron(call.session, call.actor, cron, checked)
    return with_warnings(get_cron_workflow(call, project, name), checked.warnings)


@router.put(CRONS + "/")
def update_cron_workflow_by_its_name(call: Call, project: str, body: CronInput) -> Json:
    return update_cron_workflow(call, project, name_in(body.cron_workflow), body)


@router.delete(CRON)
def delete_cron_workflow(call: Call, project: str, name: str, query: DeleteQuery) -> Json:
    cron = require_cron(call.session, call.actor, project, name, "developer")
    query.check(cron_metadata(cron))
    if not query.dry_run:
        keeping.remove_cron(call.session, call.actor, cron)
    return {}


@router.put(CRON + "/suspend")
def suspend_cron_workflow(call: Call, project: str, name: str) -> Json:
    return _set_suspended(call, project, name, suspended=True)


@router.put(CRON + "/resume")
def resume_cron_workflow(call: Call, project: str, name: str) -> Json:
    return _set_suspended(call, project, name, suspended=False)


def _found(call: Call, project: str, query: ListQuery) -> Found:
    crons = crons_after(call.session, call.actor, project, int(query.cursor or 0))
    return ((each.schedule.id, cron_workflow_of(call.session, each)) for each in crons)


def _set_suspended(call: Call, project: str, name: str, *, suspended: bool) -> Json:
    cron = require_cron(call.session, call.actor, project, name, "developer")
    keeping.set_suspended(call.session, call.actor, cron.schedule, suspended)
    return cron_workflow_of(call.session, cron)


def _checked(call: Call, project: str, body: CronInput) -> keeping.CheckedCron:
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        return keeping.check_cron(session, call.actor, project, named(body.cron_workflow))
