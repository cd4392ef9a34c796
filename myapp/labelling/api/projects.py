"""Routes of labelling projects, their labels and their progress."""

from pydantic import Field
from sqlalchemy import select

from myapp.audit.recording import record_change
from myapp.labelling import keeping, labels
from myapp.labelling.finding import to_change, to_read
from myapp.labelling.inputs import LabelChange, LabelInput, LabellingProjectChange, LabellingProjectInput
from myapp.labelling.models import LabellingProject
from myapp.labelling.progress import progress_of
from myapp.labelling.showing import labelling_view, labelling_views
from myapp.labelling.views import LabellingProgress, LabellingProjectView
from myapp.projects.access import require_project
from myapp.rest import Call, Page, PageQuery, Router, paginate
from myapp.rest.fields import Text

router = Router("Labelling")
ALL = "/projects/{project}/labelling-projects"
ONE = ALL + "/{labelling}"


class LabellingProjectsQuery(PageQuery):
    search: Text = Field(default="", max_length=200)
    """A part of the name."""


@router.get(ALL)
def list_labelling_projects(call: Call, project: str, query: LabellingProjectsQuery) -> Page[LabellingProjectView]:
    """A project's labelling projects, newest first."""
    found = select(LabellingProject).filter_by(project_id=require_project(call.session, call.actor, project).id)
    if query.search:
        found = found.where(LabellingProject.name.icontains(query.search, autoescape=True))
    page = paginate(call.session, found, query, LabellingProject.id, lambda each: each, newest_first=True)
    return Page(items=labelling_views(call.session, page.items), next_cursor=page.next_cursor)


@router.post(ALL, status=201)
def create_labelling_project(call: Call, project: str, body: LabellingProjectInput) -> LabellingProjectView:
    """Make a labelling project over a dataset version. An operation then lists its items. For developers."""
    found = require_project(call.session, call.actor, project, "developer")
    return labelling_view(call.session, keeping.create_labelling(call.session, call.actor, found, body))


@router.get(ONE)
def read_labelling_project(call: Call, project: str, labelling: str) -> LabellingProjectView:
    """A labelling project, with its labels and its counts."""
    return labelling_view(call.session, to_read(call.session, call.actor, project, labelling))


@router.patch(ONE)
def change_labelling_project(
    call: Call, project: str, labelling: str, body: LabellingProjectChange
) -> LabellingProjectView:
    """Change a labelling project's instructions. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    found.instructions = body.instructions
    record(call, found, "change")
    return labelling_view(call.session, found)


@router.delete(ONE)
def delete_labelling_project(call: Call, project: str, labelling: str) -> None:
    """Delete a labelling project with all its labels. Its dataset and its exports stay. For developers."""
    keeping.delete_labelling(call.session, call.actor, to_change(call.session, call.actor, project, labelling))


@router.get(ONE + "/progress")
def read_labelling_progress(call: Call, project: str, labelling: str) -> LabellingProgress:
    """How many items there are in each state, with each label, and by each person."""
    return progress_of(call.session, to_read(call.session, call.actor, project, labelling))


@router.post(ONE + "/labels", status=201)
def add_label(call: Call, project: str, labelling: str, body: LabelInput) -> LabellingProjectView:
    """Add a label. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    labels.add_labels(found, [body])
    record(call, found, "add_label", label=body.name)
    return labelling_view(call.session, found)


@router.patch(ONE + "/labels/{label}")
def change_label(call: Call, project: str, labelling: str, label: int, body: LabelChange) -> LabellingProjectView:
    """Change a label's name, colour or key. Items keep it. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    before = labels.require_label(found, label)
    labels.change_label(found, label, body)
    record(call, found, "change_label", label={"from": before, "to": labels.require_label(found, label)})
    return labelling_view(call.session, found)


@router.delete(ONE + "/labels/{label}")
def remove_label(call: Call, project: str, labelling: str, label: int) -> None:
    """Remove a label that no item has. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    record(call, found, "remove_label", label=labels.require_label(found, label)["name"])
    labels.remove_label(call.session, found, label)


def record(call: Call, labelling: LabellingProject, verb: str, **details: object) -> None:
    record_change(call.session, call.actor, f"labelling.{verb}", labelling.name, labelling.project_id, **details)
