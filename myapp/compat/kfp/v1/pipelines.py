from functools import partial

from pydantic import Field

from cubeyard.workflow.writing import to_yaml
from myapp.compat.kfp import pipelines, versions
from myapp.compat.kfp.dialect import KFP, OptionalName, Reply, reply
from myapp.compat.kfp.paging import ListQuery
from myapp.compat.kfp.pipelines import PIPELINES, FirstVersion
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.uploads import refuse_address, uploaded_file
from myapp.compat.kfp.v1.references import OwnedQuery, reference
from myapp.compat.kfp.v1.specs import parameters_view
from myapp.compat.kfp.versions import VERSIONS, Details
from myapp.pipelines.api.fields import BriefText
from myapp.pipelines.content import content_of
from myapp.pipelines.exporting import export_yaml
from myapp.rest import Call, LenientInput, Router

router = Router("Kubeflow", KFP)
_PIPELINES, _VERSIONS = "/apis/v1beta1/pipelines", "/apis/v1beta1/pipeline_versions"


class UploadQuery(LenientInput):
    name: OptionalName = ""
    description: BriefText = ""
    namespace: str = ""
    pipelineid: str = ""


class VersionsQuery(ListQuery):
    pipeline_id: str = Field(alias="resource_key.id")


@router.post(_PIPELINES + "/upload")
def upload_pipeline(call: Call, query: UploadQuery, body: bytes) -> Reply:
    file = uploaded_file(call, body)
    details = Details(query.name or file.name, description=query.description)
    return _view(call, pipelines.create(call, query.namespace, details, FirstVersion(file, Details())))


@router.post(_PIPELINES + "/upload_version")
def upload_version(call: Call, query: UploadQuery, body: bytes) -> Reply:
    file = uploaded_file(call, body)
    details = Details(query.name or file.name, description=query.description)
    return _version_view(pipelines.add_version(call, query.pipelineid, file, details))


@router.post(_PIPELINES)
@router.post(_VERSIONS)
def create_from_address(call: Call) -> Reply:
    refuse_address()


@router.get(_PIPELINES)
def list_pipelines(call: Call, query: OwnedQuery) -> Reply:
    [namespace] = query.owned_by("NAMESPACE")
    return pipelines.listed(call, namespace, query).reply("pipelines", partial(_view, call))


@router.get(_PIPELINES + "/{id}")
def get_pipeline(call: Call, id: str) -> Reply:
    return _view(call, PIPELINES.require(call.session, call.actor, id))


@router.get(_PIPELINES + "/{id}/templates")
def get_template(call: Call, id: str) -> Reply:
    return _template(pipelines.require_default_version(call.session, PIPELINES.require(call.session, call.actor, id)))


@router.post(_PIPELINES + "/{id}/default_version/{version_id}")
def choose_default_version(call: Call, id: str, version_id: str) -> Reply:
    pipelines.choose_default(call, id, version_id)
    return {}


@router.get(_VERSIONS)
def list_versions(call: Call, query: VersionsQuery) -> Reply:
    pipeline = PIPELINES.require(call.session, call.actor, query.pipeline_id)
    return versions.listed(call.session, pipeline, query).reply("versions", _version_view)


@router.get(_VERSIONS + "/{id}")
def get_version(call: Call, id: str) -> Reply:
    return _version_view(VERSIONS.require(call.session, call.actor, id))


@router.get(_VERSIONS + "/{id}/templates")
def get_version_template(call: Call, id: str) -> Reply:
    return _template(VERSIONS.require(call.session, call.actor, id))


def _view(call: Call, found: Record) -> Reply:
    default = pipelines.default_version(call.session, found)
    version = _version_view(default) if default else {}
    return reply(
        id=str(found.id),
        name=found.name,
        description=found.Pipeline.description,
        created_at=found.Pipeline.created_at,
        parameters=version.get("parameters"),
        default_version=version,
        resource_references=[reference("NAMESPACE", found.project)],
    )


def _version_view(found: Record) -> Reply:
    return reply(
        id=str(found.id),
        name=found.name,
        description=found.description,
        created_at=found.PipelineVersion.created_at,
        parameters=parameters_view({each.name: each.default for each in content_of(found.PipelineVersion).parameters}),
        code_source_url=found.code_source_url,
        resource_references=[reference("PIPELINE", found.Pipeline.id)],
    )


def _template(version: Record) -> Reply:
    content = content_of(version.PipelineVersion)
    spec = content.pipeline_spec
    return {"template": to_yaml(spec) if spec else export_yaml(version.Pipeline.name, content)}
