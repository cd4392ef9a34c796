"""Where a version came from. It is stored as it was, so it outlives the run, and its fields are stored data."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from myapp.rest import View


class LineageInput(View):
    kind: str = "artifact"
    name: str
    location: str | None = None
    """Its key in the storage, or its address without credentials or query. Null if the document held the data."""
    node_id: str | None = None
    """Of the task that made it, if one of this run did."""
    output: str | None = None
    """What that task called it."""


class LineageTask(View):
    node_id: str
    task: str
    template: str | None = None
    parameters: dict[str, str] = Field(default={})
    inputs: list[LineageInput] = Field(default=[])


class LineagePipeline(View):
    id: int
    name: str
    version: int


class LineageRun(View):
    id: str
    name: str
    display_name: str | None = None
    cluster: str
    creator: str | None = None
    created_at: datetime
    parameters: dict[str, str] = Field(default={})
    pipeline: LineagePipeline | None = None


class Lineage(View):
    source: Literal["upload", "workspace", "run"] = "upload"
    path: str | None = None
    """The uploaded file's name, the path in the shared workspace, or the artifact's name."""
    run: LineageRun | None = None
    tasks: list[LineageTask] = Field(default=[])
    """The one that made the files, and then those whose artifacts led to it, nearest first."""
