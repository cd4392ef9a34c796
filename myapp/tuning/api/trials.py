"""Routes that read a study's trials, and run one again."""

from types import SimpleNamespace
from typing import Annotated

from pydantic import Field

from myapp.errors import ConflictError
from myapp.rest import Call, Input, PageQuery, Router, paginate
from myapp.rest.paging import page_of, position_of
from myapp.rest.spreadsheets import Spreadsheet
from myapp.runs.api.submitting import submit_checked
from myapp.runs.views import SubmittedRun
from myapp.tuning.api.studies import STUDY, Revision
from myapp.tuning.charts import MOST_CURVES, best_of, coordinates_of, curves_of
from myapp.tuning.finding import require_study, require_trial
from myapp.tuning.models import Trial, TrialState
from myapp.tuning.preparing import prepare_repetition
from myapp.tuning.presenting import importance_view, trial_views
from myapp.tuning.tables import sheet_of, sorted_trials, trials_of
from myapp.tuning.views import BestTrials, Coordinates, ImportanceView, TrialCurves, TrialPage, TrialView

router = Router("Studies")


class TrialQuery(PageQuery):
    limit: int = Field(default=100, ge=1, le=10_000)
    state: list[TrialState] = Field(default=[], max_length=16)
    since: Revision | None = None
    """Only those that have changed after this revision of the study."""
    sort: str = Field(default="number", max_length=200)
    """`number`, `duration`, `metrics.NAME` or `parameters.NAME`. Only by number do new trials shift no page."""
    descending: bool = False


class TrialCurvesQuery(Input):
    metric: str | None = Field(default=None, max_length=200)
    """By default the first objective."""
    trial: list[Annotated[int, Field(ge=0, lt=2**31)]] = Field(default=[], max_length=MOST_CURVES)
    """By default the best trials, those under way, and the latest."""


@router.get(STUDY + "/trials")
def list_trials(call: Call, study: int, query: TrialQuery) -> TrialPage:
    """A study's trials."""
    found = require_study(call.session, call.actor, study)
    rows = trials_of(found, query.state, query.since)
    if query.sort == "number":
        page = paginate(call.session, rows, query, Trial.number, lambda row: row, newest_first=query.descending)
    else:
        start = position_of(query) or 0
        trials = sorted_trials(call.session, found, rows, query.sort, descending=query.descending)[start:]
        placed = [SimpleNamespace(place=place, trial=each) for place, each in enumerate(trials, start + 1)]
        page = page_of(placed, query, "place", lambda each: each.trial)
    items = trial_views(call.session, found, page.items)
    return TrialPage(items=items, next_cursor=page.next_cursor, revision=found.revision)


@router.get(STUDY + "/trials.csv")
def export_trials(call: Call, study: int) -> Spreadsheet:
    """All its trials, for a spreadsheet."""
    found = require_study(call.session, call.actor, study)
    return Spreadsheet(f"{found.name}-trials.csv", *sheet_of(call.session, found))


@router.get(STUDY + "/trials/{trial}")
def get_trial(call: Call, study: int, trial: int) -> TrialView:
    """A trial, by its number."""
    found = require_study(call.session, call.actor, study)
    return trial_views(call.session, found, [require_trial(call.session, found, trial)])[0]


@router.get(STUDY + "/best")
def get_best_trials(call: Call, study: int) -> BestTrials:
    """The best trial or the Pareto front, and how each objective has improved."""
    return best_of(call.session, require_study(call.session, call.actor, study))


@router.get(STUDY + "/curves")
def get_trial_curves(call: Call, study: int, query: TrialCurvesQuery) -> TrialCurves:
    """The learning curves of up to 100 trials."""
    return curves_of(call.session, require_study(call.session, call.actor, study), query.metric, query.trial)


@router.get(STUDY + "/coordinates")
def get_coordinates(call: Call, study: int) -> Coordinates:
    """The axes and lines of a chart of parallel coordinates."""
    return coordinates_of(call.session, require_study(call.session, call.actor, study))


@router.get(STUDY + "/importance")
def get_importance(call: Call, study: int) -> ImportanceView:
    """How much each parameter matters. While the study runs, it may be some seconds old."""
    return importance_view(require_study(call.session, call.actor, study))


@router.post(STUDY + "/trials/{trial}/rerun", status=201, headers=("Idempotency-Key",))
def rerun_trial(call: Call, study: int, trial: int) -> SubmittedRun:
    """Start an ordinary run with a trial's parameters, as the caller. For developers."""
    return _rerun(call, study, trial)


@router.post(STUDY + "/best/rerun", status=201, headers=("Idempotency-Key",))
def rerun_best_trial(call: Call, study: int) -> SubmittedRun:
    """The same for the best trial. Of a Pareto front, that is the best in the first objective. For developers."""
    return _rerun(call, study, None)


def _rerun(call: Call, study_id: int, number: int | None) -> SubmittedRun:
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        study = require_study(session, call.actor, study_id, "developer")
        if study.outside:
            raise ConflictError(f"Another program ran the trials of {study.name}, so none can run alone here.")
        if number is None and not study.best:
            raise ConflictError(f"No trial of {study.name} has succeeded yet.")
        trial = require_trial(session, study, study.best[0] if number is None else number)
        storage = call.installation.storage
        checked = prepare_repetition(session, storage, call.actor, study, trial.number, trial.parameters)
    return submit_checked(call, checked)
