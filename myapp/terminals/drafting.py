"""The slow half of opening a terminal, which only reads."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.errors import InvalidInputError, NotFoundError
from myapp.home import Installation
from myapp.pipelines.content import content_of
from myapp.pipelines.keeping import latest_version, require_pipeline
from myapp.pipelines.running import PartRequest, RunRequest
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.runs.models import Run
from myapp.runs.queries import require_run
from myapp.runs.queueing.destinations import Destination, granted_groups_of
from myapp.runs.queueing.models import RunPlacement
from myapp.runs.selecting import require_node
from myapp.runs.submitting import check_resubmission
from myapp.terminals.from_editor import scene_from_editor, task_in
from myapp.terminals.from_runs import scene_from_run
from myapp.terminals.input_mounts import shape_of
from myapp.terminals.inputs import require_inputs
from myapp.terminals.requests import TerminalInput
from myapp.terminals.scenes import Scene, main_of, resources_of
from myapp.workloads.idling import check_idle_seconds, default_idle_seconds
from myapp.workloads.setups import Setup, check_setup, place_for

_IDLE_SECONDS = 3600


@dataclass(frozen=True)
class Draft:
    scene: Scene
    setup: Setup
    options: dict[str, Any]


def draft_terminal(
    session: Session, installation: Installation, actor: Actor, project_name: str, asked: TerminalInput
) -> Draft:
    project = require_project(session, actor, project_name, "developer")
    run = None if asked.run is None else require_run(session, actor, asked.run, "developer")
    if run and run.project_id != project.id:
        raise NotFoundError(f"The run {run.name} is not one of the project {project.name!r}.")
    place = _place(session, project, asked, run)
    if run:
        # Whatever would refuse a clone of the run there refuses this too.
        check_resubmission(session, installation.cipher, actor, run, {}, place)
        node = require_node(session, run, asked.task, asked.attempt)
        scene, task = scene_from_run(session, installation.cipher, actor, run, node, place.cluster), node.label
    else:
        scene, task = _from_graph(session, installation, actor, project, asked, place)
    require_inputs(installation.storage, project.id, scene)
    artifacts = scene["template"].get("inputs", {}).get("artifacts", [])
    shapes = {each["name"]: shape_of(installation.storage, project.id, each) for each in artifacts}
    scene["shapes"] = {name: shape for name, shape in shapes.items() if shape}
    idle_seconds = asked.idle_seconds or default_idle_seconds(installation.settings, _IDLE_SECONDS)
    check_idle_seconds(installation.settings, idle_seconds)
    main = main_of(scene["template"])
    shown = _if_valid(image=main.get("image")) | _if_valid(resources=resources_of(main))
    setup = Setup(cluster=place.cluster, group=next(iter(place.groups), None), idle_seconds=idle_seconds, **shown)
    return Draft(scene, setup, {"task": task, "run": run.uid if run else None, "pipeline": asked.pipeline})


def _from_graph(
    session: Session,
    installation: Installation,
    actor: Actor,
    project: Project,
    asked: TerminalInput,
    place: Destination,
) -> tuple[Scene, str]:
    """Also the task's name."""
    pipeline = require_pipeline(session, actor, project.name, asked.pipeline, "developer") if asked.pipeline else None
    graph = asked.graph or (content_of(latest_version(session, pipeline)).graph if pipeline else None)
    if graph is None:
        raise InvalidInputError("This pipeline was not made in the editor. Debug a task of one of its runs.")
    part, request = PartRequest(asked.task, "only", asked.source_run), RunRequest(asked.parameters, destination=place)
    scene = scene_from_editor(session, installation, actor, project, pipeline, graph, part, request)
    return scene, task_in(graph, asked.task).name


def _if_valid(**field: Any) -> dict[str, Any]:
    """A template may hold what a workload's form would refuse. The shell then has it all the same, unshown."""
    try:
        check_setup(Setup(**field))
    except (InvalidInputError, ValidationError):
        return {}
    return field


def _place(session: Session, project: Project, asked: TerminalInput, run: Run | None) -> Destination:
    cluster_name, group_name = asked.cluster, asked.group
    if run and cluster_name is None and group_name is None:
        placement = session.get(RunPlacement, run.id)
        granted = {each.id: each.name for each in granted_groups_of(session, project)}
        cluster_name, group_name = run.cluster.name, granted.get(placement.group_id or 0) if placement else None
    cluster, group = place_for(session, project, cluster_name, group_name)
    return Destination(cluster.name, (group.name,) if group else ())
