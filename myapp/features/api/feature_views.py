"""Routes of feature views and their materialisations."""

from pydantic import Field
from sqlalchemy import select

from myapp.audit.recording import record_change
from myapp.data.operations.starting import start_operation
from myapp.data.operations.views import OperationView, operation_view
from myapp.features import keeping, operations
from myapp.features.finding import require_view
from myapp.features.inputs import (
    FeatureDataInput,
    FeatureViewChange,
    FeatureViewInput,
    FeatureViewSettings,
    MaterializationInput,
    Reference,
)
from myapp.features.models import Entity, FeatureView, Materialization
from myapp.features.presenting import materialization_views, view_views
from myapp.features.scheduling import prepare_materialization
from myapp.features.views import FeatureViewView, MaterializationView
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.rest import Call, Page, PageQuery, Router, paginate
from myapp.rest.fields import Text
from myapp.runs.api.submitting import submit_checked
from myapp.runs.views import SubmittedRun

router = Router("Features")
VIEWS = "/projects/{project}/feature-views"
VIEW = VIEWS + "/{view}"


class FeatureViewsQuery(PageQuery):
    search: Text = Field(default="", max_length=200)
    """A part of the name or the description."""
    entity: Reference | None = None


@router.get(VIEWS)
def list_feature_views(call: Call, project: str, query: FeatureViewsQuery) -> Page[FeatureViewView]:
    """A project's feature views, newest first."""
    found = select(FeatureView).filter_by(project_id=require_project(call.session, call.actor, project).id)
    if query.search:
        in_name = FeatureView.name.icontains(query.search, autoescape=True)
        found = found.where(in_name | FeatureView.description.icontains(query.search, autoescape=True))
    if query.entity is not None:
        found = found.where(FeatureView.entity.has(Entity.name == query.entity))
    page = paginate(call.session, found, query, FeatureView.id, lambda each: each, newest_first=True)
    return Page(items=view_views(call.session, call.installation, page.items), next_cursor=page.next_cursor)


@router.post(VIEWS, status=202)
def create_feature_view(call: Call, project: str, body: FeatureViewInput) -> OperationView:
    """Check a feature view against its data, and make it. The result has `view` and `revision`. For developers."""
    return _define(call, _to_develop(call, project), body, is_new=True)


@router.post("/projects/{project}/feature-columns", status=202)
def read_feature_columns(call: Call, project: str, body: FeatureDataInput) -> OperationView:
    """Suggest types. The result's `columns` each have a `name` and a `type`, null if none suits. For developers."""
    keeping.data_columns(call.session, found := _to_develop(call, project), body)
    data = body.dataset or body.source or ""
    title = f"Read the columns of {data}"
    record_change(call.session, call.actor, "feature_view.read_columns", data, found.id, query=body.query)
    started = start_operation(call.session, call.actor, found, operations.read_columns, body.model_dump(), title=title)
    return operation_view(call.session, started)


@router.get(VIEW)
def read_feature_view(call: Call, project: str, view: str) -> FeatureViewView:
    """A feature view, with its freshness."""
    return view_views(call.session, call.installation, [_find(call, project, view)])[0]


@router.put(VIEW, status=202)
def replace_feature_view(call: Call, project: str, view: str, body: FeatureViewChange) -> OperationView:
    """Check a feature view's new definition, and save it. One of another meaning empties its online values.

    The result has `view` and `revision`. For developers.
    """
    name = require_view(call.session, found := _to_develop(call, project), view).name
    return _define(call, found, FeatureViewInput(name=name, **dict(body)), is_new=False)


@router.patch(VIEW)
def adjust_feature_view(call: Call, project: str, view: str, body: FeatureViewSettings) -> FeatureViewView:
    """Change a feature view's description, time to live or cron. What is left out stays. For developers."""
    found = require_view(call.session, _to_develop(call, project), view, lock=True)
    keeping.adjust_view(call.session, call.actor, found, body)
    return view_views(call.session, call.installation, [found])[0]


@router.delete(VIEW)
def delete_feature_view(call: Call, project: str, view: str) -> None:
    """Delete a feature view with its online values and its schedule, unless a service uses it. For developers."""
    found = require_view(call.session, _to_develop(call, project), view, lock=True)
    keeping.remove_view(call.session, call.actor, found)


@router.get(VIEW + "/materializations")
def list_materializations(call: Call, project: str, view: str, query: PageQuery) -> Page[MaterializationView]:
    """A feature view's materialisations that have ended, newest first."""
    found = select(Materialization).filter_by(view_id=_find(call, project, view).id)
    page = paginate(call.session, found, query, Materialization.id, lambda each: each, newest_first=True)
    return Page(items=materialization_views(call.session, page.items), next_cursor=page.next_cursor)


@router.post(VIEW + "/materializations", status=201, headers=("Idempotency-Key",))
def materialize_feature_view(call: Call, project: str, view: str, body: MaterializationInput) -> SubmittedRun:
    """Start a run that brings a feature view's online values up to date. For developers."""
    with call.installation.database.read() as session:
        found = require_view(session, require_project(session, call.actor, project, "developer"), view)
        checked = prepare_materialization(session, call.actor, found, full=body.full)
    return submit_checked(call, checked)


def _define(call: Call, project: Project, given: FeatureViewInput, *, is_new: bool) -> OperationView:
    keeping.check_view(call.session, project, given, is_new=is_new)
    record_change(call.session, call.actor, "feature_view.check", given.name, project.id, query=given.query)
    started = start_operation(
        call.session,
        call.actor,
        project,
        operations.define,
        {"view": given.model_dump(), "is_new": is_new},
        title=f"Check the feature view {given.name}",
        target=f"feature-views/{given.name}",
    )
    return operation_view(call.session, started)


def _find(call: Call, project: str, view: str) -> FeatureView:
    return require_view(call.session, require_project(call.session, call.actor, project), view)


def _to_develop(call: Call, project: str) -> Project:
    return require_project(call.session, call.actor, project, "developer")
