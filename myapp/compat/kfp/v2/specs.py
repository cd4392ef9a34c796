"""What the requests and replies of version 2 have in common."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from cubeyard.kubeflow import parameter_values
from myapp.compat.kfp.dialect import Name, OptionalName, Reply, reply
from myapp.compat.kfp.launching import Launch
from myapp.compat.kfp.paging import ListQuery
from myapp.compat.kfp.tables import Record
from myapp.errors import UnsupportedError
from myapp.pipelines.api.fields import BriefText
from myapp.rest import LenientInput

_GRPC_UNKNOWN = 2


class Scope(LenientInput):
    namespace: OptionalName = ""
    experiment_id: str = ""


class ScopedQuery(ListQuery, Scope):
    pass


class _VersionReference(LenientInput):
    pipeline_id: str = ""
    pipeline_version_id: str = ""
    pipeline_name: OptionalName = ""
    pipeline_version_name: OptionalName = ""


class _RuntimeConfig(LenientInput):
    parameters: dict[str, Any] = Field(default={})


class LaunchInput(Scope):
    display_name: Name
    description: BriefText = ""
    service_account: OptionalName = ""
    pipeline_spec: dict[str, Any] | None = None
    pipeline_version_id: str = ""
    pipeline_version_reference: _VersionReference = _VersionReference()
    runtime_config: _RuntimeConfig = _RuntimeConfig()
    plugins_input: dict[str, Any] | None = None

    def launch(self, query: Scope) -> Launch:
        if self.plugins_input:
            raise UnsupportedError("The server has no plugins. Leave out plugins_input.")
        chosen = self.pipeline_version_reference
        return Launch(
            name=self.display_name,
            description=self.description,
            namespace=self.namespace or query.namespace,
            experiment_id=self.experiment_id or query.experiment_id,
            service_account=self.service_account,
            manifest=json.dumps(self.pipeline_spec) if self.pipeline_spec else "",
            pipeline_id=chosen.pipeline_id,
            version_id=chosen.pipeline_version_id or self.pipeline_version_id,
            pipeline_name=chosen.pipeline_name,
            version_name=chosen.pipeline_version_name,
            values=self.runtime_config.parameters,
        )


def pipeline_spec_of(version: Record) -> Reply | None:
    """As in Kubeflow, that of an Argo pipeline is its Workflow."""
    content = version.PipelineVersion.content
    spec: Reply | None = content.get("pipeline_spec") or content["workflow"]
    return spec


def version_reference(pipeline: Record, version: Record | None) -> Reply:
    return reply(pipeline_id=str(pipeline.id), pipeline_version_id=version and str(version.id))


def runtime_config(workflow: Mapping[str, Any] | None, texts: Mapping[str, str]) -> Reply:
    return {"parameters": parameter_values(workflow, texts) if workflow else dict(texts)}


def error_status(message: str | None) -> Reply | None:
    return {"code": _GRPC_UNKNOWN, "message": message} if message else None
