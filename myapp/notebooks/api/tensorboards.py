"""Routes that list a run's TensorBoard logs, and open a TensorBoard."""

import time
from typing import Any

from pydantic import Field

from myapp.engine.state import NodeType
from myapp.errors import InvalidInputError, NotFoundError, RefusedError, UnavailableError, blaming
from myapp.notebooks.announcements import folders_named_by
from myapp.notebooks.boards import open_board
from myapp.notebooks.sources import LogSource, source_in_workspace, source_of_task
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.rest import Call, Page, PageQuery, Router, View, paginate
from myapp.rest.paging import page_of
from myapp.results.api.reports import ReportQuery
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of, require_run
from myapp.runs.selecting import require_node
from myapp.workloads.idling import with_idle_limit
from myapp.workloads.setups import Setup
from myapp.workloads.views import WorkloadView, view_of

router = Router("Notebooks")
_SECONDS_A_PAGE = 5


class TensorboardInput(Setup):
    folder: str | None = Field(default=None, max_length=4096)
    """Such as /workspaces/shared/logs. With `run`, one of those that it lists, and by default the first."""
    run: str | None = None
    node: str | None = None
    attempt: int | None = Field(default=None, ge=1, lt=2**31)


class TaskLogFolder(View):
    node_id: str
    task: str
    attempt: int
    folder: str
    """As the task named it."""
    title: str | None
    finished: bool
    problem: str | None
    """Why the caller cannot open it, or not yet."""


class LogFolderQuery(PageQuery, ReportQuery):
    """`limit` counts the tasks that are looked at."""


@router.get("/runs/{run}/tensorboards")
def list_log_folders(call: Call, run: str, query: LogFolderQuery) -> Page[TaskLogFolder]:
    """The TensorBoard folders that tasks have named, running ones too. A page may be short yet not the last."""
    found = require_run(call.session, call.actor, run)
    page = _tasks(call, found, query)
    call.session.close()  # reading logs must not hold a connection to the database
    items: list[TaskLogFolder] = []
    deadline = time.monotonic() + _SECONDS_A_PAGE
    for done, node in enumerate(page.items):
        if done and time.monotonic() > deadline:
            cursor = page_of(page.items, PageQuery(limit=done), "number", lambda node: None).next_cursor
            return Page[TaskLogFolder](items=items, next_cursor=cursor)
        items += [
            _view(call, found, node, *named) for named in folders_named_by(call.installation, found, node).items()
        ]
    return Page[TaskLogFolder](items=items, next_cursor=page.next_cursor)


@router.post("/projects/{project}/tensorboards")
def open_tensorboard(call: Call, project: str, body: TensorboardInput) -> WorkloadView:
    """Start a TensorBoard on a workspace's folder or on a run's logs. The caller's for that source is reused."""
    found, settings = require_project(call.session, call.actor, project, "developer"), call.installation.settings
    setup = with_idle_limit(settings, body, settings.tensorboard_idle_seconds)
    if body.run is not None:
        source = _source_in_run(call, found, require_run(call.session, call.actor, body.run), body)
    elif body.folder is None or body.node is not None:
        raise InvalidInputError("Give a `folder` in a workspace, or a `run`.")
    else:
        with blaming("folder"):
            source = source_in_workspace(call.installation, call.actor, found.id, body.folder)
    return view_of(call.installation, call.actor, open_board(call.session, call.actor, found, source, setup))


def _source_in_run(call: Call, project: Project, run: Run, body: TensorboardInput) -> LogSource:
    if run.project_id != project.id:
        raise InvalidInputError(f"The run belongs to the project {run.project.name!r}. Open its TensorBoard there.")
    for node in _tasks(call, run, LogFolderQuery(node=body.node, attempt=body.attempt)).items:
        for folder in folders_named_by(call.installation, run, node):
            if body.folder in (None, folder):
                return source_of_task(call.installation, call.actor, run, node, folder)
    named = "no TensorBoard folder" if body.folder is None else "no such folder"
    raise NotFoundError(f"{'The task' if body.node else 'The run'} has named {named}. `log_tensorboard` names one.")


def _tasks(call: Call, run: Run, query: LogFolderQuery) -> Page[Any]:
    """A Retry node stands for its attempts."""
    nodes = nodes_of(run).filter_by(type=str(NodeType.POD))
    if query.node is not None:
        named = require_node(call.session, run, query.node, query.attempt)
        if named.type != NodeType.RETRY:
            nodes = nodes_of(run, include_replaced=True).filter_by(number=named.number)
        else:
            nodes = nodes.filter_by(owner_id=named.node_id)
    return paginate(call.session, nodes, query, RunNode.number, lambda node: node)


def _view(call: Call, run: Run, node: RunNode, folder: str, title: str | None) -> TaskLogFolder:
    problem = None
    try:
        source_of_task(call.installation, call.actor, run, node, folder)
    except UnavailableError:
        raise
    except RefusedError as error:
        problem = str(error)
    return TaskLogFolder(
        node_id=node.node_id,
        task=node.label,
        attempt=node.attempt,
        folder=folder,
        title=title,
        finished=node.finished_at is not None,
        problem=problem,
    )
