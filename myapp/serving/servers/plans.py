"""What a fleet says of where a replica will run, and what it is told to run there."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from myapp.serving.registry.models import ModelVersion
from myapp.serving.specs import ReplicaSpec


@dataclass(frozen=True)
class Setting:
    name: str
    """The service's, under which the model is served."""
    spec: ReplicaSpec
    version: ModelVersion | None
    host: str
    port: int
    """Where it is to listen, unless a plain service names its own."""
    folder: str
    """Where the replica sees the model's files, laid out as the plan says."""
    cache: str
    """A folder that it may write to."""


@dataclass(frozen=True)
class ServerPlan:
    """Its texts are meant as they are: the fleet escapes them for Kubernetes."""

    image: str
    command: list[str]
    """Empty for the image's own."""
    arguments: list[str]
    environment: Mapping[str, str]
    port: int
    ready_path: str | None
    """None if an open port is enough."""
    metadata_path: str | None = None
    """Where it describes its model as the Open Inference Protocol does."""
    layout: Mapping[str, str] = field(default_factory=dict)
    """For each path below the folder, which of the version's files lies there."""
    generated: Mapping[str, str] = field(default_factory=dict)
    """For further paths, their text."""
