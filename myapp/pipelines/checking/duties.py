"""Checks the tasks that the platform carries out, such as the study that a search's arguments describe."""

from collections.abc import Iterator

from cubeyard.workflow.duties import DUTIES
from cubeyard.workflow.validation.report import quote
from myapp.pipelines.checking.context import Context, Finding
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import TextValue
from myapp.templates.values import problem_with


def study_is_sound(context: Context, step: Step) -> Iterator[Finding]:
    """What is known only once it runs is judged then. A text that does not fit is left to the check of arguments."""
    if step.spec.kind != "search":
        return
    from cubeyard.tuning.forms import input_at, read_step  # few pipelines need it

    texts, unknown = {}, set()
    for argument in step.spec.arguments:
        value = step.texts.get(argument.name)
        if isinstance(value, TextValue) and value.text and not problem_with(argument, value.text):
            texts[argument.name] = value.text
        elif argument.required or (value is not None and value != TextValue(kind="text", text="")):
            unknown.add(argument.name)
    for problem in read_step(texts, "search").problems:
        name = input_at(problem.path)
        if name in texts and not (problem.severity == "warning" and unknown):
            yield Finding(f"arguments.{name}", problem.message, problem.fix, problem.severity)
        elif problem.path == ("trial",) and not unknown & {"code", "command", "pipeline"}:
            yield Finding(
                "arguments.code", "A search needs one thing to run.", "Give code or a command, or a pipeline."
            )
        elif not unknown:
            yield Finding(f"arguments.{name or 'trials'}", problem.message, problem.fix, problem.severity)


def duties_give_no_files(context: Context, step: Step) -> Iterator[Finding]:
    for name, value in step.files.items():
        source = context.tasks.get(value.task)
        spec = context.specs.get(source.template) if source else None
        if source and spec and spec.kind in DUTIES and value.output not in DUTIES[spec.kind].staged:
            verb = f"gives {quote(value.output)} as a value" if DUTIES[spec.kind].staged else "writes no file"
            yield Finding(f"inputs.{name}", f"{quote(source.name)} {verb}.", "Pass its output to an argument.")
