"""`cubeyard usage`"""

import csv
import sys
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from myapp.cli.calling import AtHome, Routes, routes
from myapp.cli.runs.arguments import Attempt, ListJson, as_name
from myapp.cli.runs.text import elapsed, harmless, local_time, print_json, print_lines, remark, table
from myapp.errors import InvalidInputError
from myapp.monitoring import api
from myapp.monitoring.settling import settle_ended_runs
from myapp.monitoring.totals import cells_of
from myapp.monitoring.views import TaskUsageView, UsageFigures, UsageReport, UsageTotal
from myapp.rest.spreadsheets import cell_text
from myapp.runs.api.reading import NodeQuery


class By(StrEnum):
    PROJECT = "project"
    USER = "user"


def _instant(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        if 1971 <= moment.year <= 9998:
            return moment.astimezone()
    except ValueError:
        pass
    raise typer.BadParameter(f"{text!r} is no date or time such as 2025-03-01 or 2025-03-01T08:00+01:00.")


def usage(
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", callback=as_name, help="Show this run's tasks, and no totals.")
    ] = None,
    by: Annotated[By | None, typer.Option(help="What to total by. By default, the project.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", callback=as_name, help="Only this project.")] = None,
    since: Annotated[
        datetime | None, typer.Option(metavar="TIME", parser=_instant, help="By default, 30 days before the end.")
    ] = None,
    until: Annotated[datetime | None, typer.Option(metavar="TIME", parser=_instant, help="By default, now.")] = None,
    attempt: Attempt = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the totals as CSV.")] = False,
    as_json: ListJson = False,
) -> None:
    """Show what a run's tasks asked for and used, or the totals of a period. Times without an offset are local."""
    with routes() as opened:
        if run and (by or project or since or until or as_csv):
            raise InvalidInputError(
                "--by, --project, --since, --until and --csv are for totals. Name no run with them."
            )
        if attempt and not run:
            raise InvalidInputError("--attempt needs a run.")
        if as_csv and as_json:
            raise InvalidInputError("Give either --csv or --json.")
        if run:
            _print_tasks(_tasks(opened, run, attempt), as_json)
            return
        if isinstance(opened, AtHome):
            settle_ended_runs(opened.installation.database)
        query = api.UsageQuery(by="user" if by is By.USER else "project", project=project, since=since, until=until)
        report = opened.call(api.read_usage, query)
    if as_json:
        print_json(report.model_dump(mode="json"))
    elif as_csv:
        header, rows = cells_of(report)
        cells = ([harmless(cell_text(cell)) for cell in row] for row in rows)
        csv.writer(sys.stdout, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([header, *cells])
    else:
        _print_totals(report)


def _tasks(opened: Routes, run: str, attempt: int | None) -> list[TaskUsageView]:
    tasks: list[TaskUsageView] = []
    cursor = None
    while True:
        page = opened.call(api.list_task_usage, run, NodeQuery(attempt=attempt, limit=1000, cursor=cursor))
        tasks += page.items
        if (cursor := page.next_cursor) is None:
            return tasks


def _print_tasks(tasks: list[TaskUsageView], as_json: bool) -> None:
    if as_json:
        print_json([task.model_dump(mode="json") for task in tasks])
    elif tasks:
        heading = ("TASK", "PHASE", "TIME", "CPU MEAN/REQUEST/LIMIT", "MEMORY PEAK/REQUEST/LIMIT", "GPU LOAD")
        print_lines(table([heading, *(row for task in tasks for row in _task_rows(task))]))
        remark(*dict.fromkeys(each.note.message for task in tasks for each in (task, *task.members) if each.note))
    else:
        remark("No task of this run has run.")


def _task_rows(task: TaskUsageView) -> list[tuple[str, ...]]:
    return [_row(task.label, task), *(_row(f"  {each.name}", each) for each in task.members)]


def _row(name: str, task: UsageFigures) -> tuple[str, ...]:
    cpu, memory, gpu = task.cpu, task.memory, task.gpu
    return (
        name,
        "Out of memory" if task.out_of_memory else task.phase,
        elapsed(task.started_at, task.finished_at),
        " / ".join(map(_number, (cpu.mean, cpu.request, cpu.limit))),
        " / ".join(map(_size, (memory.peak, memory.request, memory.limit))),
        f"{'-' if gpu.mean is None else f'{gpu.mean:.0%}'} of {gpu.request}" if gpu else "-",
    )


def _print_totals(report: UsageReport) -> None:
    period = f"from {local_time(report.since)} to {local_time(report.until)}"
    if not report.items:
        remark(f"No task ran {period}.")
        return
    rows = [_total_row(row.name or "(deleted users)", row) for row in report.items]
    rows += [_total_row("(total)", report.total)] if len(rows) > 1 else []
    print_lines(table([(report.by.upper(), "TASKS", "CPU-HOURS", "GiB-HOURS", "GPU-HOURS"), *rows]))
    remark(f"Used / requested, {period}.")
    if unmeasured := report.total.tasks - report.total.measured_tasks:
        remark(f"Tasks that were not measured count only as requested: {unmeasured} of {report.total.tasks}.")


def _total_row(name: str, total: UsageTotal) -> tuple[str, ...]:
    hours = (total.cpu_hours, total.memory_gib_hours, total.gpu_hours)
    return name, str(total.tasks), *(f"{_number(each.used)} / {_number(each.requested)}" for each in hours)


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return "<0.001" if 0 < value < 0.001 else f"{value:.0f}" if value >= 100 else f"{round(value, 3):.3g}"


def _size(size: int | None) -> str:
    if size is None:
        return "-"
    return f"{round(size / 2**30, 1):g}Gi" if size >= 2**30 else f"{size / 2**20:.0f}Mi"
