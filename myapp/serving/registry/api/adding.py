"""Routes that register a version. The readers of model files are imported only once they are needed."""

from typing import Literal, Self

from pydantic import Field, model_validator

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.rest import Call, Input, Router, Upload
from myapp.rest.fields import Text
from myapp.serving.registry.api.models import Description
from myapp.serving.registry.models import ModelVersion
from myapp.serving.registry.views import ModelVersionView, version_view

router = Router("Models")


class ModelVersionInput(Input):
    """Give `run` or `path`."""

    run: Text | None = None
    task: Text | None = None
    """Its name or its node's id. It may be left out if only one task has the artifact."""
    artifact: Text = "model"
    """The name of the task's output."""
    path: Text | None = None
    """A file or folder in the workspace."""
    workspace: Literal["shared", "private"] = "shared"
    description: Description = ""
    aliases: list[Text] = Field(default=[], max_length=20)
    metrics: dict[Text, float] = Field(default={})
    """Added to those of the run and the files."""
    unpack: bool = True
    """Whether a tar, .tgz or zip file stands for the folder in it."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.run is None) == (self.path is None):
            raise ValueError("give either `run` or `path`")
        return self


class ModelUploadQuery(Input):
    file_name: str = Field(default="model", pattern=r"^[^/]+$")
    description: Description = ""
    alias: list[str] = Field(default=[], max_length=20)
    metric: list[str] = Field(default=[])
    """Each as NAME=NUMBER."""
    unpack: bool = True
    """Whether a tar, .tgz or zip file stands for the folder in it."""


@router.post("/projects/{project}/models/{model}/versions", status=201)
def register_model_version(call: Call, project: str, model: str, body: ModelVersionInput) -> ModelVersionView:
    """Copy a run's artifact or a workspace's path into a new version. A missing model is made. For developers."""
    from myapp.serving.registry.registering import Registration, register_artifact, register_from_workspace

    wanted = Registration(project, model, body.description, body.aliases, body.metrics, body.unpack)
    if body.run is not None:
        return _view(call, register_artifact(call.installation, call.actor, wanted, body.run, body.task, body.artifact))
    path, private = body.path or "", body.workspace == "private"
    return _view(call, register_from_workspace(call.installation, call.actor, wanted, path, private=private))


@router.post("/projects/{project}/models/{model}/uploads", status=201)
def upload_model_version(
    call: Call, project: str, model: str, query: ModelUploadQuery, body: Upload
) -> ModelVersionView:
    """Make the body a new version: one file, or an archive of a folder. A missing model is made. For developers."""
    from myapp.serving.registry.registering import Registration, register_upload

    wanted = Registration(
        project, model, query.description, query.alias, dict(map(parse_metric, query.metric)), query.unpack
    )
    return _view(call, register_upload(call.installation, call.actor, wanted, query.file_name, body, body.size))


def parse_metric(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        return name, float(number)
    except ValueError:
        raise InvalidInputError(f"The metric {excerpt(text)!r} is not NAME=NUMBER, such as accuracy=0.93.") from None


def _view(call: Call, version: ModelVersion) -> ModelVersionView:
    with call.installation.database.read() as session:
        return version_view(session, session.get_one(ModelVersion, version.id))
