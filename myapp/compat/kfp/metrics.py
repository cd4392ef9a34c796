"""The metrics of runs in version 1: those that tasks left in files, and those that clients reported."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Double, func, select, type_coerce

from myapp.audit.recording import record_change
from myapp.compat.kfp.models import KfpMetric
from myapp.compat.kfp.tables import Column
from myapp.rest import Call
from myapp.runs.metrics.presenting import first_metrics
from myapp.runs.models import METRIC_NAME_LENGTH, NODE_ID_LENGTH, Run, RunMetric
from myapp.runs.queries import require_run
from myapp.runs.steering import locked_run

MOST_METRICS = 200
"""That a run's reply takes of each of the two kinds."""
_PREFIX = "metric:"
_BELOW_ALL = -1e308


class Metric(NamedTuple):
    name: str
    node_id: str
    value: float | None
    format: Literal["RAW", "PERCENTAGE"]


class Outcome(NamedTuple):
    status: Literal["OK", "INVALID_ARGUMENT", "DUPLICATE_REPORTING"]
    message: str = ""


class KeysWithMetrics(dict[str, Column]):
    """Also has `metric:NAME`, a run's highest value of that name. A run without one counts as the lowest."""

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or str(key).startswith(_PREFIX)

    def __missing__(self, key: str) -> Column:
        name = key.removeprefix(_PREFIX)
        highest = (
            select(func.max(kind.value)).where(kind.run_id == Run.id, kind.name == name).scalar_subquery()
            for kind in (RunMetric, KfpMetric)
        )
        return type_coerce(func.coalesce(*highest, _BELOW_ALL), Double)


def metrics_of(call: Call, run_ids: Collection[int]) -> dict[int, list[Metric]]:
    filed = first_metrics(call.session, call.installation.storage, run_ids, MOST_METRICS)
    found = {
        run_id: [Metric(each.name, each.node_id, each.value, each.format) for each in metrics]
        for run_id, metrics in filed.items()
    }
    reported = select(KfpMetric).where(KfpMetric.run_id.in_(run_ids)).order_by(KfpMetric.node_id, KfpMetric.name)
    for row in call.session.scalars(reported):
        found[row.run_id].append(Metric(row.name, row.node_id, row.value, row.format))
    return found


def report(call: Call, run_id: str, metrics: Sequence[Metric]) -> list[Outcome]:
    """As in Kubeflow, the first value counts, and a bad metric costs only itself."""
    with call.installation.database.read() as reading:  # it may read files, and must not hold the write lock
        own_id = require_run(reading, call.actor, run_id, "developer").id
        filed = first_metrics(reading, call.installation.storage, [own_id], MOST_METRICS)[own_id]
    run, outcomes = locked_run(call.session, call.actor, run_id), []
    reported = call.session.scalars(select(KfpMetric).filter_by(run_id=run.id)).all()
    known = {(each.node_id, each.name) for each in filed} | {(each.node_id, each.name) for each in reported}
    room = MOST_METRICS - len(reported)
    for metric in metrics:
        if (metric.node_id, metric.name) in known:
            outcomes.append(Outcome("DUPLICATE_REPORTING", "The node has reported this metric already."))
        elif fault := _fault(metric, room):
            outcomes.append(Outcome("INVALID_ARGUMENT", fault))
        else:
            call.session.add(KfpMetric(run_id=run.id, **metric._asdict()))
            known.add((metric.node_id, metric.name))
            outcomes.append(Outcome("OK"))
            room -= 1
    if kept := outcomes.count(Outcome("OK")):
        record_change(call.session, call.actor, "run.report_metrics", run.name, run.project_id, run=run.uid, count=kept)
    return outcomes


def _fault(metric: Metric, room: int) -> str | None:
    if not 0 < len(metric.name) <= METRIC_NAME_LENGTH:
        return f"The name must have 1 to {METRIC_NAME_LENGTH} characters."
    if not 0 < len(metric.node_id) <= NODE_ID_LENGTH:
        return f"The node_id must have 1 to {NODE_ID_LENGTH} characters."
    if metric.value is None or not abs(metric.value) < -_BELOW_ALL:
        return "The number_value must be a finite number."
    return None if room > 0 else f"A run takes {MOST_METRICS} reported metrics."
