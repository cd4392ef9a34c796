"""The verbs that only look."""

from collections.abc import Sequence
from typing import Annotated

import typer

from myapp.cli.calling import PAGE, Routes, items_of, routes
from myapp.cli.listing import show
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, shortened, table
from myapp.cli.services import wording
from myapp.cli.services.arguments import Name, Number
from myapp.cli.services.awaiting import timeline_of, whole_address
from myapp.cli.workloads.awaiting import lines_of
from myapp.errors import NotFoundError
from myapp.rest import PageQuery
from myapp.serving.models import GONE
from myapp.serving.services.api import observing, services
from myapp.serving.services.api.revisions import list_revisions
from myapp.serving.services.views import ReplicaView, RevisionView, ServiceSummary, ServiceView

_REVISION_HEADS = ("REVISION", "SERVES", "ROLE", "PHASE", "TRAFFIC", "READY", "CREATED", "CAUSE")
_CAUSE_LENGTH = 100


def list_services(project: Project = "default", as_json: ListJson = False) -> None:
    """List the project's services, newest first."""
    with routes() as opened:
        found = list(
            items_of(lambda at: opened.call(services.list_services, project, services.ServicesQuery(cursor=at)))
        )
    none = "There are none. `cubeyard service deploy NAME MODEL` makes one."
    show(found, as_json, ("NAME", "STATE", "SERVES", "READY", "CAUSE"), _service_row, none)


def show_service(name: Name, project: Project = "default", as_json: ListJson = False) -> None:
    """Show its state, address, settings and live revisions."""
    with routes() as opened:
        view = opened.call(services.read_service, project, name)
        view.address = whole_address(opened, view)
    if as_json:
        print_json(view.model_dump(mode="json"))
        return
    print_lines(table(_facts(view)))
    if view.revisions:
        print_lines(["", *table([_REVISION_HEADS, *map(_revision_row, view.revisions)])])


def timeline(name: Name, revision: Number = None, project: Project = "default", as_json: ListJson = False) -> None:
    """Say what happened to it, and why."""
    with routes() as opened:
        events = timeline_of(opened, project, name, revision=revision)
    if as_json:
        print_json([each.model_dump(mode="json") for each in events])
    else:
        print_lines(line for each in events for line in lines_of(each))


def revisions(name: Name, project: Project = "default", as_json: ListJson = False) -> None:
    """List what was deployed, newest first."""
    with routes() as opened:
        found = list(items_of(lambda at: opened.call(list_revisions, project, name, PageQuery(limit=PAGE, cursor=at))))
    show(found, as_json, _REVISION_HEADS, _revision_row, "There are none.")


def replicas(
    name: Name,
    revision: Number = None,
    ended: Annotated[bool, typer.Option("--all", help="Also those that have ended.")] = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """List its replicas with what they use, newest first."""
    with routes() as opened:
        found = [each for each in _replicas_of(opened, project, name, revision) if ended or each.phase not in GONE]
    heads = ("ID", "NAME", "REVISION", "PHASE", "CPU", "MEMORY", "GPU", "CAUSE")
    show(found, as_json, heads, _replica_row, "It has none.")


def logs(
    name: Name,
    revision: Number = None,
    replica: Annotated[str | None, typer.Option(metavar="ID", callback=as_text, help="Its id or its name.")] = None,
    project: Project = "default",
) -> None:
    """Print the end of each replica's log. If none runs, that of the last one."""
    with routes() as opened:
        found = _replicas_of(opened, project, name, revision)
        if replica is None:
            chosen = [each for each in found if each.phase not in GONE] or found[:1]
        elif not (chosen := [each for each in found if replica in (str(each.id), each.name)][:1]):
            raise NotFoundError(f"{name} has no replica {replica!r}. `cubeyard service replicas --all` lists them.")
        for each in reversed(chosen):
            text = opened.call(observing.read_replica_log, project, name, each.id).text
            remark(f"Replica {each.id} of revision {each.revision} ({each.phase}):")
            print_lines(text.splitlines())
    if not chosen:
        remark("No replica has started yet. `cubeyard service timeline` says why.")


def _replicas_of(opened: Routes, project: str, name: str, revision: int | None) -> list[ReplicaView]:
    query = observing.ReplicasQuery(revision=revision, limit=PAGE)
    return list(
        items_of(
            lambda at: opened.call(observing.list_replicas, project, name, query.model_copy(update={"cursor": at}))
        )
    )


def _service_row(view: ServiceSummary) -> Sequence[str]:
    cause = view.cause or (view.failed_rollout.message if view.failed_rollout else "")
    serves = ", ".join(map(wording.what_it_serves, view.revisions or [view.current]))
    return view.name, view.state, serves, f"{view.ready_replicas}/{view.wanted_replicas}", _brief(cause)


def _revision_row(view: RevisionView) -> Sequence[str]:
    ready = f"{view.ready_replicas}/{view.wanted_replicas}" if view.is_live else ""
    shares = wording.traffic_in_words(view), ready
    serves = wording.what_it_serves(view)
    return str(view.number), serves, view.role, view.phase, *shares, local_time(view.created_at), _brief(view.cause)


def _replica_row(view: ReplicaView) -> Sequence[str]:
    usage = (
        "" if view.millicores is None else f"{view.millicores}m",
        "" if view.memory_bytes is None else f"{view.memory_bytes / 2**20:.0f}Mi",
        "" if view.gpu_percent is None else f"{view.gpu_percent:.0f}%",
    )
    return str(view.id), view.name, str(view.revision), view.phase, *usage, _brief(view.cause)


def _brief(cause: str | None) -> str:
    return shortened(" ".join((cause or "").split()), _CAUSE_LENGTH)


def _facts(view: ServiceView) -> list[tuple[str, str]]:
    current, failed = view.current, view.failed_rollout
    facts = {
        "Name:": view.name,
        "Description:": view.description,
        "State:": view.state,
        "Cause:": view.cause,
        "Next step:": view.next_step,
        "Last rollout:": failed and " ".join(filter(None, (failed.message, failed.cause, failed.next_step))),
        "Address:": view.address,
        "Predict at:": current.predict_path and view.address + current.predict_path,
        "API key:": "needed" if view.needs_key else "not needed",
        "Inputs:": current.signature and wording.tensors_in_words(current.signature.inputs),
        "Outputs:": current.signature and wording.tensors_in_words(current.signature.outputs),
        "Server:": current.spec.server,
        "Provider:": current.provider,
        "Features:": ", ".join(current.spec.features),
        "Place:": current.spec.group or current.spec.cluster,
        "Resources:": ", ".join(f"{name}={amount}" for name, amount in current.spec.resources.items()),
        "Scaling:": wording.scaling_in_words(view.scaling),
        "Scaled by:": current.scaled_by != "cubeyard" and "a HorizontalPodAutoscaler",
        "Limits:": wording.limits_in_words(view.limits),
        "Rollback:": view.rollback and view.rollback.message,
    }
    return [(label, value) for label, value in facts.items() if value and isinstance(value, str)]
