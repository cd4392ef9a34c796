"""Follows a study to its end, and moves it on meanwhile if no server does."""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from myapp.cli.calling import AtHome, Routes
from myapp.cli.runs.text import print_json, remark
from myapp.cli.stand_in import StandIn
from myapp.cli.studies.common import counts_text, parameters_text, trials_of, values_text
from myapp.errors import ConflictError
from myapp.tuning.api import studies
from myapp.tuning.in_pipelines.standing_in import Attendant
from myapp.tuning.keeping import AWAITING_TUNER
from myapp.tuning.models import UNDER_WAY
from myapp.tuning.standing_in import standing_in
from myapp.tuning.views import StudyView, TrialView

_SECONDS_BETWEEN_LOOKS = 0.3
_TUNER_STARTS_WITHIN_SECONDS = 5


def follow(opened: Routes, study: StudyView, *, stops_on_signal: bool = False) -> StudyView:
    """Tells of each trial that ends. It returns when the study has ended, or is paused with no trial under way."""
    told = {trial.number for trial in trials_of(opened, study) if trial.state not in UNDER_WAY}
    since, reason, tuner_due = study.revision, "", time.monotonic() + _TUNER_STARTS_WITHIN_SECONDS
    with ExitStack() as stack:
        signals = stack.enter_context(_noting_signals()) if stops_on_signal else []
        look = stack.enter_context(_moving_on(opened, study))
        while True:
            if signals and study.state != "stopping":
                with suppress(ConflictError):  # it has just ended
                    opened.call(studies.stop_study, study.id)
                    remark("Stopping the study and its trials.")
            study = opened.call(studies.get_study, study.id)
            for trial in trials_of(opened, study, since=since) if study.revision != since else ():
                if trial.state not in UNDER_WAY and trial.number not in told:
                    told.add(trial.number)
                    remark(_sentence(study, trial))
                elif trial.state == "pending" and trial.cause and trial.reason != reason:
                    reason = trial.reason or ""
                    remark(f"Trial {trial.number}: {trial.cause}")
            since = study.revision
            if study.reason == AWAITING_TUNER and time.monotonic() > tuner_due:
                tuner_due = math.inf
                remark(*filter(None, (study.cause, study.next_step)))
            if study.finished_at or (study.state == "paused" and not study.counts.pending + study.counts.running):
                return study
            look()
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def conclude(study: StudyView, *, as_json: bool) -> None:
    """Exits with 1 unless it succeeded."""
    state = "is paused" if study.state == "paused" else "was stopped" if study.state == "stopped" else study.state
    remark(f"Study {study.name} ({study.id}) {state}. Trials: {counts_text(study)}.")
    remark(*filter(None, (study.cause, study.next_step)))
    if best := study.best_trial:
        which = f"trial {best.number}, with {values_text(study, best)}: {parameters_text(best)}"
        if len(study.best) > 1:
            remark(f"The Pareto front has {len(study.best):,} trials. `cubeyard study show {study.id}` lists them.")
            remark(f"The best in {study.objectives[0].metric} is {which}")
        else:
            remark(f"The best is {which}")
    if as_json:
        print_json(study.model_dump(mode="json"))
    if study.state != "succeeded":
        raise SystemExit(1)


def _sentence(study: StudyView, trial: TrialView) -> str:
    values, state = values_text(study, trial), f"was {trial.state}" if trial.state in ("pruned", "stopped") else ""
    said = f"Trial {trial.number} {state or trial.state}{f' with {values}' if values else ''}: {parameters_text(trial)}"
    if trial.state != "failed" or not trial.cause:
        return said
    return f"{said}. {trial.cause}" + (f" Its log: cubeyard logs {trial.run_id[:8]}" if trial.run_id else "")


@contextmanager
def _moving_on(opened: Routes, study: StudyView) -> Iterator[Callable[[], None]]:
    """Gives what must be called now and then."""
    if not isinstance(opened, AtHome) or study.outside or study.finished_at:
        yield lambda: None
        return
    installation = opened.installation
    with standing_in(installation, study.id) as driver, closing(Attendant(installation, study_id=study.id)) as searches:
        steps = StandIn(installation)

        def look() -> None:
            if driver.done():
                driver.result()
            else:
                searches.look()
                steps.look()

        yield look
        searches.finish()


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """The first Ctrl-C or SIGTERM is noted, and the second ends the command."""
    noted: list[int] = []

    def handle(number: int, _frame: object) -> None:
        if noted:
            raise KeyboardInterrupt
        noted.append(number)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield noted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
