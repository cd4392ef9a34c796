"""What a study's charts are drawn from."""

import math
from array import array
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from cubeyard.tuning.spec import Parameter
from cubeyard.tuning.values import choice_texts
from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.runs.metrics.series import Series
from myapp.tuning.axes import axes_of
from myapp.tuning.budgets import spec_of
from myapp.tuning.changing import best_trials, costs_of
from myapp.tuning.metrics.reports import wanted_metrics
from myapp.tuning.models import UNDER_WAY, Study, Trial
from myapp.tuning.presenting import trial_views
from myapp.tuning.tables import trials_of
from myapp.tuning.views import Axis, BestSoFar, BestTrials, Coordinates, Line, TrialCurve, TrialCurves

MOST_CURVES = 100
_POINTS_OF_A_CURVE = 250


def best_of(session: Session, study: Study) -> BestTrials:
    objectives = spec_of(study)["objectives"]
    history = [BestSoFar(metric=each["metric"], numbers=[], values=[]) for each in objectives]
    lowest = [math.inf] * len(objectives)
    for trial in _succeeded(session, study):
        for place, (line, cost) in enumerate(zip(history, costs_of(trial, objectives), strict=True)):
            if cost < lowest[place]:
                lowest[place] = cost
                line.numbers.append(trial.number)
                line.values.append(trial.metrics[line.metric])
    return BestTrials(trials=trial_views(session, study, best_trials(session, study)), history=history)


def curves_of(session: Session, study: Study, metric: str | None, numbers: Sequence[int]) -> TrialCurves:
    """Without numbers: the best trials, then those under way, then the latest."""
    known = wanted_metrics(spec_of(study))
    if (metric := metric or known[0]) not in known:
        raise NotFoundError(f"The study records no metric {excerpt(metric)!r}. It has: {', '.join(known)}.")
    drawn = select(Trial.number, Trial.state).where(Trial.study_id == study.id, Trial.last_step.is_not(None))
    states, best = dict(session.execute(drawn).all()), set(study.best)
    chosen = numbers or sorted(states, key=lambda n: (n not in best, states[n] not in UNDER_WAY, -n))[:MOST_CURVES]
    rows = trials_of(study).where(Trial.number.in_(chosen)).options(undefer(Trial.curves)).order_by(Trial.number)
    curves = [_curve(trial, metric) for trial in session.scalars(rows) if metric in trial.curves]
    return TrialCurves(metric=metric, curves=curves, total=len(states))


def coordinates_of(session: Session, study: Study) -> Coordinates:
    spec, trials = spec_of(study), _succeeded(session, study)
    axes = [_axis(name, each) for name, each in axes_of(spec, [trial.parameters for trial in trials]).items()]
    places = {axis.name: {text: place for place, text in enumerate(axis.categories)} for axis in axes}
    metrics = [each["metric"] for each in spec["objectives"]]

    def line(trial: Trial) -> Line:
        texts = {name: trial.parameters[name] for name in places}
        values = [places[name][text] if places[name] else float(text) for name, text in texts.items()]
        return Line(number=trial.number, values=[*values, *(trial.metrics[name] for name in metrics)])

    axes += [Axis(name=name, role="objective", scale="linear", categories=[]) for name in metrics]
    return Coordinates(axes=axes, lines=list(map(line, trials)))


def _succeeded(session: Session, study: Study) -> Sequence[Trial]:
    return session.scalars(trials_of(study, ["succeeded"]).order_by(Trial.number)).all()


def _curve(trial: Trial, metric: str) -> TrialCurve:
    steps, values = trial.curves[metric]
    series = Series(array("q", steps), array("d", values)).thinned(_POINTS_OF_A_CURVE)
    shown = [value if math.isfinite(value) else None for value in series.values]
    return TrialCurve(number=trial.number, state=trial.state, steps=series.steps.tolist(), values=shown)


def _axis(name: str, parameter: Parameter) -> Axis:
    if parameter["type"] == "choice":
        return Axis(name=name, role="parameter", scale="category", categories=choice_texts(parameter))
    return Axis(name=name, role="parameter", scale="log" if parameter.get("log") else "linear", categories=[])
