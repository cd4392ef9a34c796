"""Finds, makes, renames and deletes pipelines, and adds and deletes their versions."""

from typing import NamedTuple

from sqlalchemy import Select, func, or_, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.errors import ConflictError, NotFoundError, blaming
from myapp.names import check_name
from myapp.pipelines.content import Content, content_from_graph, content_of
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.outlining import version_outline
from myapp.projects.access import require_project
from myapp.projects.models import ProjectRole

_LARGEST_NUMBER = 2**31 - 1


class Saved(NamedTuple):
    version: PipelineVersion
    created: bool


def find_pipelines(session: Session, actor: Actor, project_name: str, search: str = "") -> Select[Pipeline]:
    query = select(Pipeline).filter_by(project_id=require_project(session, actor, project_name).id)
    matches = (column.icontains(search, autoescape=True) for column in (Pipeline.name, Pipeline.description))
    return query.where(or_(*matches)) if search else query


def require_pipeline(
    session: Session, actor: Actor, project_name: str, pipeline_id: int, role: ProjectRole = "viewer"
) -> Pipeline:
    project = require_project(session, actor, project_name, role)
    pipeline = session.scalar(select(Pipeline).filter_by(project_id=project.id, id=pipeline_id))
    if pipeline is None:
        raise NotFoundError(f"The project {project_name!r} has no pipeline {pipeline_id}.")
    return pipeline


def versions_of(pipeline: Pipeline) -> Select[PipelineVersion]:
    return select(PipelineVersion).filter_by(pipeline_id=pipeline.id)


def latest_version(session: Session, pipeline: Pipeline) -> PipelineVersion:
    return session.scalars(versions_of(pipeline).order_by(PipelineVersion.number.desc()).limit(1)).one()


def require_version(session: Session, pipeline: Pipeline, number: int) -> PipelineVersion:
    version = session.scalar(versions_of(pipeline).filter_by(number=number)) if number <= _LARGEST_NUMBER else None
    if version is None:
        newest = latest_version(session, pipeline).number
        raise NotFoundError(f"The pipeline {pipeline.name!r} has no version {number}. Its newest is {newest}.")
    return version


def add_pipeline(
    session: Session, actor: Actor, project_name: str, name: str, description: str, content: Content, note: str = ""
) -> Pipeline:
    project = require_project(session, actor, project_name, "developer")
    _check_name(name)
    pipeline = Pipeline(project_id=project.id, name=name, description=description)
    try:
        with session.begin_nested():
            session.add(pipeline)
    except IntegrityError:
        raise _name_taken(name) from None
    session.add(_new_version(actor, pipeline, 1, content, note))
    session.flush()
    record_change(session, actor, "pipeline.create", name, project.id, pipeline=pipeline.id)
    return pipeline


def describe_pipeline(session: Session, actor: Actor, pipeline: Pipeline, name: str, description: str) -> None:
    _check_name(name)
    if (name, description) == (pipeline.name, pipeline.description):
        return
    changes = {} if name == pipeline.name else {"name": {"from": pipeline.name, "to": name}}
    try:
        with session.begin_nested():
            pipeline.name, pipeline.description = name, description
    except IntegrityError:
        raise _name_taken(name) from None
    record_change(session, actor, "pipeline.update", name, pipeline.project_id, pipeline=pipeline.id, **changes)


def remove_pipeline(session: Session, actor: Actor, pipeline: Pipeline) -> None:
    record_change(session, actor, "pipeline.delete", pipeline.name, pipeline.project_id, pipeline=pipeline.id)
    session.delete(pipeline)


def add_version(
    session: Session,
    actor: Actor,
    pipeline: Pipeline,
    content: Content,
    base: int | None,
    note: str = "",
    restored_from: int | None = None,
    *,
    even_if_same: bool = False,
) -> Saved:
    """Of two who save from one `base`, the unique number lets one win. Without a base it follows the newest."""
    latest = latest_version(session, pipeline)
    if not even_if_same and content.is_same_work(content_of(latest)):
        return Saved(latest, created=False)
    base = latest.number if base is None else require_version(session, pipeline, base).number
    if base != latest.number:
        raise _overtaken(latest, base)
    number = max(base, pipeline.highest_deleted_number or 0) + 1
    version = _new_version(actor, pipeline, number, content, note)
    version.restored_from = restored_from
    try:
        with session.begin_nested():
            session.add(version)
    except IntegrityError:
        if session.scalar(select(Pipeline.id).filter_by(id=pipeline.id)) is None:
            raise NotFoundError(f"The pipeline {pipeline.name!r} has just been deleted.") from None
        raise _overtaken(latest_version(session, pipeline), base) from None
    action = "pipeline.restore" if restored_from else "pipeline.save"
    record_change(session, actor, action, pipeline.name, pipeline.project_id, pipeline=pipeline.id, version=number)
    return Saved(version, created=True)


def lock_pipeline(session: Session, pipeline: Pipeline) -> None:
    """Makes those who add or delete its versions without a base take turns."""
    locked = select(Pipeline).filter_by(id=pipeline.id).with_for_update(key_share=True)
    if session.scalar(locked.execution_options(populate_existing=True)) is None:
        raise NotFoundError(f"The pipeline {pipeline.name!r} has just been deleted.")


def remove_version(session: Session, actor: Actor, pipeline: Pipeline, number: int) -> None:
    """A pipeline always has a version, so an empty graph takes the place of its last."""
    lock_pipeline(session, pipeline)
    session.delete(require_version(session, pipeline, number))
    pipeline.highest_deleted_number = highest = max(number, pipeline.highest_deleted_number or 0)
    if session.scalar(versions_of(pipeline).limit(1)) is None:
        empty = content_from_graph(session, pipeline.project_id, PipelineGraph())
        session.add(_new_version(actor, pipeline, highest + 1, empty, ""))
    details = {"pipeline": pipeline.id, "version": number}
    record_change(session, actor, "pipeline.delete_version", pipeline.name, pipeline.project_id, **details)


def version_before(session: Session, pipeline: Pipeline, number: int) -> int | None:
    numbers = select(func.max(PipelineVersion.number)).filter_by(pipeline_id=pipeline.id)
    return session.scalar(numbers.where(PipelineVersion.number < min(number, _LARGEST_NUMBER)))


def _new_version(actor: Actor, pipeline: Pipeline, number: int, content: Content, note: str) -> PipelineVersion:
    return PipelineVersion(
        pipeline_id=pipeline.id,
        number=number,
        source="upload" if content.graph is None else "editor",
        author_id=actor.id,
        note=note,
        task_count=sum(node.type not in ("DAG", "Steps") for node in version_outline(content).nodes),
        runnable=content.workflow is not None,
        content=content.model_dump(mode="json"),
    )


def _overtaken(newest: PipelineVersion, base: int) -> ConflictError:
    who = newest.author.username if newest.author else "Someone"
    note = f" ({newest.note!r})" if newest.note else ""
    return ConflictError(
        f"{who} saved version {newest.number}{note} at {newest.created_at:%Y-%m-%d %H:%M:%S} UTC, after you opened "
        f"version {base}. Nothing was saved. Look at their changes, then save on top of version {newest.number}."
    )


def _check_name(name: str) -> None:
    with blaming("name"):
        check_name("pipeline", name)


def _name_taken(name: str) -> ConflictError:
    message = f"The project already has a pipeline named {name!r}."
    return ConflictError(message, [Problem(message, "Choose another name.", path=("body", "name"))])
