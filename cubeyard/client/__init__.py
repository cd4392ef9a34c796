"""The Python client of a Cubeyard server. Only the names here are public."""

from cubeyard.client.artifacts import Artifact
from cubeyard.client.client import Client
from cubeyard.client.errors import (
    ConflictError,
    CubeyardError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    RefusedError,
    RunFailedError,
    ServerError,
    UnauthenticatedError,
    UnreachableError,
    WaitTimeoutError,
)
from cubeyard.client.experiments import Experiment
from cubeyard.client.files import FileEntry, Workspace
from cubeyard.client.logs import LogLine
from cubeyard.client.metrics import Metric
from cubeyard.client.pipelines import PipelineVersion, StoredPipeline
from cubeyard.client.results import Event
from cubeyard.client.run import Run
from cubeyard.client.schedules import Schedule
from cubeyard.client.slots import Backfill, Slot
from cubeyard.client.tasks import Task

__all__ = [
    "Artifact",
    "Backfill",
    "Client",
    "ConflictError",
    "CubeyardError",
    "Event",
    "Experiment",
    "FileEntry",
    "ForbiddenError",
    "InvalidInputError",
    "LogLine",
    "Metric",
    "NotFoundError",
    "PipelineVersion",
    "RefusedError",
    "Run",
    "RunFailedError",
    "Schedule",
    "ServerError",
    "Slot",
    "StoredPipeline",
    "Task",
    "UnauthenticatedError",
    "UnreachableError",
    "WaitTimeoutError",
    "Workspace",
]
