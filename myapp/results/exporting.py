"""Runs as the rows of a spreadsheet, with a column for each parameter and metric."""

import re
from collections.abc import Iterator, Sequence

from sqlalchemy.orm import Session

from myapp.errors import InvalidInputError
from myapp.rest.spreadsheets import Cell, Spreadsheet
from myapp.results.comparing import MetricKey, align, seconds_between
from myapp.runs.metrics.presenting import IN_A_RUN, first_metrics
from myapp.runs.models import Run
from myapp.runs.views import MetricView
from myapp.storage import Storage

MAX_RUNS = 10_000
MAX_COLUMNS = 5000
MAX_METRIC_VALUES = 250_000
_BATCH = 100
_FACTS = ("id", "name", "project", "experiment", "phase", "cause", "creator")
_TIMES = ("created_at", "started_at", "finished_at", "seconds")
_LOSES_DIGITS = re.compile(r"[+-]?([0-9]{16,}|0[0-9]+)")
"""A spreadsheet keeps 15 digits of a number, and no leading zero."""


def spreadsheet_of(session: Session, storage: Storage, runs: Sequence[Run], file_name: str) -> Spreadsheet:
    if len(runs) > MAX_RUNS:
        raise _too_much(f"more than {MAX_RUNS:,} runs")
    parameters = list(dict.fromkeys(name for run in runs for name in run.parameters))
    metrics = align(_metrics_of(session, storage, runs))
    if len(parameters) + len(metrics) > MAX_COLUMNS:
        raise _too_much(f"more than {MAX_COLUMNS:,} parameters and metrics")
    facts = [(_facts(run), run.parameters) for run in runs]  # the session has ended by the time rows are sent

    def rows() -> Iterator[list[Cell]]:
        for place, (known, given) in enumerate(facts):
            numbers = [row[place].text if place in row else None for row in metrics.values()]
            yield [_intact(cell) for cell in (*known, *map(given.get, parameters), *numbers)]

    header = [*_FACTS, *_TIMES, *(f"parameter:{name}" for name in parameters), *map(_heading, metrics)]
    return Spreadsheet(file_name, header, rows())


def _metrics_of(session: Session, storage: Storage, runs: Sequence[Run]) -> list[list[MetricView]]:
    found: list[list[MetricView]] = []
    for start in range(0, len(runs), _BATCH):
        found += first_metrics(session, storage, [run.id for run in runs[start : start + _BATCH]], IN_A_RUN).values()
        if sum(map(len, found)) > MAX_METRIC_VALUES:
            raise _too_much(f"more than {MAX_METRIC_VALUES:,} values of metrics")
    return found


def _facts(run: Run) -> list[Cell]:
    experiment, creator = run.experiment.name if run.experiment else None, run.creator.username if run.creator else None
    times = [run.created_at, run.started_at, run.finished_at, seconds_between(run.started_at, run.finished_at)]
    return [run.uid, run.name, run.project.name, experiment, run.phase, run.cause, creator, *times]


def _heading(key: MetricKey) -> str:
    name, task, repetition = key
    return f"metric:{name}" + (f" ({task})" if task else "") + (f" #{repetition + 1}" if repetition else "")


def _intact(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _LOSES_DIGITS.fullmatch(cell.strip()) else cell


def _too_much(what: str) -> InvalidInputError:
    return InvalidInputError(f"The export would hold {what}. Narrow the filter, for example to a span of time.")
