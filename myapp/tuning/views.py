"""What the API says about studies."""

from datetime import datetime
from typing import Any, Literal

from cubeyard.workflow.problems import Problem
from myapp.rest import Page, View
from myapp.tuning.models import StudyState, TrialState

Number = float | Literal["NaN", "Infinity", "-Infinity"]
"""JSON has no numbers for the last three."""


class ObjectiveView(View):
    metric: str
    direction: Literal["minimize", "maximize"]
    goal: float | None


class TrialCounts(View):
    total: int = 0
    pending: int = 0
    running: int = 0
    succeeded: int = 0
    pruned: int = 0
    failed: int = 0
    stopped: int = 0


class BudgetView(View):
    trials: int | None
    seconds: float | None
    failures: int | None
    """How many trials may fail."""


class StudyTask(View):
    run_id: str
    run_name: str
    node_id: str | None


class TrialView(View):
    number: int
    state: TrialState
    reason: str | None
    cause: str | None
    """Why it waits, failed, or was pruned or stopped."""
    parameters: dict[str, str]
    """The texts that its run was given."""
    values: list[Number | None]
    """One for each objective, in their order. Until it has succeeded, what it has reported so far."""
    metrics: dict[str, Number]
    """By name, the objectives and the additional metrics that it reported."""
    last_step: int | None
    run_id: str | None
    """Null once the run is deleted, and in an outside study."""
    outside_key: str | None
    started_at: datetime
    finished_at: datetime | None


class StudySummary(View):
    id: int
    project: str
    name: str
    state: StudyState
    reason: str | None
    cause: str | None
    """Why it waits or ended."""
    next_step: str | None
    objectives: list[ObjectiveView]
    sampler: str | None
    """Null in an outside study."""
    budget: BudgetView
    parallelism: int | None
    counts: TrialCounts
    best_trial: TrialView | None
    """With several objectives, the trial of the Pareto front that is best in the first."""
    outside: bool
    """Another program runs its trials, so it cannot be steered here."""
    task: StudyTask | None
    """The task of a run that it belongs to."""
    creator: str | None
    created_at: datetime
    finished_at: datetime | None
    elapsed_seconds: float
    """Pauses do not count."""
    revision: int
    """Rises with each change of the study or of a trial."""


class StudyView(StudySummary):
    spec: dict[str, Any]
    """Its document, with the seed that it uses."""
    best: list[int]
    """The number of the best trial, or those of the Pareto front."""
    runner: str | None
    """As whom its trials run."""


class StudyCheck(View):
    problems: list[Problem]
    """Errors and warnings. Without errors, the study can be made."""


class TrialPage(Page[TrialView]):
    revision: int
    """The study's. Give that of the first page as `since` to get only what has changed."""


class StudyUpdate(View):
    study: StudyView
    trials: list[TrialView]
    """Those that have changed."""


class BestSoFar(View):
    metric: str
    numbers: list[int]
    """The trials that were better than all before them."""
    values: list[float]


class BestTrials(View):
    trials: list[TrialView]
    """The best, or the Pareto front in the order of the first objective."""
    history: list[BestSoFar]
    """One for each objective."""


class TrialCurve(View):
    number: int
    state: TrialState
    steps: list[int]
    values: list[float | None]
    """Null for NaN and the infinities."""


class TrialCurves(View):
    metric: str
    curves: list[TrialCurve]
    total: int
    """How many trials have a curve."""


class Axis(View):
    name: str
    role: Literal["parameter", "objective"]
    scale: Literal["linear", "log", "category"]
    categories: list[str]


class Line(View):
    number: int
    values: list[float | None]
    """One for each axis. On a scale of categories, the place among them."""


class Coordinates(View):
    axes: list[Axis]
    lines: list[Line]
    """Of the trials that succeeded."""


class ObjectiveImportance(View):
    metric: str
    parameters: dict[str, float]
    """Shares that add up to 1, the largest first."""


class ImportanceView(View):
    objectives: list[ObjectiveImportance]
    trials: int
    """How many it rests on."""
    cause: str | None
    """Why there is none, or none yet."""
