"""The versions of pipelines. The platform numbers them, and clients name them."""

from dataclasses import dataclass

from sqlalchemy import String, cast, func, or_, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.compat.kfp.models import KfpVersion
from myapp.compat.kfp.paging import Listed, ListQuery, list_page
from myapp.compat.kfp.tables import Record, Table, row_id
from myapp.engine.diagnosis import excerpt
from myapp.errors import AlreadyExistsError, ConflictError, NotFoundError
from myapp.pipelines.content import Content
from myapp.pipelines.keeping import add_version, lock_pipeline, remove_version
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.projects.models import Project, ProjectRole
from myapp.rest import Call
from myapp.schedules.models import Schedule

_NAME = func.coalesce(KfpVersion.name, "version " + cast(PipelineVersion.number, String))
_DISPLAY_NAME = func.coalesce(KfpVersion.display_name, _NAME)
_DESCRIPTION = func.coalesce(KfpVersion.description, PipelineVersion.note)
VERSIONS = Table(
    "pipeline version",
    select(PipelineVersion, PipelineVersion.id, Pipeline, Project.name.label("project"), _NAME.label("name"))
    .add_columns(_DISPLAY_NAME.label("display_name"), _DESCRIPTION.label("description"))
    .add_columns(KfpVersion.code_source_url, KfpVersion.tags)
    .join_from(PipelineVersion, Pipeline)
    .join(Project)
    .outerjoin(KfpVersion)
    .where(or_(PipelineVersion.source == "upload", PipelineVersion.task_count > 0)),  # an empty graph stands for none
    PipelineVersion.id,
    {
        **dict.fromkeys(("id", "pipeline_version_id"), PipelineVersion.id),
        "name": _NAME,
        "display_name": _DISPLAY_NAME,
        "description": _DESCRIPTION,
        "created_at": PipelineVersion.created_at,
    },
)


@dataclass(frozen=True)
class Details:
    """What a client says of a pipeline or a version."""

    name: str = ""
    display_name: str = ""
    description: str = ""
    code_source_url: str = ""
    tags: dict[str, str] | None = None

    @property
    def own_display_name(self) -> str | None:
        return self.display_name if self.name and self.display_name not in ("", self.name) else None

    @property
    def note(self) -> str:
        """What the studio shows beside a version's number."""
        return ": ".join(filter(None, (self.display_name or self.name, self.description)))


def require_version(
    session: Session, actor: Actor, version_id: str, pipeline_id: str = "", role: ProjectRole = "viewer"
) -> Record:
    found = VERSIONS.require(session, actor, version_id, role)
    if pipeline_id and row_id(pipeline_id) != found.Pipeline.id:
        raise NotFoundError(f"The version {version_id} is not one of the pipeline {excerpt(pipeline_id)}.")
    return found


def listed(session: Session, pipeline: Record, query: ListQuery) -> Listed:
    return list_page(session, VERSIONS, query, PipelineVersion.pipeline_id == pipeline.id)


def named(session: Session, pipeline: Record, name: str) -> Record:
    if found := session.execute(VERSIONS.rows.where(Pipeline.id == pipeline.id, _NAME.in_([name]))).first():
        return found
    raise NotFoundError(f"The pipeline {pipeline.name!r} has no version named {excerpt(name)!r}.")


def add(call: Call, pipeline: Pipeline, content: Content, details: Details) -> Record:
    """Each upload is a version, also one that changes nothing, since the client will ask for it by name."""
    lock_pipeline(call.session, pipeline)
    version = add_version(call.session, call.actor, pipeline, content, None, details.note, even_if_same=True).version
    keep_details(call.session, version, details, f"version {version.number}")
    return VERSIONS.get(call.session, version.id)


def keep_details(session: Session, version: PipelineVersion, details: Details, usual_name: str) -> KfpVersion:
    kept = KfpVersion(
        version_id=version.id,
        pipeline_id=version.pipeline_id,
        name=details.name or details.display_name or usual_name,
        display_name=details.own_display_name,
        description=details.description,
        code_source_url=details.code_source_url,
        tags=details.tags,
    )
    try:
        with session.begin_nested():
            session.add(kept)
    except IntegrityError:
        raise AlreadyExistsError(f"The pipeline already has a version named {kept.name!r}. Choose another.") from None
    return kept


def describe(call: Call, version_id: str, pipeline_id: str, details: Details) -> Record:
    """What is not given stays, and so does its name."""
    session, found = call.session, require_version(call.session, call.actor, version_id, pipeline_id, "developer")
    pipeline, version = found.Pipeline, found.PipelineVersion
    lock_pipeline(session, pipeline)
    kept = session.get(KfpVersion, found.id)
    kept = kept or keep_details(session, version, Details(description=version.note), found.name)
    kept.display_name = details.display_name or kept.display_name
    kept.description = details.description or kept.description
    kept.tags = kept.tags if details.tags is None else details.tags
    which = {"pipeline": pipeline.id, "version": version.number}
    record_change(session, call.actor, "pipeline.describe_version", pipeline.name, pipeline.project_id, **which)
    return VERSIONS.get(session, found.id)


def delete(call: Call, version_id: str, pipeline_id: str = "") -> None:
    found = require_version(call.session, call.actor, version_id, pipeline_id, "developer")
    number = found.PipelineVersion.number
    if user := call.session.scalar(select(Schedule.name).filter_by(pipeline_id=found.Pipeline.id, version=number)):
        raise ConflictError(f"The recurring run {user!r} runs the version {found.name!r}. Delete or change that first.")
    remove_version(call.session, call.actor, found.Pipeline, number)
