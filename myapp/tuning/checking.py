"""Finds what would keep a valid document's trials from running here, before any of them starts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import PurePosixPath

from sqlalchemy.orm import Session

from cubeyard.dsl.literals import is_marked
from cubeyard.tuning.commands import PLACEHOLDER
from cubeyard.tuning.spec import Parameter, StudySpec
from cubeyard.tuning.values import choice_texts, drawn_text
from cubeyard.workflow.problems import FieldPath, InvalidDocumentError, Problem
from myapp.accounts.actors import Actor
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, InvalidInputError, NotFoundError
from myapp.names import check_name
from myapp.pipelines.content import content_of
from myapp.pipelines.keeping import require_version
from myapp.pipelines.models import Pipeline
from myapp.pipelines.parameters import parameter_problems
from myapp.projects.access import require_project
from myapp.runs.queueing.destinations import candidates_for
from myapp.storage import Storage
from myapp.tuning.budgets import spec_of
from myapp.tuning.keeping import draft_study
from myapp.tuning.models import Study
from myapp.tuning.preparing import destination_of, prepare_trial

_REWRITTEN = ("{{", "$$", "$(")
_SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh")
_SCRIPT_FLAG = re.compile(r"-[A-Za-z]*c[A-Za-z]*")
_TAKES_A_WORD = re.compile(r"[-+][A-Za-z]*[oO][A-Za-z]*|--rcfile|--init-file")
_PLAIN_WORD = re.compile(r"[\w@%+=:,./-]+")


def check_study(session: Session, storage: Storage, actor: Actor, project: str, spec: StudySpec) -> list[Problem]:
    """The slow half of making a study, which only reads. Returns the warnings, or raises InvalidDocumentError."""
    candidates_for(session, require_project(session, actor, project, "developer"), destination_of(spec))
    problems = list(_setting_problems(spec))
    try:
        problems += _trial_problems(session, storage, actor, draft_study(session, actor, project, spec))
    except InvalidDocumentError as error:
        problems += [_within_trial(spec, each) for each in error.problems]
    except (InvalidInputError, NotFoundError, ConflictError) as error:
        problems += [_of_value(spec, each) for each in error.problems] or [Problem(str(error), path=_trial_path(spec))]
    if errors := [each for each in problems if each.severity == "error"]:
        raise InvalidDocumentError(dict.fromkeys(errors))
    return problems


def checked_values(spec: StudySpec) -> dict[str, str]:
    """Those with which a trial could be made when the study was."""
    return {name: _samples(each)[0] for name, each in spec["parameters"].items()}


def _setting_problems(spec: StudySpec) -> Iterator[Problem]:
    if "experiment" in spec:
        try:
            check_name("experiment", spec["experiment"])
        except InvalidInputError as error:
            yield Problem(str(error), path=("experiment",))
    if spec.get("sampler", {}).get("name") == "gp" and find_spec("torch") is None:
        fix = "Install Cubeyard with its `gp` extra, or choose tpe."
        yield Problem("Gaussian-process search needs PyTorch, which the server lacks.", fix, path=("sampler", "name"))


def _trial_problems(session: Session, storage: Storage, actor: Actor, study: Study) -> list[Problem]:
    spec = spec_of(study)
    samples = {name: _samples(each) for name, each in spec["parameters"].items()}
    checked = prepare_trial(session, storage, actor, study, 0, checked_values(spec))
    has_default_image = "command" in spec["trial"] and "image" not in spec["trial"]
    warnings = [each for each in checked.prepared.warnings if not (has_default_image and each.path[-1:] == ("image",))]
    problems = [_within_trial(spec, each) for each in warnings]
    problems += _pasted(spec["trial"].get("command", ()), samples)
    if "command" not in spec["trial"] and not is_marked(checked.prepared.workflow["metadata"].get("annotations")):
        problems += _rewritten(samples)
    if study.pipeline_id:
        pipeline = session.get_one(Pipeline, study.pipeline_id)
        content = content_of(require_version(session, pipeline, spec["trial"]["version"]))
        for place in range(1, max(map(len, samples.values()))):
            values = {name: texts[min(place, len(texts) - 1)] for name, texts in samples.items()}
            faults = parameter_problems(content, spec["trial"].get("arguments", {}) | values)
            problems += [_of_value(spec, each) for each in faults]
    return problems


def _samples(parameter: Parameter) -> list[str]:
    if parameter["type"] == "choice":
        return choice_texts(parameter)
    return [drawn_text(parameter, parameter["min"]), drawn_text(parameter, parameter["max"])]


def _pasted(command: Sequence[str], samples: dict[str, list[str]]) -> Iterator[Problem]:
    """A number or a plain word means the same to a shell, and nothing else may become a part of its script."""
    for place in _places_of_scripts(command):
        for name in PLACEHOLDER.findall(command[place]):
            texts = samples.get(name.removeprefix("parameters."), ()) if name.startswith("parameters.") else ()
            if name == "trial.parameters" or not all(map(_PLAIN_WORD.fullmatch, texts)):
                message = f"The shell would read the value of {{{{{name}}}}} as a part of its script."
                fix = 'Put the placeholder in trial.env, and write "$NAME" in the script.'
                yield Problem(message, fix, path=("trial", "command", place))


def _places_of_scripts(command: Sequence[str]) -> Iterator[int]:
    """A script is the first word after a shell's options, if `-c` is among them."""
    words = iter(enumerate(command))
    for _, program in words:
        has_script = False
        for place, word in words if PurePosixPath(program).name in _SHELLS else ():
            if not word.startswith(("-", "+")):
                yield from [place] * has_script
                break
            has_script |= bool(_SCRIPT_FLAG.fullmatch(word))
            if _TAKES_A_WORD.fullmatch(word):
                next(words, None)


def _rewritten(samples: dict[str, list[str]]) -> Iterator[Problem]:
    for name, texts in samples.items():
        if text := next((text for text in texts if any(mark in text for mark in _REWRITTEN)), None):
            message = f"A hand-written Workflow would rewrite the value {excerpt(text, 60)!r}."
            fix = "Leave out {{, $$ and $(, or make the trial a command or a pipeline of the editor or the SDK."
            yield Problem(message, fix, path=("parameters", name, "values"))


def _trial_path(spec: StudySpec) -> FieldPath:
    return ("trial", next(kind for kind in ("command", "workflow", "pipeline") if kind in spec["trial"]))


def _within_trial(spec: StudySpec, problem: Problem) -> Problem:
    inner = problem.path if "workflow" in spec["trial"] else ()
    return replace(problem, file="", line=None, path=(*_trial_path(spec), *inner))


def _of_value(spec: StudySpec, problem: Problem) -> Problem:
    """A pipeline's form blames its own field."""
    if problem.path[:2] != ("body", "parameters"):
        return _within_trial(spec, problem)
    name = problem.path[-1]
    path = ("parameters", name) if name in spec["parameters"] else ("trial", "arguments", name)
    return replace(problem, message=f"{name}: {problem.message}", path=path)
