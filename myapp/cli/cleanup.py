"""`cubeyard cleanup`, `pin` and `unpin`"""

from collections.abc import Sequence
from typing import Annotated

import typer

from cubeyard.wording import size_text
from myapp.cleanup import api
from myapp.cleanup.views import MOST_DAYS, CleanupTotal, DryRun, Retention, RetentionInput, SweepView
from myapp.cli.calling import routes
from myapp.cli.runs.arguments import ListJson, Project, RunArgument
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, table
from myapp.errors import InvalidInputError
from myapp.projects.models import DEFAULT_PROJECT
from myapp.rest import PageQuery

cleanup = typer.Typer(no_args_is_help=True, help="Choose how long things are kept, and remove what is older.")

_DaysOrOff = Annotated[str | None, typer.Option(metavar="DAYS", help="From a run's end, or `off` to keep them.")]
_Days = Annotated[int | None, typer.Option(metavar="DAYS", min=1, max=MOST_DAYS, help="From a run's end.")]
_THINGS = {"artifacts": "artifact file", "events": "event", "scratch": "local folder", "cluster": "cluster object"}
_KEEPERS = {
    "held": "pinned or held",
    "cached": "in the cache",
    "reused": "reused by other runs",
    "logs": "their logs are not archived yet",
}


@cleanup.command()
def show(project: Project = DEFAULT_PROJECT, as_json: ListJson = False) -> None:
    """Show how long a project keeps what."""
    with routes() as opened:
        found = opened.call(api.read_retention, project)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        print_lines(_described(found))


@cleanup.command("set")
def set_retention(
    artifacts: _DaysOrOff = None, events: _DaysOrOff = None, scratch: _Days = None, project: Project = DEFAULT_PROJECT
) -> None:
    """Change how long a project keeps artifacts, events and local folders. What is not given stays."""
    with routes() as opened:
        given = {"artifact_days": artifacts, "event_days": events, "scratch_days": scratch}
        wanted = {name: _days(str(text)) for name, text in given.items() if text is not None}
        if not wanted:
            raise InvalidInputError("Give --artifacts, --events or --scratch.")
        present = opened.call(api.read_retention, project).model_dump()
        saved = opened.call(api.set_retention, project, RetentionInput.model_validate(present | wanted))
    remark(*_described(saved), "`cubeyard cleanup dry-run` shows what the next sweep removes.")


@cleanup.command("dry-run")
def dry_run(
    artifacts: _Days = None,
    events: _Days = None,
    scratch: _Days = None,
    days_ahead: Annotated[int, typer.Option(metavar="N", min=0, max=MOST_DAYS, help="What will be due then.")] = 0,
    project: Project = DEFAULT_PROJECT,
    as_json: ListJson = False,
) -> None:
    """List what a sweep would remove, with the project's times or with those given. Nothing changes."""
    query = api.DryRunQuery(artifact_days=artifacts, event_days=events, scratch_days=scratch, days_ahead=days_ahead)
    with routes() as opened:
        found = opened.call(api.preview_sweep, project, query)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        _print_dry_run(found)


@cleanup.command()
def sweep(project: Project = DEFAULT_PROJECT) -> None:
    """Remove now what is due. A server does so every hour."""
    with routes() as opened:
        while True:
            done = opened.call(api.run_sweep, project)
            remark(f"Removed {_in_words(done.totals)}.")
            if done.problem:
                remark(done.problem)
                raise SystemExit(1)
            if done.complete:
                return


@cleanup.command()
def history(
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="At most so many.")] = 20,
    project: Project = DEFAULT_PROJECT,
    as_json: ListJson = False,
) -> None:
    """List a project's sweeps, newest first."""
    with routes() as opened:
        found = opened.call(api.list_sweeps, project, PageQuery(limit=limit)).items
    if as_json:
        print_json([each.model_dump(mode="json") for each in found])
    elif found:
        print_lines(table([("TIME", "BY", "REMOVED", "PROBLEM"), *map(_sweep_row, found)]))
    else:
        remark("No sweep has removed anything.")


def pin(run: RunArgument) -> None:
    """Keep all that a run still has, whatever its age."""
    with routes() as opened:
        found = opened.call(api.pin_run, run)
    gone = (f"Its {_THINGS[kind]}s were removed at {local_time(at)}." for kind, at in found.removed.items())
    remark(f"Run {run} is pinned.", *gone)


def unpin(run: RunArgument) -> None:
    """Let a run's things expire again, counted from its end."""
    with routes() as opened:
        found = opened.call(api.unpin_run, run)
    remark(f"Run {run} is not pinned.", *(f"Its artifacts are still held: {each.reason}" for each in found.holds))


def _days(text: str) -> int | None:
    if text == "off":
        return None
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MOST_DAYS):
        raise InvalidInputError(f"{text!r} is neither `off` nor a number of days from 1 to {MOST_DAYS:,}.")
    return int(text)


def _described(found: Retention) -> list[str]:
    times = {"Artifacts:": found.artifact_days, "Events:": found.event_days, "Scratch:": found.scratch_days}
    return table([(name, f"kept for {_counted(days, 'day') if days else 'good'}") for name, days in times.items()])


def _print_dry_run(found: DryRun) -> None:
    rows = [
        (
            due.run[:8],
            due.name,
            local_time(due.finished_at),
            _counted(due.count, _THINGS[due.kind]),
            size_text(due.size),
        )
        for due in found.items
    ]
    print_lines(table([("ID", "RUN", "ENDED", "WHAT", "SIZE"), *rows]) if rows else ())
    remark(
        f"Would remove {_in_words(found.totals)}.",
        *(() if found.complete else ["More is due than one sweep takes."]),
        *(
            f"The {_THINGS[one.kind]}s of {_counted(one.runs, 'run')} stay: {_KEEPERS[one.reason]}."
            for one in found.kept
        ),
    )


def _sweep_row(done: SweepView) -> tuple[str, ...]:
    problem = done.problem or ("" if done.finished_at else "It has not ended.")
    return local_time(done.started_at), done.requester or "-", _in_words(done.totals), problem


def _in_words(totals: Sequence[CleanupTotal]) -> str:
    parts = (
        _counted(each.count, _THINGS[each.kind]) + f" ({size_text(each.size)})" * bool(each.size) for each in totals
    )
    return ", ".join(parts) or "nothing"


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
