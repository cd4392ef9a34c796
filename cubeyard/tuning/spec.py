"""A study's document. It is plain JSON, and is stored as it stands here, so no name may change."""

from typing import Annotated, Any, Final, Literal, Required, TypedDict

KIND: Final = "Study"

MAX_PARAMETERS = 200
MAX_CHOICES = 1000
MAX_OBJECTIVES = 8
MAX_TRIALS = 100_000
MAX_PARALLELISM = 256
MAX_NAME_LENGTH = 128
MAX_FILES_BYTES = 100_000
MAX_SEED = 2**32 - 1
LARGEST_INTEGER = 2**53
"""Samplers compute with floats, which hold whole numbers exactly up to here."""

SamplerName = Literal["tpe", "random", "grid", "cmaes", "gp", "sobol"]
PrunerName = Literal["median", "hyperband"]
Strategy = Literal["latest", "min", "max"]
Text = Annotated[str, "item"]
"""May be written as a number or a boolean, and is text once read."""


class Parameter(TypedDict, total=False):
    type: Required[Literal["float", "int", "choice"]]
    min: float
    max: float
    """Both ends belong to the range."""
    step: float
    """Counted from `min`. With `log`, a value is drawn on that scale and then rounded to a step."""
    log: bool
    values: list[Any]
    """Of a choice: any JSON values. A trial gets a text as it is, and anything else as JSON."""


class Objective(TypedDict, total=False):
    metric: Required[str]
    direction: Required[Literal["minimize", "maximize"]]
    goal: float
    """The study ends once a trial reaches it."""
    strategy: Strategy
    """Which of a trial's reports counts. The latest, if absent."""


class Metrics(TypedDict, total=False):
    source: Literal["log", "file", "output"]
    """The log, if absent."""
    path: str
    """Of the file that a command, or a Workflow's one container, writes."""
    output: str
    """The output parameter or artifact that holds them."""
    format: Literal["text", "json"]
    """`name=value` pairs, if absent, or one JSON object a line."""
    filters: list[str]
    """Regular expressions that replace `name=value`. Their first group is the name, and the second the value."""
    additional: list[str]
    """Metrics to record beside the objectives."""


class Sampler(TypedDict, total=False):
    name: SamplerName
    """TPE, if absent."""
    seed: int
    startupTrials: int
    """How many are drawn at random first."""


class Pruner(TypedDict, total=False):
    name: Required[PrunerName]
    startupTrials: int
    """Median: how many trials must have succeeded before any is pruned."""
    warmupSteps: int
    """Median: no trial is pruned before this step."""
    minSteps: int
    maxSteps: int
    reductionFactor: int
    """The last three are Hyperband's."""


class Budget(TypedDict, total=False):
    """Whichever is used up first ends the study. Only a grid may have neither trials nor seconds."""

    trials: int
    seconds: float
    failures: int
    """How many trials may fail. One more fails the study."""


class Resources(TypedDict, total=False):
    cpu: Annotated[str, "quantity"]
    memory: Annotated[str, "quantity"]
    gpu: Annotated[str, "quantity"]


class TrialSpec(TypedDict, total=False):
    """One of `command`, `workflow` and `pipeline`, each with the fields that follow it."""

    command: list[Text]
    """Its words, and the values of `env`, may hold placeholders."""
    image: str
    env: dict[str, Text]
    resources: Resources
    files: dict[str, str]
    """By relative path, the texts of files that are put in the command's working directory."""
    nni: bool
    """The command's `import nni` gets the trial's parameters and reports its results."""
    nniSpace: dict[str, Any]
    """A search space of NNI's with nested choices, by which the parameters are nested again."""

    workflow: dict[str, Any]
    """It gets each of the study's parameters as its own parameter of that name, and so does a pipeline."""
    library: list[dict[str, Any]]
    """The templates that it refers to."""

    pipeline: str
    version: int
    """The latest, if absent."""

    arguments: dict[str, Text]
    """For the other parameters of a Workflow or a pipeline. They are the same in each trial."""


class StudySpec(TypedDict, total=False):
    kind: Required[Literal["Study"]]
    name: Required[str]
    description: str
    parameters: Required[dict[str, Parameter]]
    objectives: Required[list[Objective]]
    metrics: Metrics
    sampler: Sampler
    pruner: Pruner
    budget: Budget
    parallelism: int
    """1, if absent."""
    trial: Required[TrialSpec]
    cluster: str
    groups: list[str]
    priority: int
    experiment: str
    """The last four are those of each trial's run."""
