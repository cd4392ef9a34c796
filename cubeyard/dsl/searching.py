"""`dsl.search`"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from cubeyard.dsl.compiling import compile
from cubeyard.dsl.factories import Component
from cubeyard.dsl.functions import TaskFunction
from cubeyard.dsl.handles import Task, add_leaf
from cubeyard.dsl.job_templates import WaitingWork
from cubeyard.dsl.mistakes import PipelineError, here, suggest
from cubeyard.dsl.parameters import parameter_text, travelling
from cubeyard.dsl.pipelines import Pipeline
from cubeyard.dsl.runtime.launcher import MismatchError, describe, parse
from cubeyard.dsl.signatures import NO_DEFAULT, Input, typed
from cubeyard.dsl.sources import Constant, Located, Source
from cubeyard.dsl.tree import Declared, Leaf, trace_for
from cubeyard.dsl.trials import OBJECTIVE, Trial
from cubeyard.dsl.value_types import Type, common_type, head, may_fit, type_of_value, without_none
from cubeyard.dsl.values import constant
from cubeyard.tuning.reading import read_study
from cubeyard.tuning.spec import KIND, MAX_CHOICES, PrunerName, SamplerName
from cubeyard.tuning.steps import ARGUMENT_INPUT, STUDY_INPUT
from cubeyard.tuning.values import choice_text
from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import FieldPath

_RESULTS: dict[str, Type] = {"value": "float", "trial": "int", "run": "str", "study": "int"}


@dataclass(frozen=True)
class Range:
    """Numbers from `min` to `max`, both included. They are whole if the argument that takes them is an int."""

    min: float
    max: float
    step: float | None = None
    log: bool = False


def search(
    target: TaskFunction[..., Any] | Pipeline | Component,
    space: Mapping[str, Range | Sequence[Any]],
    *,
    arguments: Mapping[str, Any] | None = None,
    metric: str = "output",
    direction: Literal["minimize", "maximize"] = "minimize",
    goal: Any = None,
    trials: Any = None,
    timeout: float | timedelta | None = None,
    failures: Any = None,
    parallelism: Any = None,
    sampler: SamplerName = "tpe",
    pruner: PrunerName | None = None,
    seed: Any = None,
    name: str | None = None,
) -> Task:
    """Adds a task that runs a study of `target`. Its `.output` is a dict of the best parameters.

    `space` gives a Range or a list of choices for each argument that is searched, and `arguments` the others.
    `metric` names one of the target's outputs, or else a metric that it logs.
    """
    trace_for("dsl.search")
    if not isinstance(target, TaskFunction | Pipeline | Component):
        here().refuse("dsl.search takes a task's function, a pipeline or a component.", "Pass it without calling it.")
    if not isinstance(space, Mapping) or not isinstance(arguments := arguments or {}, Mapping):
        here().refuse("The space and the arguments of dsl.search are dicts, by the names of arguments.")
    trial = Trial(target, [*space, *arguments], metric)
    inputs = {each.name: each for each in trial.target_inputs}
    _check_names(trial.name, inputs, space, arguments)
    parameters = {each: _parameter(inputs[each], given, trial.name) for each, given in space.items()}
    study: dict[str, Any] = {
        "kind": KIND,
        "name": name or trial.name[:64],
        "parameters": parameters,
        "objectives": [{"metric": metric, "direction": direction}],
        "sampler": {"name": sampler},
        "pruner": pruner and {"name": pruner},
        "budget": {"seconds": timeout.total_seconds() if isinstance(timeout, timedelta) else timeout},
        "trial": {"workflow": compile(trial), "arguments": dict.fromkeys(arguments, "")},
        "metrics": {"source": "output", "output": OBJECTIVE} if trial.returns_objective else None,
    }
    numbers = {"goal": goal, "trials": trials, "failures": failures, "parallelism": parallelism, "seed": seed}
    sources = {
        each: typed(given, Input(each, "float" if each == "goal" else "int"), "dsl.search")
        for each, given in numbers.items()
        if given is not None
    }
    _check(study, sources)
    sources |= {
        f"{ARGUMENT_INPUT}{each}": _argument(inputs[each], given, trial.name) for each, given in arguments.items()
    }
    fields = tuple((each, _type_of(parameter), True) for each, parameter in parameters.items())
    leaf = Leaf(
        name="search",
        work=WaitingWork({}),
        arguments={STUDY_INPUT: constant(json.dumps(study)), **sources},
        declared={each: Declared(kind) for each, kind in {"output": ("dict", "any", fields), **_RESULTS}.items()},
    )
    return Task(add_leaf(leaf, {"name": name} if name else {}, "dsl.search"))


def _check_names(title: str, inputs: Mapping[str, Input], space: Mapping[str, Any], fixed: Mapping[str, Any]) -> None:
    faults = [
        (f"{title} has no argument {each!r}.", suggest(each, inputs, f"It takes: {', '.join(inputs) or 'nothing'}."))
        for each in (*space, *fixed)
        if each not in inputs
    ]
    faults += [(f"{each!r} is both searched and fixed.", "Remove one of the two.") for each in space if each in fixed]
    faults = faults or [
        (f"{title} needs a value for {each!r}.", "Put it into space or arguments.")
        for each, wanted in inputs.items()
        if wanted.default is NO_DEFAULT and each not in (*space, *fixed)
    ]
    if faults:
        raise PipelineError([here().problem(*fault) for fault in faults])


def _parameter(wanted: Input, given: object, title: str) -> dict[str, Any]:
    what, kind = f"The argument {wanted.name} of {title}", travelling(wanted.type)
    if isinstance(given, Range):
        if not may_fit("int", kind):
            here().refuse(f"{what} is {describe(kind)}, so it cannot take a Range.", "List its choices.")
        are_whole = all(type(each) is int for each in (given.min, given.max, given.step or 1))
        is_int = not may_fit("float", kind) or (are_whole and head(without_none(kind)) != "float")
        fields = {"type": "int" if is_int else "float", "min": given.min, "max": given.max}
        return fields | {"step": given.step, "log": given.log or None}
    if not isinstance(given, list | range):
        here().refuse(f"{what} is searched over a {type(given).__name__}.", "Give dsl.Range(min, max), or a list.")
    for value in given[:MAX_CHOICES]:
        try:
            parameter_text(value, kind, what)
            if parse(choice_text(value), kind, what) != value:
                here().report(
                    f"{what} cannot tell the choice {value!r} from a text that reads the same.", "Use another."
                )
        except MismatchError as error:
            here().refuse(f"{error}.", "Its choices must be known now, and be of its type.")
    return {"type": "choice", "values": list(given[: MAX_CHOICES + 1])}


def _type_of(parameter: Mapping[str, Any]) -> Type:
    kind: Type = parameter["type"]
    return common_type(map(type_of_value, parameter["values"])) if kind == "choice" else kind


def _argument(wanted: Input, given: object, title: str) -> Source:
    source = typed(given, wanted, title)
    if isinstance(source, Located):
        return source.text
    if source.is_file:
        message = f"Each trial is a run of its own, so {wanted.name} cannot be a file that another task wrote."
        here().refuse(message, "Write it to a workspace, and pass its path.")
    try:
        return (
            constant(parameter_text(source.value, wanted.type, wanted.name)) if isinstance(source, Constant) else source
        )
    except MismatchError as error:
        here().refuse(f"{error}.")


def _check(study: Mapping[str, Any], numbers: Mapping[str, Source]) -> None:
    """A number that is known only when the pipeline runs is judged then."""
    known = {name: each.value if isinstance(each, Constant) else 1 for name, each in numbers.items()}
    whole = {
        **study,
        "objectives": [{**study["objectives"][0], "goal": known.get("goal")}],
        "sampler": {**study["sampler"], "seed": known.get("seed")},
        "budget": {**study["budget"], "trials": known.get("trials"), "failures": known.get("failures")},
        "parallelism": known.get("parallelism"),
    }
    problems = [each for each in read_study(Document(whole)).problems if each.severity == "error"]
    if problems:
        fixes: dict[FieldPath, str] = {("budget",): "Give trials= or timeout=."}
        raise PipelineError([here().problem(each.message, fixes.get(each.path, each.fix)) for each in problems])
