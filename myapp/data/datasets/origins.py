"""Where a version came from. It is stored as it was, so it outlives what it names, and its fields are stored data."""

from typing import Literal

from pydantic import Field

from myapp.rest import View


class DatasetOrigin(View):
    kind: Literal["upload", "source", "run", "labelling", "training_set"] = "upload"
    path: str | None = None
    """The name of what was uploaded, the artifact's name, or the table or prefix in the source."""
    source: str | None = None
    query: str | None = None
    run_id: str | None = None
    """Of the run whose step made it, whatever the kind."""
    run_name: str | None = None
    node_id: str | None = None
    task: str | None = None
    labelling_project: str | None = None
    format: str | None = None
    """Of a labelling project's export."""
    feature_views: list[str] = Field(default=[])
    datasets: list[str] = Field(default=[])
    """The versions that it was made from, each as NAME@NUMBER."""
    view_datasets: dict[str, str] = Field(default={})
    """By feature view, the one of those that it read."""
    view_sources: dict[str, str] = Field(default={})
    """By feature view, the source that it read."""
