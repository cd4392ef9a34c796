"""Pipelines, which are the platform's own."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.audit.recording import record_change
from myapp.compat.kfp import versions
from myapp.compat.kfp.models import KfpPipeline
from myapp.compat.kfp.namespaces import project_meant
from myapp.compat.kfp.naming import clients_name, fitting_name
from myapp.compat.kfp.paging import Listed, ListQuery, list_page
from myapp.compat.kfp.tables import Record, Table
from myapp.compat.kfp.uploads import File
from myapp.compat.kfp.versions import VERSIONS, Details
from myapp.database import utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import AlreadyExistsError, ConflictError, InvalidInputError, NotFoundError
from myapp.pipelines.content import content_from_graph
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.keeping import add_pipeline, describe_pipeline, latest_version, lock_pipeline, remove_pipeline
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.uploading import read_upload
from myapp.projects.models import Project
from myapp.rest import Call

_NAME = clients_name(Pipeline.name, KfpPipeline)
_DISPLAY_NAME = func.coalesce(KfpPipeline.display_name, _NAME)
PIPELINES = Table(
    "pipeline",
    select(Pipeline, Pipeline.id, Project.name.label("project"), _NAME.label("name"), KfpPipeline.tags)
    .add_columns(_DISPLAY_NAME.label("display_name"), KfpPipeline.default_version_id, KfpPipeline.default_chosen_at)
    .join_from(Pipeline, Project)
    .outerjoin(KfpPipeline),
    Pipeline.id,
    {
        **dict.fromkeys(("id", "pipeline_id"), Pipeline.id),
        "name": _NAME,
        "display_name": _DISPLAY_NAME,
        "description": Pipeline.description,
        "created_at": Pipeline.created_at,
        "namespace": Project.name,
    },
)


@dataclass(frozen=True)
class FirstVersion:
    file: File
    details: Details


def listed(call: Call, namespace: str, query: ListQuery) -> Listed:
    project = project_meant(call.session, call, namespace)
    return list_page(call.session, PIPELINES, query, Pipeline.project_id == project.id)


def named(session: Session, project: Project, name: str) -> Record:
    if found := session.execute(PIPELINES.rows.where(Project.id == project.id, _NAME.in_([name]))).first():
        return found
    raise NotFoundError(f"The project {project.name!r} has no pipeline named {excerpt(name)!r}.")


def create(call: Call, namespace: str, details: Details, first: FirstVersion | None) -> Record:
    """Without a first version it holds an empty graph, which clients are not shown."""
    with call.installation.database.read() as reading:  # checking is slow, and must not hold the write lock
        project = project_meant(reading, call, namespace, "developer")
        upload = first and read_upload(reading, project.id, *first.file)
        content = upload.content if upload else content_from_graph(reading, project.id, PipelineGraph())
    if not (name := details.name or details.display_name):
        raise InvalidInputError("The pipeline has no name. Give it one.")
    session, description = call.session, details.description or (upload.description if upload else "")
    note = first.details.note if first else ""
    try:
        made = add_pipeline(session, call.actor, project.name, fitting_name(name), description, content, note)
    except ConflictError as error:
        raise AlreadyExistsError(f"{error} Upload a version of it, or choose another name.") from None
    kept = {"name": name, "saved_as": made.name, "display_name": details.own_display_name, "tags": details.tags}
    session.add(KfpPipeline(pipeline_id=made.id, **kept))
    if first:
        versions.keep_details(session, latest_version(session, made), first.details, name)
    return PIPELINES.get(session, made.id)


def describe(call: Call, pipeline_id: str, details: Details) -> Record:
    """What is not given stays, and so does its name."""
    found = changeable(call.session, call, pipeline_id)
    kept, pipeline = _kept(call.session, found.Pipeline), found.Pipeline
    kept.display_name = details.display_name or kept.display_name
    kept.tags = kept.tags if details.tags is None else details.tags
    if details.description not in ("", pipeline.description):
        describe_pipeline(call.session, call.actor, pipeline, pipeline.name, details.description)
    else:
        _audit(call, pipeline, "update")
    return PIPELINES.get(call.session, found.id)


def delete(call: Call, pipeline_id: str, *, cascade: bool = True) -> None:
    found = changeable(call.session, call, pipeline_id)
    if not cascade and default_version(call.session, found):
        raise ConflictError(f"The pipeline {found.name!r} has versions. Delete them first, or pass cascade=true.")
    remove_pipeline(call.session, call.actor, found.Pipeline)


def add_version(call: Call, pipeline_id: str, file: File, details: Details) -> Record:
    with call.installation.database.read() as reading:
        content = read_upload(reading, changeable(reading, call, pipeline_id).Pipeline.project_id, *file).content
    return versions.add(call, changeable(call.session, call, pipeline_id).Pipeline, content, details)


def default_version(session: Session, pipeline: Record) -> Record | None:
    """The newest, unless a client has chosen another since that was saved."""
    own = VERSIONS.rows.where(PipelineVersion.pipeline_id == pipeline.id)
    newest = session.execute(own.order_by(PipelineVersion.number.desc()).limit(1)).first()
    if newest and pipeline.default_chosen_at and pipeline.default_chosen_at > newest.PipelineVersion.created_at:
        return session.execute(own.where(PipelineVersion.id == pipeline.default_version_id)).first() or newest
    return newest


def require_default_version(session: Session, pipeline: Record) -> Record:
    if found := default_version(session, pipeline):
        return found
    raise NotFoundError(f"The pipeline {pipeline.name!r} has no version yet. Upload one.")


def choose_default(call: Call, pipeline_id: str, version_id: str) -> None:
    found = changeable(call.session, call, pipeline_id)
    version = versions.require_version(call.session, call.actor, version_id, pipeline_id)
    kept = _kept(call.session, found.Pipeline)
    kept.default_version_id, kept.default_chosen_at = version.id, utc_now()
    _audit(call, found.Pipeline, "choose_default", version=version.PipelineVersion.number)


def changeable(session: Session, call: Call, pipeline_id: str) -> Record:
    return PIPELINES.require(session, call.actor, pipeline_id, "developer")


def _kept(session: Session, pipeline: Pipeline) -> KfpPipeline:
    lock_pipeline(session, pipeline)
    if (kept := session.get(KfpPipeline, pipeline.id)) is None:
        session.add(kept := KfpPipeline(pipeline_id=pipeline.id, name=pipeline.name, saved_as=pipeline.name))
    return kept


def _audit(call: Call, pipeline: Pipeline, verb: str, **details: object) -> None:
    action = f"pipeline.{verb}"
    record_change(call.session, call.actor, action, pipeline.name, pipeline.project_id, pipeline=pipeline.id, **details)
