"""Routes for the points of metrics, which tasks report by step while they run."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Literal

from pydantic import Field
from sqlalchemy import Select

from myapp.engine.state import NodeType
from myapp.rest import Call, Page, PageQuery, Router, View, paginate
from myapp.rest.paging import page_of
from myapp.rest.spreadsheets import Cell, Spreadsheet
from myapp.results.api.reports import ReportQuery
from myapp.runs.metrics.curves import TaskLogs, is_cached, is_task, logs_of_tasks, tasks_among
from myapp.runs.metrics.series import Series
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of, require_run
from myapp.runs.selecting import Selection, require_node, select_nodes

router = Router("Results")
_NODES_A_PAGE = 1000
_POINTS_A_PAGE = 200_000
_SECONDS_A_PAGE = 5
NotFinite = Literal["NaN", "Infinity", "-Infinity"]


class MetricSeries(View):
    name: str
    format: Literal["RAW", "PERCENTAGE"]
    count: int
    """How many points it has before thinning."""
    steps: list[int]
    """Rising."""
    values: list[float | NotFinite]
    """One for each step."""


class TaskSeries(View):
    node_id: str
    task: str
    """The node's label."""
    attempt: int
    finished: bool
    """No more points will come."""
    cached: bool
    """The points are those of the task that filled the cache."""
    series: list[MetricSeries]
    problem: str | None
    """Why some points are left out."""


class PointQuery(ReportQuery):
    node: str | None = None
    """Only this task, or the tasks inside this node. `attempt` applies to it."""
    name: list[str] = Field(default_factory=list, max_length=200)
    """Only these metrics."""


class SeriesQuery(PageQuery, PointQuery):
    limit: int = Field(default=20, ge=1, le=100)
    """At most so many tasks."""
    points: int | None = Field(default=None, ge=5, le=10_000)
    """Thin each series to at most so many, keeping its ends, peaks and dips. Without it, all points come."""


@router.get("/runs/{run}/series")
def list_series(call: Call, run: str, query: SeriesQuery) -> Page[TaskSeries]:
    """The tasks that have logged points, with each metric by step. A page may be short and yet not the last."""
    found = require_run(call.session, call.actor, run)
    nodes, is_wanted = _tasks(call, found, query)
    batch = PageQuery(limit=_NODES_A_PAGE, cursor=query.cursor)
    page = paginate(call.session, nodes, batch, RunNode.number, lambda node: node)
    wanted = list(filter(is_wanted, page.items))
    tasks = logs_of_tasks(call.session, call.installation, found, wanted)
    call.session.close()  # reading long logs must not hold a connection to the database
    items: list[TaskSeries] = []
    room, deadline = _POINTS_A_PAGE, time.monotonic() + _SECONDS_A_PAGE
    for done, task in enumerate(tasks):
        if done and (len(items) == query.limit or room <= 0 or time.monotonic() > deadline):
            cursor = page_of(wanted, PageQuery(limit=done), "number", lambda node: None).next_cursor
            return Page[TaskSeries](items=items, next_cursor=cursor)
        if (view := _task_view(task, query)).series or view.problem:
            items.append(view)
            room -= sum(len(series.steps) for series in view.series)
    return Page[TaskSeries](items=items, next_cursor=page.next_cursor)


@router.get("/runs/{run}/series.csv")
def export_series(call: Call, run: str, query: PointQuery) -> Spreadsheet:
    """All points as CSV, a row for each."""
    found = require_run(call.session, call.actor, run)
    nodes, is_wanted = _tasks(call, found, query)
    wanted = list(filter(is_wanted, call.session.scalars(nodes.order_by(RunNode.number))))
    tasks = logs_of_tasks(call.session, call.installation, found, wanted)
    call.session.close()

    def rows() -> Iterator[list[Cell]]:
        for task in tasks:
            for name, series in _named(task.points().series, query):
                for step, value in zip(series.steps, series.values, strict=True):
                    yield [task.node.label, task.node.node_id, name, step, _plain(value)]

    return Spreadsheet("series.csv", ["task", "node_id", "metric", "step", "value"], rows())


def _tasks(call: Call, run: Run, query: PointQuery) -> tuple[Select[RunNode], Callable[[RunNode], bool]]:
    """A Retry node speaks for its attempts, unless one of them is asked for."""
    if query.node is None:
        return tasks_among(nodes_of(run)), lambda node: not node.details.get("retried")
    named = require_node(call.session, run, query.node, query.attempt)
    if is_task(named) and not _retries_a_template(call, run, named):
        return nodes_of(run, include_replaced=True).filter_by(number=named.number), is_task
    inside = Selection(call.session, run.id, named.node_id, query.attempt)
    nodes = tasks_among(select_nodes(run, None, named.attempt if named.replaced else None))
    return nodes, lambda node: inside.holds(node) and not node.details.get("retried")


def _retries_a_template(call: Call, run: Run, node: RunNode) -> bool:
    """As a Retry node around a DAG does."""
    attempts = nodes_of(run).filter_by(owner_id=node.node_id).where(RunNode.type.in_([NodeType.DAG, NodeType.STEPS]))
    return node.type == NodeType.RETRY and call.session.scalar(attempts.limit(1)) is not None


def _task_view(task: TaskLogs, query: SeriesQuery) -> TaskSeries:
    node, points = task.node, task.points()
    return TaskSeries(
        node_id=node.node_id,
        task=node.label,
        attempt=node.attempt,
        finished=node.finished_at is not None,
        cached=is_cached(node),
        series=[_series_view(name, series, query.points) for name, series in _named(points.series, query)],
        problem=points.problem,
    )


def _named(series: dict[str, Series], query: PointQuery) -> Iterator[tuple[str, Series]]:
    return ((name, each) for name, each in series.items() if not query.name or name in query.name)


def _series_view(name: str, series: Series, most: int | None) -> MetricSeries:
    shown = series.thinned(most) if most else series
    return MetricSeries(
        name=name,
        format="PERCENTAGE" if series.is_percentage else "RAW",
        count=len(series),
        steps=shown.steps.tolist(),
        values=list(map(_plain, shown.values)),
    )


def _plain(value: float) -> float | NotFinite:
    if math.isfinite(value):
        return value
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
