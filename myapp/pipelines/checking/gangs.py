"""Checks the gang that a task's arguments make of its template's."""

from collections.abc import Iterator

from cubeyard.workflow.gangs import gang_annotations, gang_errors
from myapp.pipelines.checking.context import Context, Finding
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import TextValue
from myapp.templates.values import problem_with


def gang_is_possible(context: Context, step: Step) -> Iterator[Finding]:
    """A text that does not fit its argument is left to the check of arguments."""
    if step.spec.gang is None:
        return
    arguments = {each.name: each for each in step.spec.arguments}
    texts, fields = {}, {}
    for name, part, _ in step.spec.gang.annotations():
        if isinstance(part, str):
            texts[name] = part
            continue
        value = step.texts.get(part.input_value)
        if isinstance(value, TextValue) and not problem_with(arguments[part.input_value], value.text):
            texts[name], fields[name] = value.text, f"arguments.{part.input_value}"
    for error in gang_errors(gang_annotations(texts)):
        field = fields.get(error.annotation) or next(iter(fields.values()), "template")
        yield Finding(field, error.sentence, error.fix)
