"""Lays runs side by side. Every list of values is in the order of the runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.engine.state import TASK_TYPES, NodeType
from myapp.rest import View
from myapp.runs.metrics.presenting import IN_A_RUN, first_metrics
from myapp.runs.models import Run, RunNode
from myapp.runs.presenting import run_summary
from myapp.runs.views import MetricView, RunSummary
from myapp.storage import Storage

MAX_RUNS = 20
MAX_TASKS = 200


class ComparedParameter(View):
    name: str
    values: list[str | None]
    differs: bool


class ComparedNumber(View):
    value: float | None
    text: str


class ComparedMetric(View):
    name: str
    task: str | None
    """Null if no run has two of this name, whichever tasks reported them."""
    format: Literal["RAW", "PERCENTAGE"]
    values: list[ComparedNumber | None]
    differs: bool


class ComparedTask(View):
    task: str
    seconds: list[float | None]
    """Null where it has not run to an end."""


class RunComparison(View):
    runs: list[RunSummary]
    parameters: list[ComparedParameter]
    metrics: list[ComparedMetric]
    seconds: list[float | None]
    """Of each whole run."""
    tasks: list[ComparedTask]


def compare_runs(session: Session, storage: Storage, runs: Sequence[Run]) -> RunComparison:
    metrics = first_metrics(session, storage, [run.id for run in runs], IN_A_RUN)
    durations = [_task_seconds(session, run) for run in runs]
    return RunComparison(
        runs=[run_summary(run) for run in runs],
        parameters=[_parameter(name, runs) for name in dict.fromkeys(name for run in runs for name in run.parameters)],
        metrics=[_metric(key, row, len(runs)) for key, row in align([metrics[run.id] for run in runs]).items()],
        seconds=[seconds_between(run.started_at, run.finished_at) for run in runs],
        tasks=[
            ComparedTask(task=task, seconds=[each.get(task) for each in durations])
            for task in dict.fromkeys(task for each in durations for task in each)
        ],
    )


MetricKey = tuple[str, str | None, int]
"""The name, the task if it is needed, and a count that tells apart tasks with the same label."""


def align(metrics: Sequence[Sequence[MetricView]]) -> dict[MetricKey, dict[int, MetricView]]:
    """For each metric, its value by the place of the run. `accuracy` lines up even if the tasks' names differ."""
    repeated = {name for own in metrics for name, times in Counter(each.name for each in own).items() if times > 1}
    rows: dict[MetricKey, dict[int, MetricView]] = {}
    for place, own in enumerate(metrics):
        seen: Counter[tuple[str, str | None]] = Counter()
        for metric in own:
            key = (metric.name, metric.task if metric.name in repeated else None)
            rows.setdefault((*key, seen[key]), {})[place] = metric
            seen[key] += 1
    return rows


def seconds_between(start: datetime | None, end: datetime | None) -> float | None:
    return round(max(0, (end - start).total_seconds()), 3) if start and end else None


def _parameter(name: str, runs: Sequence[Run]) -> ComparedParameter:
    values = [run.parameters.get(name) for run in runs]
    return ComparedParameter(name=name, values=values, differs=len(set(values)) > 1)


def _metric(key: MetricKey, row: Mapping[int, MetricView], runs: int) -> ComparedMetric:
    values = [ComparedNumber.model_validate(row[place]) if place in row else None for place in range(runs)]
    # Whole numbers beyond a float's precision differ only in their text.
    distinct = {each and (int(each.text) if each.text.lstrip("+-").isdigit() else each.value,) for each in values}
    percentages = all(metric.format == "PERCENTAGE" for metric in row.values())
    style: Literal["RAW", "PERCENTAGE"] = "PERCENTAGE" if percentages else "RAW"
    return ComparedMetric(name=key[0], task=key[1], format=style, values=values, differs=len(distinct) > 1)


def _task_seconds(session: Session, run: Run) -> dict[str, float | None]:
    """A task that was retried counts as one, from its first attempt to its last."""
    kinds = [str(kind) for kind in (*TASK_TYPES, NodeType.RETRY)]
    columns = (RunNode.node_id, RunNode.owner_id, RunNode.type, RunNode.label, RunNode.running_at, RunNode.finished_at)
    nodes = select(*columns, RunNode.started_at).filter_by(run_id=run.id, replaced=False).where(RunNode.type.in_(kinds))
    rows = session.execute(nodes.order_by(RunNode.number).limit(MAX_TASKS)).all()
    retries = {row.node_id for row in rows if row.type == NodeType.RETRY}
    return {
        row.label: seconds_between(row.started_at if row.node_id in retries else row.running_at, row.finished_at)
        for row in rows
        if row.owner_id not in retries
    }
