"""Routes for what tasks use."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import AwareDatetime, Field

from myapp.database import utc_now
from myapp.errors import InvalidInputError, blaming
from myapp.monitoring import presenting, totals
from myapp.monitoring.entries import HAS_RUN
from myapp.monitoring.views import Grouping, TaskUsageDetails, TaskUsageView, UsageReport
from myapp.rest import Call, Input, Page, Router, paginate
from myapp.rest.fields import Text
from myapp.rest.spreadsheets import Spreadsheet
from myapp.runs.api.reading import AttemptQuery, NodeQuery
from myapp.runs.models import RunNode
from myapp.runs.queries import require_run
from myapp.runs.selecting import require_node, select_nodes

router = Router("Usage")
_USUAL_PERIOD = timedelta(days=30)
_Instant = Annotated[AwareDatetime, Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))]


class UsageQuery(Input):
    by: Grouping = "project"
    project: Text | None = None
    """Without it, all of the caller's projects."""
    since: _Instant | None = None
    """By default, 30 days before `until`."""
    until: _Instant | None = None
    """By default, now."""


class TaskUsageQuery(AttemptQuery):
    member: Text | None = None
    """Of a gang, such as `worker-0`. Without it, the sums of all."""


@router.get("/runs/{run}/usage")
def list_task_usage(call: Call, run: str, query: NodeQuery) -> Page[TaskUsageView]:
    """What each task that has run asked for and used, in the order of their creation."""
    found = require_run(call.session, call.actor, run)
    nodes = select_nodes(found, query.task, query.attempt, include_replaced=query.include_replaced).where(HAS_RUN)
    page = paginate(call.session, nodes, query, RunNode.number, lambda node: node)
    items = presenting.task_views(call.session, found, page.items, utc_now())
    return Page[TaskUsageView](items=items, next_cursor=page.next_cursor)


@router.get("/runs/{run}/nodes/{node}/usage")
def read_task_usage(call: Call, run: str, node: str, query: TaskUsageQuery) -> TaskUsageDetails:
    """The same for one task or one of its members, with its samples."""
    found = require_run(call.session, call.actor, run)
    task = require_node(call.session, found, node, query.attempt)
    return presenting.task_details(call.session, found, task, query.member, utc_now())


@router.get("/usage")
def read_usage(call: Call, query: UsageQuery) -> UsageReport:
    """The hours of CPU, memory and GPU that were requested and used in a period, by project or by user."""
    until = query.until or utc_now()
    since = query.since or until - _USUAL_PERIOD
    with blaming("since"):
        if since >= until:
            raise InvalidInputError(f"The period must begin before it ends, which is at {until:%Y-%m-%d %H:%M:%S %Z}.")
    return totals.report(call.session, call.actor, query.by, query.project, since, until)


@router.get("/usage.csv")
def export_usage(call: Call, query: UsageQuery) -> Spreadsheet:
    """The same as CSV."""
    return totals.spreadsheet_of(read_usage(call, query))
