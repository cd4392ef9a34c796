"""What a run or a recurring run shall run, and where."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.kubeflow import parameter_texts
from myapp.compat.kfp import pipelines, versions
from myapp.compat.kfp.experiments import EXPERIMENTS
from myapp.compat.kfp.namespaces import cluster_meant, project_meant
from myapp.compat.kfp.pipelines import PIPELINES
from myapp.compat.kfp.tables import Record
from myapp.compute.kubernetes.policy.limits import OWN_ACCOUNTS
from myapp.errors import InvalidInputError
from myapp.pipelines.content import Content, content_of
from myapp.pipelines.uploading import read_upload
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.rest import Call

DEFAULT_EXPERIMENT = "Default"
_V2_COMPATIBLE = "pipelines.kubeflow.org/v2_pipeline"


@dataclass(frozen=True)
class Launch:
    """A request, in the words of neither version."""

    name: str
    description: str
    namespace: str
    experiment_id: str
    service_account: str
    manifest: str
    pipeline_id: str
    version_id: str
    pipeline_name: str = ""
    version_name: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    """Parameters as JSON values."""


@dataclass(frozen=True)
class Target:
    project: Project
    cluster: str | None
    experiment: str
    content: Content
    version: Record | None
    """None unless the content is a version in that same project."""
    parameters: dict[str, str]
    service_account: str | None
    """None for the project's own."""


def resolve(session: Session, call: Call, launch: Launch) -> Target:
    """It only reads.

    Kubeflow shares pipelines between namespaces, so one of any project that the caller may read can run in another.
    """
    experiment = launch.experiment_id and EXPERIMENTS.require(session, call.actor, launch.experiment_id, "developer")
    version = _version(session, call, launch)
    if experiment:
        project = require_project(session, call.actor, experiment.project, "developer")
        if launch.namespace not in ("", project.name):
            raise InvalidInputError(f"The experiment {experiment.name!r} is in the namespace {project.name}.")
    else:
        project = project_meant(session, call, launch.namespace or (version.project if version else ""), "developer")
    if version:
        content = content_of(version.PipelineVersion)
    else:
        content = read_upload(session, project.id, launch.manifest.encode(), "").content
    workflow = content.require_workflow()
    if ((workflow.get("metadata") or {}).get("annotations") or {}).get(_V2_COMPATIBLE) == "true":
        raise InvalidInputError(
            "The pipeline was compiled in the mode V2_COMPATIBLE, whose tasks need Kubeflow's metadata service. "
            "Compile it in the default mode, or with kfp 2."
        )
    return Target(
        project,
        cluster_meant(call),
        experiment.Experiment.name if experiment else DEFAULT_EXPERIMENT,
        content,
        version if version and version.project == project.name else None,
        {**launch.texts, **(parameter_texts(workflow, launch.values) if launch.values else {})},
        None if launch.service_account in ("", *OWN_ACCOUNTS) else launch.service_account,
    )


def service_account_of(workflow: Mapping[str, Any] | None) -> str:
    return str(((workflow or {}).get("spec") or {}).get("serviceAccountName") or "pipeline-runner")


def _version(session: Session, call: Call, launch: Launch) -> Record | None:
    if bool(launch.manifest) == bool(launch.pipeline_id or launch.version_id or launch.pipeline_name):
        raise InvalidInputError("Give either a pipeline's package, or the id of a pipeline or of a version.")
    if launch.manifest:
        return None
    if launch.version_id:
        return versions.require_version(session, call.actor, launch.version_id, launch.pipeline_id)
    if launch.pipeline_id:
        pipeline = PIPELINES.require(session, call.actor, launch.pipeline_id)
    else:
        pipeline = pipelines.named(session, project_meant(session, call, launch.namespace), launch.pipeline_name)
    if launch.version_name:
        return versions.named(session, pipeline, launch.version_name)
    return pipelines.require_default_version(session, pipeline)
