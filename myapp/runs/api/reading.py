"""Routes that read runs, their nodes and their events."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field, RootModel, StringConstraints

from myapp.home import Installation
from myapp.rest import Call, Event, EventStream, Input, Page, PageQuery, Router, paginate, read_in_thread, wake_ups
from myapp.rest.paging import page_of, position_of
from myapp.runs.documents import workflow_with_status
from myapp.runs.following import LOG_POLL_SECONDS, RunFollower
from myapp.runs.listing import RunSearch, find_runs
from myapp.runs.metrics.presenting import IN_A_LIST, first_metrics
from myapp.runs.models import RunEvent, RunNode
from myapp.runs.presenting import event_view, listed_run, node_summary, node_view, run_view
from myapp.runs.queries import events_of, require_run
from myapp.runs.selecting import require_node, select_nodes
from myapp.runs.views import (
    LARGEST_NUMBER,
    EventView,
    ListedRun,
    NodeSummary,
    NodeView,
    RunPhase,
    RunUpdate,
    RunView,
    StreamQuery,
)
from myapp.wake import CHANGES

router = Router("Runs")
_GATHERING_SECONDS = 0.1
"""Changes pile up for this long, so that a busy run costs a stream ten readings a second and not thousands."""


def _storable(instant: datetime) -> datetime:
    if not 1970 <= instant.year < 9999:
        raise ValueError("the year must be from 1970 to 9998")
    return instant


_Instant = Annotated[datetime, AfterValidator(_storable)]


class RunFilters(Input):
    project: str | None = None
    phase: list[RunPhase] = Field(default=[])
    name: str = Field(default="", max_length=1000)
    """A part of the name."""
    creator: str | None = None
    experiment: str | None = None
    label: list[Annotated[str, StringConstraints(pattern="^[^=]+=")]] = Field(default=[], max_length=10)
    """NAME=VALUE. All must match."""
    created_after: _Instant | None = None
    """This instant included. Without an offset it is in UTC."""
    created_before: _Instant | None = None
    trials: bool = False
    """Include the trials of studies, as the label `cubeyard/study=ID` also does."""

    def search(self) -> RunSearch:
        return RunSearch(**{name: getattr(self, name) for name in RunFilters.model_fields})


class RunQuery(PageQuery, RunFilters):
    pass


class AttemptQuery(Input):
    attempt: int | None = Field(default=None, ge=1, le=LARGEST_NUMBER)
    """Look among the nodes that this attempt of the run made, not among the present ones."""


class NodeQuery(PageQuery, AttemptQuery):
    task: str | None = None
    """Only those of this id, name, label or display name, and the items of a loop of this name."""
    include_replaced: bool = False
    """Also those that a retry of the run has put aside."""


class EventQuery(PageQuery):
    node_id: str | None = None


class WorkflowDocument(RootModel[dict[str, Any]]):
    """A Workflow of argoproj.io/v1alpha1."""


@router.get("/runs")
def list_runs(call: Call, query: RunQuery) -> Page[ListedRun]:
    """The runs in the caller's projects, newest first."""
    runs = find_runs(call.session, call.actor, query.search(), query.limit + 1, position_of(query))
    metrics = first_metrics(call.session, call.installation.storage, [run.id for run in runs], IN_A_LIST)
    return page_of(runs, query, "id", lambda run: listed_run(run, metrics[run.id]))


@router.get("/runs/{run}")
def read_run(call: Call, run: str) -> RunView:
    """One run, by its id, the first 8 or more characters of that, its name, or `@latest`."""
    return run_view(call.session, require_run(call.session, call.actor, run))


@router.get("/runs/{run}/workflow")
def read_workflow(call: Call, run: str) -> WorkflowDocument:
    """The Workflow, with its `status` as Argo writes it."""
    return WorkflowDocument(workflow_with_status(call.session, require_run(call.session, call.actor, run)))


@router.get("/runs/{run}/nodes")
def list_nodes(call: Call, run: str, query: NodeQuery) -> Page[NodeSummary]:
    """The nodes, in the order of their creation."""
    found = require_run(call.session, call.actor, run)
    nodes = select_nodes(found, query.task, query.attempt, include_replaced=query.include_replaced)
    return paginate(call.session, nodes, query, RunNode.number, node_summary)


@router.get("/runs/{run}/nodes/{node}")
def read_node(call: Call, run: str, node: str, query: AttemptQuery) -> NodeView:
    """One node with its inputs and outputs, by its id or by a name that only it has."""
    found = require_run(call.session, call.actor, run)
    return node_view(found, require_node(call.session, found, node, query.attempt))


@router.get("/runs/{run}/events")
def list_events(call: Call, run: str, query: EventQuery) -> Page[EventView]:
    """The timeline, oldest first."""
    events = events_of(require_run(call.session, call.actor, run), query.node_id)
    return paginate(call.session, events, query, RunEvent.id, event_view)


@router.get("/runs/{run}/stream", headers=("Last-Event-ID",), event_data=RunUpdate)
def stream_run(call: Call, run: str, query: StreamQuery) -> EventStream:
    """All that has happened in a run and then each change, as `update` events, and at last one `end`.

    With the header `Last-Event-ID` and the same query, it goes on after that event.
    """
    found, cursor = require_run(call.session, call.actor, run), call.headers.get("last-event-id", "")
    follower = RunFollower(call.installation, call.session, found, query, cursor)
    return EventStream(_updates(call.installation, follower, LOG_POLL_SECONDS if "logs" in query.include else 5))


async def _updates(installation: Installation, follower: RunFollower, patience: float) -> AsyncGenerator[Event, None]:
    async with aclosing(wake_ups(installation.wake, CHANGES, at_most=_GATHERING_SECONDS, at_least=patience)) as changes:
        while not follower.ended:
            if not follower.behind:
                await anext(changes)
            if update := await read_in_thread(installation.database, follower.advance):
                yield Event("update", update, follower.cursor)
    yield Event("end", {})
