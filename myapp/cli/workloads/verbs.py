"""`cubeyard workload`, whose verbs the commands of single kinds also have."""

from collections.abc import Sequence
from typing import Annotated

import typer

from myapp.cli.calling import PAGE, checked, items_of, routes
from myapp.cli.durations import seconds_in
from myapp.cli.listing import show, tell
from myapp.cli.runs.arguments import ListJson, Project, as_name
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, table
from myapp.cli.workloads import arguments as flags
from myapp.cli.workloads.arguments import Name, NoWait, find_workload, setup_from
from myapp.cli.workloads.awaiting import lines_of, timeline_of, wait_until_down, wait_until_running
from myapp.workloads import api
from myapp.workloads.views import WorkloadView


def add_verbs(command: typer.Typer, kinds: Sequence[str] = ()) -> None:
    _add_reading(command, kinds)
    _add_steering(command, kinds)


def _add_reading(command: typer.Typer, kinds: Sequence[str]) -> None:
    @command.command("list")
    def list_workloads(
        everyone: Annotated[bool, typer.Option("--everyone", help="All members', for owners and admins.")] = False,
        project: Project = "default",
        as_json: ListJson = False,
    ) -> None:
        """List yours, newest first."""
        query = api.WorkloadsQuery(kind=list(kinds), everyone=everyone, limit=PAGE)
        with routes() as opened:
            found = list(
                items_of(lambda at: opened.call(api.list_workloads, project, query.model_copy(update={"cursor": at})))
            )
        show(found, as_json, ("NAME", "ID", "KIND", "OWNER", "PLACE", "STATE", "CAUSE"), _row, "There are none.")

    @command.command("show")
    def show_workload(name: Name, project: Project = "default", as_json: ListJson = False) -> None:
        """Show its state and settings."""
        with routes() as opened:
            found = find_workload(opened, project, name, kinds)
        if as_json:
            print_json(found.model_dump(mode="json"))
        else:
            print_lines(table(_facts(found)))

    @command.command()
    def timeline(name: Name, project: Project = "default", as_json: ListJson = False) -> None:
        """Say what happened to it, and why."""
        with routes() as opened:
            events = timeline_of(opened, find_workload(opened, project, name, kinds))
        if as_json:
            print_json([each.model_dump(mode="json") for each in events])
        else:
            print_lines(line for each in events for line in lines_of(each))

    @command.command()
    def logs(name: Name, project: Project = "default") -> None:
        """Print the end of its log."""
        with routes() as opened:
            log = opened.call(api.read_workload_log, find_workload(opened, project, name, kinds).id)
        print_lines(log.text.splitlines())


def _add_steering(command: typer.Typer, kinds: Sequence[str]) -> None:
    @command.command()
    def start(name: Name, detach: NoWait = False, project: Project = "default", as_json: ListJson = False) -> None:
        """Start one that is stopped."""
        with routes() as opened:
            view = opened.call(api.start_workload, find_workload(opened, project, name, kinds).id)
            _tell_state(view if detach else wait_until_running(opened, view), as_json)

    @command.command()
    def restart(name: Name, detach: NoWait = False, project: Project = "default", as_json: ListJson = False) -> None:
        """Stop it and start it anew."""
        with routes() as opened:
            view = opened.call(api.restart_workload, find_workload(opened, project, name, kinds).id)
            _tell_state(view if detach else wait_until_running(opened, view), as_json)

    @command.command()
    def stop(name: Name, detach: NoWait = False, project: Project = "default", as_json: ListJson = False) -> None:
        """End its processes and free its resources."""
        with routes() as opened:
            view = opened.call(api.stop_workload, find_workload(opened, project, name, kinds).id)
            _tell_state(view if detach else wait_until_down(opened, view), as_json)

    @command.command()
    def renew(
        name: Name,
        keep: Annotated[str | None, typer.Option("--for", metavar="DURATION", help="Keep it at least so long.")] = None,
        project: Project = "default",
        as_json: ListJson = False,
    ) -> None:
        """Let its idle time begin anew."""
        with routes() as opened:
            renewal = checked(api.Renewal, seconds=None if keep is None else seconds_in("--for", keep))
            view = opened.call(api.renew_workload, find_workload(opened, project, name, kinds).id, renewal)
        until = f" If it stays idle, it stops at {local_time(view.stops_at)}." if view.stops_at else ""
        tell(view, f"Renewed {view.name}.{until}", as_json=as_json)

    @command.command("set")
    def change(
        name: Name,
        rename: Annotated[str | None, typer.Option(metavar="NAME", callback=as_name, help="Its new name.")] = None,
        image: flags.Image = None,
        cpu: flags.Cpu = None,
        memory: flags.Memory = None,
        gpus: flags.Gpus = None,
        cluster: flags.Cluster = None,
        group: flags.Group = None,
        idle: flags.Idle = None,
        project: Project = "default",
        as_json: ListJson = False,
    ) -> None:
        """Change its settings. All but --rename and --idle need it to be stopped."""
        with routes() as opened:
            found = find_workload(opened, project, name, kinds)
            fields = setup_from(image, cpu, memory, gpus, cluster, group, idle)
            if "resources" in fields:
                fields["resources"] = found.resources | fields["resources"]
            view = opened.call(api.change_workload, found.id, checked(api.WorkloadChange, name=rename, **fields))
        tell(view, f"Changed {view.name}.", as_json=as_json)

    @command.command()
    def delete(name: Name, project: Project = "default") -> None:
        """Stop and delete it. The workspaces stay as they are."""
        with routes() as opened:
            found = find_workload(opened, project, name, kinds)
            opened.call(api.delete_workload, found.id)
        remark(f"Deleted {found.name}.")


def _tell_state(view: WorkloadView, as_json: bool) -> None:
    tell(view, f"{view.name} is {view.phase}.", as_json=as_json)


def _row(view: WorkloadView) -> Sequence[str]:
    return view.name, view.id, view.kind, view.owner or "", view.group or view.cluster, view.phase, view.cause or ""


def _facts(view: WorkloadView) -> list[tuple[str, str]]:
    facts = {
        "Name:": view.name,
        "Id:": view.id,
        "Kind:": view.kind,
        "Owner:": view.owner,
        "State:": view.phase,
        "Cause:": view.cause,
        "Next step:": view.next_step,
        "Path:": view.url,
        "Cluster:": view.cluster,
        "Group:": view.group,
        "Image:": view.image,
        "Resources:": ", ".join(f"{name}={amount}" for name, amount in view.resources.items()),
        "Stops if idle:": local_time(view.stops_at) if view.stops_at else None,
    }
    return [(label, value) for label, value in facts.items() if value]


workload = typer.Typer(no_args_is_help=True, help="Notebooks, TensorBoards and shells, whatever their kind.")
add_verbs(workload)
