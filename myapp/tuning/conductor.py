"""Takes a study's turns. A turn reads, decides, and stores it all at once if nobody has come between."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, undefer

from myapp.database import utc_now
from myapp.errors import ConflictError, ForbiddenError, NotFoundError, OutdatedError
from myapp.home import Installation
from myapp.tuning.budgets import seconds_left, spec_of
from myapp.tuning.changing import explain, finish, hold_up, touch, wind_up
from myapp.tuning.endings import ending_of
from myapp.tuning.finding import lock_study
from myapp.tuning.ledger import Ledger
from myapp.tuning.models import Study, Trial
from myapp.tuning.observing import Observer, store_changes
from myapp.tuning.optimizing.importance import importance_of
from myapp.tuning.optimizing.searcher import Searcher
from myapp.tuning.presenting import LEAST_FOR_IMPORTANCE
from myapp.tuning.starting import draw_trials, room_in, start_trials
from myapp.tuning.waits import wait_of

_LOOK_SECONDS, _LOOK_SECONDS_FOR_PRUNING = 1.0, 0.25
_IMPORTANCE_SECONDS = 10.0
_REVISION = select(Study.revision).where(Study.id == bindparam("study"))
_CHANGED_TRIALS = (
    select(Trial)
    .where(Trial.study_id == bindparam("study"), Trial.revision > bindparam("since"))
    .order_by(Trial.number)
    .options(undefer(Trial.curves), undefer(Trial.notes))
)


class Conductor:
    """Its memory runs ahead of the database, so it is of no more use once a turn has raised."""

    def __init__(self, installation: Installation, study_id: int) -> None:
        self._installation, self._id = installation, study_id
        self._study: Study | None = None
        self._ledger = Ledger()
        self._searcher: Searcher | None = None
        self._observer: Observer | None = None
        self._unsaved: list[Trial] = []
        self._next_look, self._next_importance = 0.0, time.monotonic() + _LOOK_SECONDS

    def turn(self) -> float | None:
        """The seconds until its next turn, if it needs one."""
        now, is_first = utc_now(), self._study is None
        with self._installation.database.read() as session:
            if (study := self._caught_up(session)) is None or not study.needs_tuner:
                return None
            self._observe(session, study, now)
        # If the turn before failed in a sampler, this one may too, and must not lose the results with it.
        if not (study.outside or (is_first and self._unsaved)):
            self._advance(study, now)
        if self._unsaved:
            with self._changing():
                pass
            return 0
        return self._rest(now)

    def _caught_up(self, session: Session) -> Study | None:
        since = self._study.revision if self._study else -1
        if session.connection().scalar(_REVISION, {"study": self._id}) == since:
            return self._study
        if (study := session.get(Study, self._id)) is None:
            return None
        if self._study is None and not study.outside:
            self._searcher = Searcher(spec_of(study))
            self._observer = Observer(self._installation, spec_of(study), self._searcher)
        for trial in session.scalars(_CHANGED_TRIALS, {"study": self._id, "since": since}):
            self._remember(trial)
        self._study = study
        return study

    def _remember(self, trial: Trial) -> None:
        self._ledger.enter(trial)
        if self._searcher:
            self._searcher.learn(trial)

    def _observe(self, session: Session, study: Study, now: datetime) -> None:
        """The end of a run is seen at once, and what running ones report only now and then."""
        if self._observer is None:
            return
        is_time = time.monotonic() >= self._next_look
        trials = list(self._ledger.under_way.values())
        self._unsaved = self._observer.update(session, trials, now, only_ends=not is_time)
        for trial in self._unsaved:
            self._remember(trial)
        if is_time:
            pause = _LOOK_SECONDS_FOR_PRUNING if "pruner" in study.spec else _LOOK_SECONDS
            self._next_look = time.monotonic() + pause

    def _advance(self, study: Study, now: datetime) -> None:
        if study.state == "stopping" and not self._ledger.under_way:
            with self._changing() as (session, locked):
                finish(session, locked, now)
        elif study.state != "running":
            return
        elif ending := ending_of(study, self._ledger, now):
            with self._changing() as (session, locked):
                wind_up(session, locked, ending, now)
        elif room_in(study, self._ledger):
            self._start(study)
        elif (wait := wait_of(study, self._ledger)) != (study.reason and (study.reason, study.cause, study.next_step)):
            with self._changing() as (_, locked):
                explain(locked, wait)

    def _start(self, study: Study) -> None:
        assert self._searcher
        try:
            draws = draw_trials(self._installation, study, self._ledger, self._searcher)
        except (ForbiddenError, NotFoundError, ConflictError) as error:
            with self._changing() as (session, locked):
                hold_up(session, locked, str(error), utc_now())
            raise OutdatedError("Optuna knows of trials that never started.") from None
        with self._changing() as (session, locked):
            trials = start_trials(session, self._installation.cipher, locked, draws)
            explain(locked, wait_of(locked, self._ledger))
        for trial in trials:
            self._remember(trial)

    def _rest(self, now: datetime) -> float | None:
        study = self._study
        assert study
        is_running = study.state == "running" and not study.outside
        if is_running and (room_in(study, self._ledger) or not self._ledger.under_way):
            return 0
        if study.outside or not self._ledger.under_way:
            self._weigh(study, is_last=True)
            return None
        if time.monotonic() >= self._next_importance:
            self._weigh(study, is_last=False)
        seconds = self._next_look - time.monotonic()
        return max(0, min(seconds, seconds_left(study, now)) if is_running else seconds)

    def _weigh(self, study: Study, *, is_last: bool) -> None:
        """Brings the parameters' importance up to date."""
        succeeded, importance = self._ledger.succeeded, study.importance
        if len(succeeded) >= LEAST_FOR_IMPORTANCE and len(succeeded) != (importance or {}).get("trials"):
            importance = {"format": 1, "trials": len(succeeded), "objectives": importance_of(spec_of(study), succeeded)}
            self._next_importance = time.monotonic() + _IMPORTANCE_SECONDS
        if is_last or importance is not study.importance:
            with self._changing() as (_, locked):
                locked.importance, locked.needs_tuner = importance, not is_last

    @contextmanager
    def _changing(self) -> Iterator[tuple[Session, Study]]:
        """It also stores what was observed."""
        assert self._study
        with self._installation.database.write() as session:
            if (study := lock_study(session, self._id)) is None or study.revision != self._study.revision:
                raise OutdatedError("A user or another tuner has changed the study.")
            touch(session, study)
            store_changes(session, study, self._unsaved)
            yield session, study
        self._study, self._unsaved = study, []
