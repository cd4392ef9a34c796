"""Finds all that is wrong with a graph. Each check is a small function named for what it ensures."""

from collections.abc import Iterator

from cubeyard.workflow.validation.report import quote
from myapp.pipelines.checking import duties, gangs, options, settings, structure, wiring
from myapp.pipelines.checking.context import Context, Finding
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import GraphProblem, GraphTask

MAX_PROBLEMS = 5000
_OF_PIPELINE = (
    settings.has_tasks,
    settings.parameters_are_sound,
    settings.variables_are_sound,
    settings.parallelism_is_sound,
)
_OF_STRUCTURE = (structure.names_are_distinct, structure.upstream_tasks_exist, structure.has_no_cycle)
_OF_TASK = (
    wiring.needs_are_met,
    wiring.references_resolve,
    wiring.texts_fit,
    wiring.inputs_are_files,
    options.template_is_current,
    options.command_can_be_built,
    options.resources_are_quantities,
    options.accelerator_is_sound,
    gangs.gang_is_possible,
    duties.study_is_sound,
    duties.duties_give_no_files,
    options.mounts_are_sound,
    options.limits_are_in_range,
    options.options_apply,
    options.cache_can_hit,
)


def check_graph(context: Context) -> list[GraphProblem]:
    """Errors come first."""
    errors: list[GraphProblem] = []
    warnings: list[GraphProblem] = []
    for task, finding in _findings(context):
        kept = errors if finding.severity == "error" else warnings
        if len(kept) < MAX_PROBLEMS:
            kept.append(GraphProblem(task=task.id if task else None, **finding._asdict()))
        if len(errors) == MAX_PROBLEMS:
            break
    return [*errors, *warnings][:MAX_PROBLEMS]


def has_errors(problems: list[GraphProblem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def _findings(context: Context) -> Iterator[tuple[GraphTask | None, Finding]]:
    yield from ((None, finding) for check in _OF_PIPELINE for finding in check(context))
    yield from (found for check in _OF_STRUCTURE for found in check(context))
    for task in context.graph.tasks:
        for finding in _task_findings(context, task):
            yield task, finding._replace(severity="warning") if task.skip else finding


def _task_findings(context: Context, task: GraphTask) -> Iterator[Finding]:
    ref = task.template
    if ref not in context.specs:
        message = f"There is no version {ref.version} of the {ref.scope} template {quote(ref.name)}."
        yield Finding("template", message, "Choose another template.")
        return
    step = Step(task, context.specs[ref])
    yield from (finding for check in _OF_TASK for finding in check(context, step))
