"""What the routes of builds take and give."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from myapp.images.building.contexts import MAX_TEXT_BYTES
from myapp.images.builds import Destination
from myapp.rest import Input, View
from myapp.rest.fields import Text

DEFAULT_SECONDS = 3600
_UploadId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
_Lines = Annotated[list[Annotated[Text, Field(max_length=64 * 1024)]], Field(max_length=1000)]
_Brief = Annotated[Text, Field(max_length=1024)]


class PackagesInput(Input):
    base: Text = Field(max_length=512)
    apt: _Lines = Field(default=[])
    """Installed first."""
    pip: _Lines = Field(default=[])
    """The lines of a requirements file."""
    modules: _UploadId | None = None
    """An upload, whose Python modules and packages are put beside the installed ones."""
    function: _Brief | None = None
    """The name of the task's function that all this was taken from, for the history."""


class ContextInput(Input):
    """Either an upload, or a folder of a workspace."""

    upload: _UploadId | None = None
    workspace: Literal["shared", "private"] | None = None
    path: str = ""
    """Of the folder, in the workspace or the upload."""
    ignore: Text | None = Field(default=None, max_length=MAX_TEXT_BYTES)
    """In the place of its .dockerignore."""


class DockerfileInput(Input):
    text: str | None = Field(default=None, max_length=MAX_TEXT_BYTES)
    """Without it, `file` is read from the context."""
    file: _Brief = "Dockerfile"
    context: ContextInput | None = None
    arguments: dict[_Brief, Annotated[Text, Field(max_length=32 * 1024)]] = Field(default={}, max_length=200)
    """The values of its ARGs. The project's members see them."""
    target: _Brief | None = None
    """The stage to build. Without it, the last."""


class NewImageBuild(Destination):
    """With either `packages` or `dockerfile`."""

    packages: PackagesInput | None = None
    dockerfile: DockerfileInput | None = None
    resources: dict[str, str] = Field(default={}, max_length=16)
    """Of its workload, such as {"cpu": "2", "memory": "4Gi"}."""
    cluster: Text | None = None
    group: Text | None = None
    timeout_seconds: int = Field(default=DEFAULT_SECONDS, ge=1, le=24 * 3600)
    """For its steps and the start of its workloads. A wait for quota does not count."""
    reuse: bool = True
    """Answer with an earlier build of this name, recipe, context and base digests, if its image is still there."""


class UploadedContext(View):
    id: str
    expires_at: datetime
