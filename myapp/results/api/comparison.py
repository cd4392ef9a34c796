"""Routes over several runs: comparing them, and exporting them as CSV."""

from pydantic import Field

from myapp.rest import Call, Input, Router
from myapp.rest.spreadsheets import Spreadsheet
from myapp.results import comparing, exporting
from myapp.results.comparing import RunComparison
from myapp.runs.api.reading import RunFilters
from myapp.runs.listing import find_runs
from myapp.runs.models import Run
from myapp.runs.queries import require_run

router = Router("Results")


class ComparisonQuery(Input):
    run: list[str] = Field(min_length=1, max_length=comparing.MAX_RUNS)
    """A run's id or name. Repeat it for each."""


@router.get("/comparison")
def compare_runs(call: Call, query: ComparisonQuery) -> RunComparison:
    """The parameters, metrics and durations of runs, side by side."""
    return comparing.compare_runs(call.session, call.installation.storage, _chosen(call, query))


@router.get("/comparison.csv")
def export_comparison(call: Call, query: ComparisonQuery) -> Spreadsheet:
    """These runs as CSV, with a column for each parameter and metric."""
    return exporting.spreadsheet_of(call.session, call.installation.storage, _chosen(call, query), "comparison.csv")


@router.get("/runs.csv")
def export_runs(call: Call, query: RunFilters) -> Spreadsheet:
    """The runs that match, newest first, as CSV with a column for each parameter and metric."""
    runs = find_runs(call.session, call.actor, query.search(), exporting.MAX_RUNS + 1)
    return exporting.spreadsheet_of(call.session, call.installation.storage, runs, "runs.csv")


def _chosen(call: Call, query: ComparisonQuery) -> list[Run]:
    return list(dict.fromkeys(require_run(call.session, call.actor, reference) for reference in query.run))
