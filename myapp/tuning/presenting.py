"""Turns studies and trials into their views."""

import math
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.models import User
from myapp.database import utc_now
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import NOT_DELETED
from myapp.tuning.budgets import elapsed_seconds, grid_size, most_trials, spec_of
from myapp.tuning.models import Study, Trial
from myapp.tuning.views import (
    BudgetView,
    ImportanceView,
    Number,
    ObjectiveImportance,
    ObjectiveView,
    StudySummary,
    StudyTask,
    StudyView,
    TrialCounts,
    TrialView,
)

LEAST_FOR_IMPORTANCE = 4
_IDS_IN_A_QUERY = 5000
_SAME_IN_A_STUDY = ("id", "name", "state", "reason", "cause", "next_step", "outside", "created_at", "finished_at")
_SAME_IN_A_TRIAL = ("number", "state", "reason", "cause", "parameters", "last_step", "outside_key")


def study_summary(session: Session, study: Study) -> StudySummary:
    spec, best = spec_of(study), session.get(Trial, (study.id, study.best[0])) if study.best else None
    by_state = select(Trial.state, func.count()).filter_by(study_id=study.id).group_by(Trial.state)
    counts: dict[str, int] = dict(session.execute(by_state).all())
    budget = spec.get("budget", {})
    return StudySummary(
        **{name: getattr(study, name) for name in _SAME_IN_A_STUDY},
        project=study.project.name,
        objectives=[ObjectiveView.model_validate({"goal": None, **each}) for each in spec["objectives"]],
        sampler=None if study.outside else spec["sampler"]["name"],
        budget=BudgetView(
            trials=most_trials(spec) if not study.outside and grid_size(spec) else budget.get("trials"),
            seconds=budget.get("seconds"),
            failures=budget.get("failures"),
        ),
        parallelism=spec.get("parallelism"),
        counts=TrialCounts(total=sum(counts.values()), **counts),
        best_trial=trial_views(session, study, [best])[0] if best else None,
        task=_task_of(session, study),
        creator=study.creator.username if study.creator else None,
        elapsed_seconds=elapsed_seconds(study, utc_now()),
        revision=study.revision,
    )


def study_view(session: Session, study: Study) -> StudyView:
    runner = session.get(User, study.runner_id) if study.runner_id else None
    summary = dict(study_summary(session, study))
    return StudyView(**summary, spec=study.spec, best=study.best, runner=runner.username if runner else None)


def trial_views(session: Session, study: Study, trials: Sequence[Trial]) -> list[TrialView]:
    ids, names = (
        [each.run_id for each in trials if each.run_id],
        [one["metric"] for one in spec_of(study)["objectives"]],
    )
    uids: dict[int | None, str] = {}
    for start in range(0, len(ids), _IDS_IN_A_QUERY):
        found = select(Run.id, Run.uid).where(Run.id.in_(ids[start : start + _IDS_IN_A_QUERY]), NOT_DELETED)
        uids.update(session.execute(found).all())
    return [
        TrialView(
            **{name: getattr(trial, name) for name in _SAME_IN_A_TRIAL},
            values=[_number(trial.metrics[name]) if name in trial.metrics else None for name in names],
            metrics={name: _number(value) for name, value in trial.metrics.items()},
            run_id=uids.get(trial.run_id),
            started_at=trial.started_at,
            finished_at=trial.finished_at,
        )
        for trial in trials
    ]


def importance_view(study: Study) -> ImportanceView:
    if study.importance is None:
        cause = f"It is worked out once {LEAST_FOR_IMPORTANCE} trials have succeeded."
        return ImportanceView(objectives=[], trials=0, cause=cause)
    found = [ObjectiveImportance(metric=name, parameters=each) for name, each in study.importance["objectives"].items()]
    alike = None if found else "The trials do not differ enough to tell."
    return ImportanceView(objectives=found, trials=study.importance["trials"], cause=alike)


def _number(value: float) -> Number:
    return value if math.isfinite(value) else "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def _task_of(session: Session, study: Study) -> StudyTask | None:
    if study.run_id is None:
        return None
    if (
        run := session.execute(select(Run.uid, Run.name).filter_by(id=study.run_id).where(NOT_DELETED)).first()
    ) is None:
        return None
    node_id = session.scalar(select(RunNode.node_id).filter_by(run_id=study.run_id, number=study.node_number))
    return StudyTask(run_id=run.uid, run_name=run.name, node_id=node_id)
