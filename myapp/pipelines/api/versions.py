"""Routes that save, read, compare, restore and export versions."""

from myapp.pipelines.api.fields import BriefText, VersionNumber
from myapp.pipelines.content import Content, content_from_graph, content_of
from myapp.pipelines.diffing import changes_between, moved_tasks
from myapp.pipelines.exporting import export_yaml
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.keeping import add_version, require_pipeline, require_version, version_before, versions_of
from myapp.pipelines.models import PipelineVersion
from myapp.pipelines.naming import run_name_prefix
from myapp.pipelines.presenting import version_summary, version_view
from myapp.pipelines.uploading import read_upload
from myapp.pipelines.views import PipelineDiff, PipelineVersionSummary, PipelineVersionView, SavedPipelineVersion
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate
from myapp.rest.downloads import YamlFile

router = Router("Pipelines")
_VERSIONS = "/projects/{project}/pipelines/{pipeline}/versions"


class PipelineSaveInput(Input):
    graph: PipelineGraph
    base_version: VersionNumber
    """The version that was edited. If it is no longer the newest, the answer is 409."""
    note: BriefText = ""


class PipelineRestoreInput(Input):
    base_version: VersionNumber | None = None
    """If given and no longer the newest, the answer is 409."""
    note: BriefText = ""


class VersionUploadQuery(PipelineRestoreInput):
    file: BriefText = ""
    """What problems call the file."""


class PipelineDiffQuery(Input):
    base: VersionNumber | None = None
    """By default the version before."""


@router.get(_VERSIONS)
def list_pipeline_versions(call: Call, project: str, pipeline: int, query: PageQuery) -> Page[PipelineVersionSummary]:
    """A pipeline's versions, newest first."""
    rows = versions_of(require_pipeline(call.session, call.actor, project, pipeline))
    return paginate(call.session, rows, query, PipelineVersion.id, version_summary, newest_first=True)


@router.post(_VERSIONS, status=201)
def save_pipeline_version(call: Call, project: str, pipeline: int, body: PipelineSaveInput) -> SavedPipelineVersion:
    """Save a graph, with or without problems, as the next version. For developers."""
    with call.installation.database.read() as session:  # compiling is slow, and must not hold the write lock
        project_id = require_pipeline(session, call.actor, project, pipeline, "developer").project_id
        content = content_from_graph(session, project_id, body.graph)
    return _save(call, project, pipeline, content, body.base_version, body.note)


@router.post(_VERSIONS + "/upload", status=201)
def upload_pipeline_version(
    call: Call, project: str, pipeline: int, query: VersionUploadQuery, body: bytes
) -> SavedPipelineVersion:
    """Save an Argo or KFP file as the next version. For developers."""
    with call.installation.database.read() as session:
        project_id = require_pipeline(session, call.actor, project, pipeline, "developer").project_id
        content = read_upload(session, project_id, body, query.file).content
    return _save(call, project, pipeline, content, query.base_version, query.note)


@router.get(_VERSIONS + "/{version}")
def get_pipeline_version(call: Call, project: str, pipeline: int, version: int) -> PipelineVersionView:
    """A version with its graph, outline and run form."""
    found = require_pipeline(call.session, call.actor, project, pipeline)
    return version_view(call.session, found, require_version(call.session, found, version))


@router.get(_VERSIONS + "/{version}/diff")
def diff_pipeline_versions(
    call: Call, project: str, pipeline: int, version: int, query: PipelineDiffQuery
) -> PipelineDiff:
    """What changed from another version to this one."""
    found = require_pipeline(call.session, call.actor, project, pipeline)
    base = query.base or version_before(call.session, found, version) or 0
    new = content_of(require_version(call.session, found, version))
    nothing = Content(graph=PipelineGraph())
    old = content_of(require_version(call.session, found, base)) if base else nothing
    return PipelineDiff(base=base, version=version, changes=changes_between(old, new), moved=moved_tasks(old, new))


@router.post(_VERSIONS + "/{version}/restore", status=201)
def restore_pipeline_version(
    call: Call, project: str, pipeline: int, version: int, body: PipelineRestoreInput
) -> SavedPipelineVersion:
    """Save this version again as the next one. For developers."""
    with call.installation.database.read() as session:
        found = require_pipeline(session, call.actor, project, pipeline, "developer")
        content = content_of(require_version(session, found, version))
    return _save(call, project, pipeline, content, body.base_version, body.note, restored_from=version)


@router.get(_VERSIONS + "/{version}/export")
def export_pipeline_version(call: Call, project: str, pipeline: int, version: int) -> YamlFile:
    """The version as Argo YAML. Refused if its graph has errors."""
    found = require_pipeline(call.session, call.actor, project, pipeline)
    text = export_yaml(found.name, content_of(require_version(call.session, found, version)))
    return YamlFile(f"{run_name_prefix(found.name)}v{version}.yaml", text)


def _save(
    call: Call,
    project: str,
    pipeline: int,
    content: Content,
    base: int | None,
    note: str,
    restored_from: int | None = None,
) -> SavedPipelineVersion:
    with call.installation.database.write() as session:
        found = require_pipeline(session, call.actor, project, pipeline, "developer")
        version, created = add_version(session, call.actor, found, content, base, note, restored_from)
    with call.installation.database.read() as session:  # a large graph's answer is slow to make too
        found = require_pipeline(session, call.actor, project, pipeline)
        view = version_view(session, found, require_version(session, found, version.number))
    return SavedPipelineVersion(version=view, created=created)
