"""`cubeyard sizing`"""

from typing import Annotated

import typer

from myapp.cli.calling import AtHome, Routes, checked, routes
from myapp.cli.listing import show
from myapp.cli.pipelines import pipeline_id
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, table
from myapp.cli.schedules.common import ScheduleName, find_schedule
from myapp.errors import InvalidInputError
from myapp.monitoring.settling import settle_ended_runs
from myapp.projects.models import DEFAULT_PROJECT
from myapp.rest import PageQuery
from myapp.schedules.api import sizing as api
from myapp.sizing.amounts import CORE, RESOURCES, Resource, measured
from myapp.sizing.api import SizingQuery, recommend_sizes
from myapp.sizing.evidence import RUNS_USED
from myapp.sizing.views import ResourceAdvice, ScheduleSizing, SizeChange, SizingInput, TaskAdvice

sizing = typer.Typer(no_args_is_help=True, help="Recommend the CPU and memory of tasks, and let schedules apply that.")

_Bounds = Annotated[
    str | None, typer.Option(metavar="MIN:MAX", callback=as_text, help="Its bounds, or `off` to leave it alone.")
]
_HEADS = ("TASK", "RESOURCE", "ASKS", "RECOMMENDED", "RUNS", "MEDIAN", "P95", "PEAK", "SAVING A RUN", "NOTE")
_OBSTACLES = {
    "several_containers": "has several containers",
    "pod_level": "is sized by podSpecPatch or podResources",
    "computed": "computes its resources",
    "gang_roles": "its roles have their own sizes",
}


@sizing.command()
def recommend(
    pipeline: Annotated[str, typer.Argument(metavar="PIPELINE", callback=as_text, help="The pipeline's name.")],
    version: Annotated[int | None, typer.Option(metavar="N", min=1, help="Compare with this version.")] = None,
    project: Project = DEFAULT_PROJECT,
    as_json: ListJson = False,
) -> None:
    """Show what each task of a pipeline should ask for, with the evidence."""
    with routes() as opened:
        if isinstance(opened, AtHome):
            settle_ended_runs(opened.installation.database)
        number = pipeline_id(opened, project, pipeline)
        found = opened.call(recommend_sizes, project, number, SizingQuery(version=version))
    if as_json:
        print_json(found.model_dump(mode="json"))
    elif found.tasks:
        rows = (_advice_row(task, resource, found.min_runs) for task in found.tasks for resource in RESOURCES)
        print_lines(table([_HEADS, *rows]))
    else:
        remark(f"Version {found.version} cannot run, or has no task that runs a container.")


@sizing.command()
def enable(
    schedule: ScheduleName,
    cpu: _Bounds = None,
    memory: _Bounds = None,
    min_runs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=RUNS_USED, help="The runs that a change needs. At first, 5.")
    ] = None,
    project: Project = DEFAULT_PROJECT,
) -> None:
    """Let a schedule size its tasks, as in --cpu 100m:4 --memory 128Mi:16Gi. What is not given stays."""
    with routes() as opened:
        bounds = {name: _bounds(name, text) for name, text in (("cpu", cpu), ("memory", memory)) if text is not None}
        _change(opened, project, schedule, enabled=True, **bounds, **({"min_runs": min_runs} if min_runs else {}))
    remark(f"Schedule {schedule} sizes its tasks from its next run on.")


@sizing.command()
def disable(schedule: ScheduleName, project: Project = DEFAULT_PROJECT) -> None:
    """Give a schedule's runs the pipeline's own sizes again."""
    with routes() as opened:
        _change(opened, project, schedule, enabled=False)
    remark(f"The runs of schedule {schedule} ask for what the pipeline does.")


@sizing.command("show")
def show_sizing(schedule: ScheduleName, project: Project = DEFAULT_PROJECT, as_json: ListJson = False) -> None:
    """Show a schedule's bounds, and the sizes that differ from the pipeline's."""
    with routes() as opened:
        found = opened.call(api.read_schedule_sizing, project, find_schedule(opened, project, schedule).id)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        print_lines(_described(found))


@sizing.command()
def changes(
    schedule: ScheduleName,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="At most so many.")] = 50,
    project: Project = DEFAULT_PROJECT,
    as_json: ListJson = False,
) -> None:
    """List the changes that a schedule made, newest first."""
    with routes() as opened:
        number = find_schedule(opened, project, schedule).id
        found = opened.call(api.list_size_changes, project, number, PageQuery(limit=limit)).items
    heads = ("ID", "TIME", "TASK", "RESOURCE", "FROM", "TO", "CAUSE")
    show(found, as_json, heads, _change_row, f"Schedule {schedule} has changed no size.")


@sizing.command()
def undo(
    schedule: ScheduleName,
    change: Annotated[int, typer.Argument(metavar="CHANGE", min=1, max=2**63 - 1, help="The change's id.")],
    project: Project = DEFAULT_PROJECT,
) -> None:
    """Bring back the size before a change. For 30 days only a new OOM kill changes it again."""
    with routes() as opened:
        undone = opened.call(api.undo_size_change, project, find_schedule(opened, project, schedule).id, change)
    remark(f"The {undone.resource} of {undone.title} is {undone.before or 'not asked for'} again.")


def _change(opened: Routes, project: str, schedule: str, **fields: object) -> None:
    number = find_schedule(opened, project, schedule).id
    present = opened.call(api.read_schedule_sizing, project, number).model_dump(exclude={"sizes"})
    opened.call(api.set_schedule_sizing, project, number, checked(SizingInput, **present | fields))


def _bounds(name: str, text: str) -> dict[str, str] | None:
    least, colon, most = text.partition(":")
    if not colon and text != "off":
        raise InvalidInputError(f"--{name} {text!r} is neither `off` nor of the form MIN:MAX.")
    return {"min": least, "max": most} if colon else None


def _advice_row(task: TaskAdvice, resource: Resource, min_runs: int) -> tuple[str, ...]:
    advice: ResourceAdvice = getattr(task, resource)
    scale, amounts = CORE if resource == "cpu" else 1, (advice.median, advice.p95, advice.peak)
    figures = ("-" if each is None else measured(resource, scale * each) for each in amounts)
    unit, starved = ("core-h", "held at its limit") if resource == "cpu" else ("GiB-h", "out of memory")
    notes = [
        advice.starved_runs and f"{starved} in {advice.starved_runs}",
        not advice.recommended and task.obstacle != "gang_roles" and f"needs {min_runs} runs",
        task.items > 1 and f"up to {task.items} items a run",
        task.is_gang and advice.recommended and "for each member",
        task.obstacle and _OBSTACLES[task.obstacle],
    ]
    saving = "-" if advice.saving is None else f"{advice.saving:z.3f} {unit}"
    sizes = (advice.request or "-", advice.recommended or "-")
    return task.title, resource, *sizes, str(advice.runs), *figures, saving, "; ".join(map(str, filter(None, notes)))


def _described(found: ScheduleSizing) -> list[str]:
    cpu, memory = (f"{each.min} to {each.max}" if each else "left alone" for each in (found.cpu, found.memory))
    state = "on" if found.enabled else "off"
    facts = table([("Right-sizing:", state), ("CPU:", cpu), ("Memory:", memory), ("Runs needed:", str(found.min_runs))])
    rows = [
        (size.title, size.resource, size.declared or "-", size.request or "-", local_time(end) if end else "")
        for size in found.sizes
        for end in [size.rests_until]
    ]
    return [*facts, "", *table([("TASK", "RESOURCE", "PIPELINE", "SCHEDULE", "RESTS UNTIL"), *rows])] if rows else facts


def _change_row(change: SizeChange) -> tuple[str, ...]:
    cause = f"Undone. {change.cause}" if change.undone_at else change.cause
    when = local_time(change.created_at)
    return str(change.id), when, change.title, change.resource, change.before or "-", change.after, cause
