"""Routes that save, read, compare, restore and export versions."""

from starlette.responses import Response

from myapp.pipelines.api.fields import VersionNumber, Words
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.views import PipelineDiff, PipelineVersionSummary, PipelineVersionView, SavedPipelineVersion
from myapp.rest import Call, Input, Page, PageQuery, Router

router = Router("Pipelines")
_VERSIONS = "/projects/{project}/pipelines/{pipeline}/versions"


class PipelineSaveInput(Input):
    graph: PipelineGraph
    base_version: VersionNumber
    """The version that was edited. If it is no longer the newest, the answer is 409."""
    note: Words = ""


class PipelineRestoreInput(Input):
    base_version: VersionNumber | None = None
    """If given and no longer the newest, the answer is 409."""
    note: Words = ""


class VersionUploadQuery(PipelineRestoreInput):
    file: Words = ""
    """What problems call the file."""


class PipelineDiffQuery(Input):
    base: VersionNumber | None = None
    """By default the version before."""


class YamlResponse(Response):
    media_type = "application/yaml"


@router.get(_VERSIONS)
def list_pipeline_versions(call: Call, project: str, pipeline: int, query: PageQuery) -> Page[PipelineVersionSummary]:
    """A pipeline's versions, newest first."""
    raise NotImplementedError


@router.post(_VERSIONS, status=201)
def save_pipeline_version(call: Call, project: str, pipeline: int, body: PipelineSaveInput) -> SavedPipelineVersion:
    """Save a graph, with or without problems, as the next version. For developers."""
    raise NotImplementedError


@router.post(_VERSIONS + "/upload", status=201)
def upload_pipeline_version(
    call: Call, project: str, pipeline: int, query: VersionUploadQuery, body: bytes
) -> SavedPipelineVersion:
    """Save an Argo or KFP file as the next version. For developers."""
    raise NotImplementedError


@router.get(_VERSIONS + "/{version}")
def get_pipeline_version(call: Call, project: str, pipeline: int, version: int) -> PipelineVersionView:
    """A version with its graph, outline and run form."""
    raise NotImplementedError


@router.get(_VERSIONS + "/{version}/diff")
def diff_pipeline_versions(
    call: Call, project: str, pipeline: int, version: int, query: PipelineDiffQuery
) -> PipelineDiff:
    """What changed from another version to this one."""
    raise NotImplementedError


@router.post(_VERSIONS + "/{version}/restore", status=201)
def restore_pipeline_version(
    call: Call, project: str, pipeline: int, version: int, body: PipelineRestoreInput
) -> SavedPipelineVersion:
    """Save this version again as the next one. For developers."""
    raise NotImplementedError


@router.get(_VERSIONS + "/{version}/export")
def export_pipeline_version(call: Call, project: str, pipeline: int, version: int) -> YamlResponse:
    """The version as Argo YAML. Refused if its graph has errors."""
    raise NotImplementedError
