"""What runs and jobs have in common in version 1."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from myapp.compat.kfp.dialect import Name, OptionalName, Reply, reply
from myapp.compat.kfp.launching import Launch
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.v1.references import Referring
from myapp.pipelines.api.fields import BriefText
from myapp.rest import LenientInput


class _Parameter(LenientInput):
    name: str
    value: str = ""


class _RuntimeConfig(LenientInput):
    parameters: dict[str, dict[str, str | int | float]] = Field(default={})


class _PipelineSpec(LenientInput):
    pipeline_id: str = ""
    workflow_manifest: str = ""
    pipeline_manifest: str = ""
    parameters: list[_Parameter] = Field(default=[])
    runtime_config: _RuntimeConfig = _RuntimeConfig()


class LaunchInput(Referring):
    name: Name
    description: BriefText = ""
    service_account: OptionalName = ""
    pipeline_spec: _PipelineSpec = _PipelineSpec()

    def launch(self) -> Launch:
        spec, version_id = self.pipeline_spec, self.referred("PIPELINE_VERSION")
        typed = {name: str(each) for name, one in spec.runtime_config.parameters.items() for each in one.values()}
        return Launch(
            name=self.name,
            description=self.description,
            namespace=self.referred("NAMESPACE"),
            experiment_id=self.referred("EXPERIMENT"),
            service_account=self.service_account,
            manifest=spec.workflow_manifest or spec.pipeline_manifest,
            pipeline_id="" if version_id else spec.pipeline_id or self.referred("PIPELINE"),
            version_id=version_id,
            texts=typed | {each.name: each.value for each in spec.parameters},
        )


def parameters_view(values: Mapping[str, str | None]) -> list[Reply]:
    return [{"name": name} if value is None else {"name": name, "value": value} for name, value in values.items()]


def spec_view(pipeline: Record | None, workflow: Mapping[str, Any] | None, values: Mapping[str, str]) -> Reply:
    return reply(
        pipeline_id=pipeline and str(pipeline.id),
        pipeline_name=pipeline and pipeline.name,
        workflow_manifest=workflow and json.dumps(workflow),
        parameters=parameters_view(values),
    )
