"""`cubeyard runs`, `show` and `timeline`"""

from collections.abc import Iterable, Iterator
from typing import Annotated, get_args

import typer

from myapp.cli.runs.arguments import Attempt, ListJson, RunArgument, TaskArgument, as_name, as_text, one_node
from myapp.cli.runs.chronology import in_order
from myapp.cli.runs.gateway import Gateway, RunFilter, connect
from myapp.cli.runs.text import elapsed, local_time, print_json, print_lines, remark, shortened, table
from myapp.cli.runs.tree import Tree
from myapp.cli.runs.watching import short_id
from myapp.errors import InvalidInputError
from myapp.runs.views import (
    LARGEST_NUMBER,
    EventView,
    GangMemberView,
    NodeSummary,
    NodeView,
    RunPhase,
    RunSummary,
    RunView,
    ValuesView,
)

_PHASES: tuple[str, ...] = get_args(RunPhase)
_VALUE_CHARACTERS = 200
_LISTED_ARTIFACTS = 20


def runs(
    project: Annotated[str | None, typer.Option(metavar="NAME", callback=as_name, help="Only this project's.")] = None,
    phases: Annotated[
        list[str] | None, typer.Option("--phase", metavar="PHASE", help=f"{', '.join(_PHASES)}. Repeatable.")
    ] = None,
    name: Annotated[str, typer.Option(metavar="TEXT", callback=as_text, help="A part of the name.")] = "",
    creator: Annotated[str | None, typer.Option(metavar="USER", callback=as_text, help="Who submitted it.")] = None,
    experiment: Annotated[
        str | None, typer.Option(metavar="NAME", callback=as_name, help="Only this experiment's.")
    ] = None,
    trials: Annotated[bool, typer.Option("--trials", help="Also the trials of studies.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=LARGEST_NUMBER, metavar="N", help="At most so many.")] = 50,
    as_json: ListJson = False,
) -> None:
    """List the runs in your projects, newest first."""
    with connect() as gateway:
        wanted = RunFilter(project, [phase.capitalize() for phase in phases or ()], name, creator, experiment, trials)
        if unknown := [phase for phase in wanted.phase if phase not in _PHASES]:
            raise InvalidInputError(f"{unknown[0]!r} is no phase. The phases are: {', '.join(_PHASES)}.")
        found = gateway.runs(wanted, limit + 1)
        _remark_if_unattended(gateway, found)
    if as_json:
        print_json([run.model_dump(mode="json") for run in found[:limit]])
    elif found:
        heading = ("ID", "NAME", "PROJECT", "PHASE", "TASKS", "SUBMITTED", "TOOK", "CAUSE")
        print_lines(table([heading, *map(_row, found[:limit])]))
    else:
        remark("There are no such runs. `cubeyard run FILE` starts one.")
    if len(found) > limit:
        remark("There are more. Raise --limit to see them.")


def show(
    run: RunArgument,
    task: TaskArgument = None,
    attempt: Attempt = None,
    unfolded: Annotated[bool, typer.Option("--all", help="Fold no loop or retry.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the Workflow with its status, or the task.")] = False,
) -> None:
    """Show a run with its tasks and outputs, or one task with its inputs and outputs."""
    with connect() as gateway:
        if attempt and task is None:
            raise InvalidInputError("--attempt needs a TASK. `cubeyard timeline` tells of every attempt.")
        found = gateway.run(run)
        node = None if task is None else gateway.node(found.id, one_node(gateway, found.id, task, attempt))
        if as_json:
            print_json(node.model_dump(mode="json") if node else gateway.workflow(found.id))
        else:
            print_lines(_describe_node(node) if node else _describe_run(found, gateway.nodes(found.id), unfolded))
        _remark_if_unattended(gateway, [found])


def timeline(run: RunArgument, task: TaskArgument = None, as_json: ListJson = False) -> None:
    """Say what happened in a run or to one task, with the cause and the next step of each wait and failure."""
    with connect() as gateway:
        found = gateway.run(run)
        events = gateway.events(found.id, None if task is None else one_node(gateway, found.id, task).id)
        if as_json:
            print_json([event.model_dump(mode="json") for event in events])
        else:
            print_lines(map(_describe_event, in_order(list(events))))


def _row(run: RunSummary) -> tuple[str, ...]:
    tasks, took = f"{run.progress.ended}/{run.progress.total}", elapsed(run.started_at, run.finished_at)
    cause = shortened(run.cause or "", 80)
    return short_id(run), run.name, run.project, run.phase, tasks, local_time(run.created_at), took, cause


def _describe_event(event: EventView) -> str:
    words = f"{event.message} {event.next_step}" if event.next_step else event.message
    return f"{local_time(event.at)}.{event.at.microsecond // 1000:03}  {event.type:<11}  {words}"


def _describe_run(run: RunView, nodes: list[NodeSummary], unfolded: bool) -> Iterator[str]:
    yield from _facts(
        ("Name", run.name),
        ("Id", run.id),
        ("Project", f"{run.project}, on cluster {run.cluster}"),
        ("Group", run.group or (run.queue and run.queue.group) or None),
        ("Priority", str(run.priority) if run.priority else None),
        ("Experiment", run.experiment),
        ("Phase", run.phase + (" (suspended)" if run.suspended and not run.finished_at else "")),
        ("Cause", run.cause),
        ("Next step", run.next_step),
        ("Tasks", f"{run.progress.ended} of {run.progress.total} ended"),
        ("Attempt", str(run.attempt) if run.attempt > 1 else None),
        ("Submitted", local_time(run.created_at) + (f" by {run.creator}" if run.creator else "")),
        ("Took", elapsed(run.started_at, run.finished_at)),
        ("Trace id", run.trace_id),
    )
    yield from _section("Parameters", list(run.parameters.items()))
    tree = Tree()
    tree.update(nodes)
    if rows := tree.rows(unfolded=unfolded):
        yield ""
        yield from table([(f"{row.indent}{row.mark} {row.name}", row.took, row.note) for row in rows])
    yield from _section("Outputs", _values(run.outputs))
    made = [(node.label, ", ".join(node.artifacts)) for node in nodes if node.artifacts and node.logs]
    if len(made) > _LISTED_ARTIFACTS and not unfolded:
        made[_LISTED_ARTIFACTS:] = [("…", f"{len(made) - _LISTED_ARTIFACTS} more tasks")]
    yield from _section("Artifacts", made)


def _describe_node(node: NodeView) -> Iterator[str]:
    yield from _facts(
        ("Task", node.label),
        ("Id", node.id),
        ("Type", node.type),
        ("Template", node.template),
        ("Phase", node.phase + (" (from the cache)" if node.cached else "")),
        ("Cause", node.cause or node.message),
        ("Next step", node.next_step),
        ("Started", local_time(node.started_at) if node.started_at else None),
        ("Took", elapsed(node.started_at, node.finished_at)),
        ("Exit code", node.outputs.exit_code),
        ("Gang", node.gang.framework) if node.gang else ("Containers", ", ".join(log.container for log in node.logs)),
    )
    if node.gang:
        yield from ("", "Members:", *table([_member_row(member) for member in node.gang.members]))
    yield from _section("Inputs", _values(node.inputs))
    yield from _section("Outputs", _values(node.outputs))


def _member_row(member: GangMemberView) -> tuple[str, ...]:
    return f"  rank {member.rank}", member.name, member.phase, "  ".join(filter(None, (member.pod, member.message)))


def _facts(*facts: tuple[str, str | None]) -> list[str]:
    return table([(f"{name}:", value) for name, value in facts if value])


def _values(values: ValuesView) -> list[tuple[str, str]]:
    return [
        *((each.name, "(not set)" if each.value is None else each.value) for each in values.parameters),
        *([("result", values.result)] if values.result else []),
        *((each.name, f"artifact {each.key or each.url or ''}") for each in values.artifacts),
    ]


def _section(title: str, values: list[tuple[str, str]]) -> list[str]:
    rows = [(f"  {name}", shortened(value, _VALUE_CHARACTERS)) for name, value in values]
    return ["", f"{title}:", *table(rows)] if rows else []


def _remark_if_unattended(gateway: Gateway, listed: Iterable[RunSummary]) -> None:
    if run := next((run for run in listed if not run.finished_at and gateway.is_unattended(run.id)), None):
        remark(
            f"No server or command drives {run.name}, so it stands still and its state may be out of date.",
            f"To go on: cubeyard wait {short_id(run)}",
        )
