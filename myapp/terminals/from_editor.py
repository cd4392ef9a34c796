"""The scene of a task in a graph, as a run of that task alone would have it."""

import uuid

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.database import utc_now
from myapp.engine.state import RunState
from myapp.engine.values import timestamp
from myapp.errors import ConflictError, InvalidInputError
from myapp.home import Installation
from myapp.pipelines.content import content_from_graph
from myapp.pipelines.graph import GraphTask, PipelineGraph
from myapp.pipelines.models import Pipeline
from myapp.pipelines.running import PartRequest, RunRequest, prepare_lone_task
from myapp.projects.models import Project
from myapp.runs.generated_names import generated_name
from myapp.terminals.rehearsing import first_pod, spec_of
from myapp.terminals.scenes import Scene, no_container, scene_of


def task_in(graph: PipelineGraph, task_id: str) -> GraphTask:
    if (task := next((each for each in graph.tasks if each.id == task_id), None)) is None:
        raise InvalidInputError(f"The graph has no task with the id {task_id!r}.")
    return task


def scene_from_editor(
    session: Session,
    installation: Installation,
    actor: Actor,
    project: Project,
    pipeline: Pipeline | None,
    graph: PipelineGraph,
    part: PartRequest,
    request: RunRequest,
) -> Scene:
    graph = graph.model_copy(deep=True)
    task = task_in(graph, part.task)
    task.skip = False
    content = content_from_graph(session, project.id, graph)
    if (template := content.specs.get(task.template)) and template.kind != "container":
        raise no_container(task.name, template.noun())
    checked, source = prepare_lone_task(
        session, installation.storage, actor, project.name, pipeline, content, part, request
    )
    workflow = checked.prepared.workflow
    metadata = {
        **workflow["metadata"],
        "name": generated_name(workflow["metadata"].get("generateName") or "workflow-"),
        "namespace": project.name,
        "uid": str(uuid.uuid4()),
        "creationTimestamp": timestamp(utc_now()),
    }
    spec = spec_of(workflow, ())
    if (pod := first_pod(task.name, metadata, spec, {}, RunState())) is None:
        raise ConflictError(f"{task.name} is a loop that has no item to run for. Give it one.")
    title = f"{task.name} of the pipeline {pipeline.name}" if pipeline else task.name
    scene = scene_of(title, pod.template, pod.volumes, spec, None)
    if source:
        scene["notes"].append(f"Its inputs come from the run {source.name}.")
    if task.loop:
        scene["notes"].append("It is set up for the first item of its loop.")
    return scene
