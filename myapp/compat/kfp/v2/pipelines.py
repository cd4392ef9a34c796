import json
from typing import Any

from pydantic import Json

from myapp.compat.kfp import pipelines, versions
from myapp.compat.kfp.dialect import KFP, OptionalName, Reply, Tags, reply
from myapp.compat.kfp.namespaces import project_meant
from myapp.compat.kfp.paging import ListQuery
from myapp.compat.kfp.pipelines import PIPELINES, FirstVersion
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.uploads import File, refuse_address, uploaded_file
from myapp.compat.kfp.v2.specs import Scope, ScopedQuery, pipeline_spec_of
from myapp.compat.kfp.versions import Details
from myapp.errors import InvalidInputError
from myapp.pipelines.api.fields import BriefText
from myapp.rest import Call, LenientInput, Router

router = Router("Kubeflow", KFP)
_ALL = "/apis/v2beta1/pipelines"
_VERSIONS = _ALL + "/{id}/versions"


class _Named(LenientInput):
    name: OptionalName = ""
    display_name: OptionalName = ""
    description: BriefText = ""
    namespace: OptionalName = ""
    code_source_url: BriefText = ""


class UploadQuery(_Named):
    pipelineid: str = ""
    tags: Json[Tags] | None = None

    def details(self, file: File) -> Details:
        name = self.name or self.display_name or file.name
        return Details(name, self.display_name, self.description, self.code_source_url, self.tags)


class DetailsInput(_Named):
    tags: Tags | None = None

    def details(self) -> Details:
        return Details(self.name, self.display_name, self.description, self.code_source_url, self.tags)


class VersionInput(DetailsInput):
    pipeline_spec: dict[str, Any] | None = None
    package_url: dict[str, Any] | None = None

    def file(self) -> File:
        if self.pipeline_spec:
            return File(json.dumps(self.pipeline_spec).encode())
        if self.package_url:
            refuse_address()
        raise InvalidInputError("The version has no pipeline_spec.")


class PipelineAndVersionInput(LenientInput):
    pipeline: DetailsInput
    pipeline_version: VersionInput


class DeletionQuery(LenientInput):
    cascade: bool = False


@router.post(_ALL + "/upload")
def upload_pipeline(call: Call, query: UploadQuery, body: bytes) -> Reply:
    file = uploaded_file(call, body)
    first = FirstVersion(file, Details(display_name=query.display_name, code_source_url=query.code_source_url))
    return _view(pipelines.create(call, query.namespace, query.details(file), first))


@router.post(_ALL + "/upload_version")
def upload_version(call: Call, query: UploadQuery, body: bytes) -> Reply:
    file = uploaded_file(call, body)
    return _version_view(pipelines.add_version(call, query.pipelineid, file, query.details(file)))


@router.post(_ALL)
def create_pipeline(call: Call, body: DetailsInput) -> Reply:
    return _view(pipelines.create(call, body.namespace, body.details(), None))


@router.post(_ALL + "/create")
def create_pipeline_and_version(call: Call, body: PipelineAndVersionInput) -> Reply:
    first = FirstVersion(body.pipeline_version.file(), body.pipeline_version.details())
    return _view(pipelines.create(call, body.pipeline.namespace, body.pipeline.details(), first))


@router.get(_ALL)
def list_pipelines(call: Call, query: ScopedQuery) -> Reply:
    return pipelines.listed(call, query.namespace, query).reply("pipelines", _view)


@router.get(_ALL + "/names/{name:path}")
def get_pipeline_by_name(call: Call, name: str, query: Scope) -> Reply:
    return _view(pipelines.named(call.session, project_meant(call.session, call, query.namespace), name))


@router.get(_ALL + "/{id}")
def get_pipeline(call: Call, id: str) -> Reply:
    return _view(PIPELINES.require(call.session, call.actor, id))


@router.patch(_ALL + "/{id}")
def update_pipeline(call: Call, id: str, body: DetailsInput) -> Reply:
    return _view(pipelines.describe(call, id, body.details()))


@router.delete(_ALL + "/{id}")
def delete_pipeline(call: Call, id: str, query: DeletionQuery) -> Reply:
    pipelines.delete(call, id, cascade=query.cascade)
    return {}


@router.get(_VERSIONS)
def list_versions(call: Call, id: str, query: ListQuery) -> Reply:
    pipeline = PIPELINES.require(call.session, call.actor, id)
    return versions.listed(call.session, pipeline, query).reply("pipeline_versions", _version_view)


@router.post(_VERSIONS)
def create_version(call: Call, id: str, body: VersionInput) -> Reply:
    return _version_view(pipelines.add_version(call, id, body.file(), body.details()))


@router.get(_VERSIONS + "/{version_id}")
def get_version(call: Call, id: str, version_id: str) -> Reply:
    return _version_view(versions.require_version(call.session, call.actor, version_id, id))


@router.patch(_VERSIONS + "/{version_id}")
def update_version(call: Call, id: str, version_id: str, body: DetailsInput) -> Reply:
    return _version_view(versions.describe(call, version_id, id, body.details()))


@router.delete(_VERSIONS + "/{version_id}")
def delete_version(call: Call, id: str, version_id: str) -> Reply:
    versions.delete(call, version_id, id)
    return {}


def _view(found: Record) -> Reply:
    return reply(
        pipeline_id=str(found.id),
        name=found.name,
        display_name=found.display_name,
        description=found.Pipeline.description,
        created_at=found.Pipeline.created_at,
        namespace=found.project,
        tags=found.tags,
    )


def _version_view(found: Record) -> Reply:
    return reply(
        pipeline_id=str(found.Pipeline.id),
        pipeline_version_id=str(found.id),
        name=found.name,
        display_name=found.display_name,
        description=found.description,
        created_at=found.PipelineVersion.created_at,
        code_source_url=found.code_source_url,
        pipeline_spec=pipeline_spec_of(found),
        tags=found.tags,
    )
