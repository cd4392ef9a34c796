"""The Python client of a Cubeyard server. Only the names here are public."""

from cubeyard.client.artifacts import Artifact
from cubeyard.client.client import Client
from cubeyard.client.data_sources import QueryResult, Source
from cubeyard.client.datasets import Dataset, DatasetVersion
from cubeyard.client.errors import (
    BuildFailedError,
    ConflictError,
    CubeyardError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    OperationFailedError,
    RefusedError,
    RolloutFailedError,
    RunFailedError,
    ServerError,
    StudyFailedError,
    UnauthenticatedError,
    UnreachableError,
    WaitTimeoutError,
    WorkloadFailedError,
)
from cubeyard.client.experiments import Experiment
from cubeyard.client.features import Entity, FeatureView
from cubeyard.client.files import FileEntry, Workspace
from cubeyard.client.images import BuildOptions, Image, ImageBuild
from cubeyard.client.labelling import LabellingItem, LabellingProject
from cubeyard.client.lineage import Lineage, LineageNode
from cubeyard.client.logs import LogLine
from cubeyard.client.metrics import Metric
from cubeyard.client.models import Model, ModelVersion
from cubeyard.client.online_features import FeatureRow, Pushed
from cubeyard.client.operations import Operation
from cubeyard.client.pipelines import PipelineVersion, StoredPipeline
from cubeyard.client.results import Event
from cubeyard.client.revisions import Replica, Revision, ServiceKey
from cubeyard.client.run import Run
from cubeyard.client.schedules import Schedule
from cubeyard.client.services import Service
from cubeyard.client.slots import Backfill, Slot
from cubeyard.client.studies import Study, Trial
from cubeyard.client.tasks import GangMember, Task
from cubeyard.client.workloads import Workload

__all__ = [
    "Artifact",
    "Backfill",
    "BuildFailedError",
    "BuildOptions",
    "Client",
    "ConflictError",
    "CubeyardError",
    "Dataset",
    "DatasetVersion",
    "Entity",
    "Event",
    "Experiment",
    "FeatureRow",
    "FeatureView",
    "FileEntry",
    "ForbiddenError",
    "GangMember",
    "Image",
    "ImageBuild",
    "InvalidInputError",
    "LabellingItem",
    "LabellingProject",
    "Lineage",
    "LineageNode",
    "LogLine",
    "Metric",
    "Model",
    "ModelVersion",
    "NotFoundError",
    "Operation",
    "OperationFailedError",
    "PipelineVersion",
    "Pushed",
    "QueryResult",
    "RefusedError",
    "Replica",
    "Revision",
    "RolloutFailedError",
    "Run",
    "RunFailedError",
    "Schedule",
    "ServerError",
    "Service",
    "ServiceKey",
    "Slot",
    "Source",
    "StoredPipeline",
    "Study",
    "StudyFailedError",
    "Task",
    "Trial",
    "UnauthenticatedError",
    "UnreachableError",
    "WaitTimeoutError",
    "Workload",
    "WorkloadFailedError",
    "Workspace",
]
