"""Checks a template's gang, as far as it does not depend on a task's arguments."""

from collections.abc import Iterator

from cubeyard.workflow.gangs import gang_errors
from cubeyard.workflow.problems import Problem
from myapp.templates.spec import TemplateSpec


def gang_problems(spec: TemplateSpec) -> Iterator[Problem]:
    if spec.gang is None:
        return
    if spec.kind != "container" or spec.use_entrypoint:
        yield Problem("A gang needs a command for its members.", "Give it one, or remove the gang.", path=("gang",))
    paths = {name: path for name, _, path in spec.gang.annotations()}
    known = {name: part if isinstance(part, str) else "{{}}" for name, part, _ in spec.gang.annotations()}
    for error in gang_errors(known):
        yield Problem(error.sentence, error.fix, path=paths[error.annotation])
