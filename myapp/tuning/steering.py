"""Pause, resume, extend and stop. Each writes what is wanted, and the tuner does the rest."""

from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from cubeyard.tuning.spec import Budget
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import utc_now
from myapp.errors import ConflictError, InvalidInputError
from myapp.tuning.budgets import grid_size, most_trials, seconds_left, spec_of
from myapp.tuning.changing import call_tuner, explain, halt_clock, touch, wind_up
from myapp.tuning.endings import STOPPED, Ending, trials_in_words
from myapp.tuning.finding import locked_study
from myapp.tuning.keeping import await_tuner
from myapp.tuning.ledger import NOT_FINITE
from myapp.tuning.models import Study, Trial


def pause_study(session: Session, actor: Actor, study_id: int) -> Study:
    """Trials that are under way go on to their end, and no other starts."""
    study = _steerable(session, actor, study_id)
    if study.state not in ("running", "paused"):
        raise _too_late(study)
    if study.state == "running":
        study.state = "paused"
        halt_clock(study, utc_now())
        explain(study, Ending("paused", f"{actor.username} paused the study.", "Resume it to start more trials."))
        _announce(session, actor, study, "pause")
    return study


def resume_study(session: Session, actor: Actor, study_id: int) -> Study:
    """Also one that has ended with budget left. The actor becomes its runner."""
    study = _steerable(session, actor, study_id)
    if study.state != "running":
        _go_on(session, actor, study, utc_now())
        _announce(session, actor, study, "resume")
    return study


def extend_study(
    session: Session, actor: Actor, study_id: int, budget: Budget, parallelism: int | None = None
) -> Study:
    """The numbers are new totals. A study that has ended goes on, and the actor becomes its runner."""
    study = _steerable(session, actor, study_id)
    if not budget and parallelism is None:
        raise InvalidInputError("Give the new trials, seconds, failures or parallelism.")
    if budget.get("trials", started := _started(session, study)) < started:
        raise InvalidInputError(f"The study has started {trials_in_words(started)} already. Give the new total.")
    before = spec_of(study)
    wanted = {"budget": {**before.get("budget", {}), **budget}, "parallelism": parallelism or before["parallelism"]}
    study.spec, study.runner_id = {**before, **wanted}, actor.id
    if study.state not in ("running", "paused"):
        _go_on(session, actor, study, utc_now())
    changes = {name: {"from": before.get(name), "to": to} for name, to in wanted.items() if before.get(name) != to}
    _announce(session, actor, study, "extend", **changes)
    return study


def stop_study(session: Session, actor: Actor, study_id: int) -> Study:
    """Its results stay."""
    study = _steerable(session, actor, study_id)
    if study.finished_at:
        raise _too_late(study)
    if study.state != "stopping":
        _announce(session, actor, study, "stop")
        wind_up(session, study, Ending(STOPPED, f"{actor.username} stopped the study."), utc_now())
    return study


def _steerable(session: Session, actor: Actor, study_id: int) -> Study:
    study = locked_study(session, actor, study_id)
    if study.outside:
        raise ConflictError(f"Another program runs the trials of {study.name}. Stop or retry its run instead.")
    return study


def _go_on(session: Session, actor: Actor, study: Study, now: datetime) -> None:
    if study.state == "stopping":
        raise ConflictError(f"The study {study.name} is stopping its last trials. Try again once it has ended.")
    if "pipeline" in spec_of(study)["trial"] and study.pipeline_id is None:
        raise ConflictError(f"The pipeline of the study {study.name} has been deleted. Start a new study.")
    if study.finished_at:
        if study.node_number is not None:
            raise ConflictError(f"The study {study.name} has given its task a result. Start a new study.")
        study.judged_from = _started(session, study)
        _require_budget(session, study, now)
    study.state, study.resumed_at, study.finished_at, study.runner_id = "running", now, None, actor.id
    await_tuner(session, study)


def _require_budget(session: Session, study: Study, now: datetime) -> None:
    spec, started = spec_of(study), _started(session, study)
    counted = (Trial.state == "failed") & (func.coalesce(Trial.reason, "") != NOT_FINITE)
    failed = session.scalar(select(func.count()).where(Trial.study_id == study.id, counted)) or 0
    if started == grid_size(spec):
        raise ConflictError(f"The study {study.name} has tried its whole grid. Start a new one with more values.")
    spent = {
        "trials": started >= most_trials(spec),
        "seconds": seconds_left(study, now) <= 0,
        "failures": failed > spec.get("budget", {}).get("failures", failed),
    }
    if names := [name for name, is_spent in spent.items() if is_spent]:
        raise ConflictError(f"The study {study.name} has used up its {' and '.join(names)}. Extend it by more.")


def _started(session: Session, study: Study) -> int:
    return session.scalar(select(func.count()).where(Trial.study_id == study.id)) or 0


def _too_late(study: Study) -> ConflictError:
    return ConflictError(f"The study {study.name} {'has ended' if study.finished_at else 'is stopping'} already.")


def _announce(session: Session, actor: Actor, study: Study, verb: str, **details: object) -> None:
    touch(session, study)
    call_tuner(session, study)
    record_change(session, actor, f"study.{verb}", study.name, study.project_id, study=study.id, **details)
