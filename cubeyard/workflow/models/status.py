"""What has happened to a workflow and to each of its nodes."""

from typing import Required, TypedDict

from cubeyard.workflow.models.parameters import Inputs, Outputs
from cubeyard.workflow.models.scalars import OpenMapping
from cubeyard.workflow.models.specs import WorkflowSpec
from cubeyard.workflow.models.templates import Template, TemplateRef
from cubeyard.workflow.models.volumes import Volume


class Condition(TypedDict, total=False):
    type: str
    status: str
    message: str


class MemoizationStatus(TypedDict, total=False):
    cacheName: str
    key: str
    hit: bool


class NodeFlag(TypedDict, total=False):
    hooked: bool
    retried: bool


class NodeSynchronizationStatus(TypedDict, total=False):
    waiting: str


class NodeStatus(TypedDict, total=False):
    id: Required[str]
    name: Required[str]
    type: Required[str]
    displayName: str
    phase: str
    message: str
    boundaryID: str
    children: list[str]
    outboundNodes: list[str]
    templateName: str
    templateRef: TemplateRef
    templateScope: str
    inputs: Inputs
    outputs: Outputs
    startedAt: str
    finishedAt: str
    progress: str
    daemoned: bool
    podIP: str
    hostNodeName: str
    nodeFlag: NodeFlag
    memoizationStatus: MemoizationStatus
    synchronizationStatus: NodeSynchronizationStatus
    estimatedDuration: int
    resourcesDuration: dict[str, int]
    failedPodRestarts: int
    restartingPodUID: str
    taskResultSynced: bool


class MutexHolding(TypedDict, total=False):
    mutex: str
    holder: str


class MutexStatus(TypedDict, total=False):
    holding: list[MutexHolding]
    waiting: list[MutexHolding]


class SemaphoreHolding(TypedDict, total=False):
    semaphore: str
    holders: list[str]


class SemaphoreStatus(TypedDict, total=False):
    holding: list[SemaphoreHolding]
    waiting: list[SemaphoreHolding]


class SynchronizationStatus(TypedDict, total=False):
    mutex: MutexStatus
    semaphore: SemaphoreStatus


class WorkflowStatus(TypedDict, total=False):
    phase: str
    message: str
    startedAt: str
    finishedAt: str
    progress: str
    nodes: dict[str, NodeStatus]
    compressedNodes: str
    offloadNodeStatusVersion: str
    outputs: Outputs
    conditions: list[Condition]
    storedTemplates: dict[str, Template]
    storedWorkflowTemplateSpec: WorkflowSpec
    synchronization: SynchronizationStatus
    persistentVolumeClaims: list[Volume]
    estimatedDuration: int
    resourcesDuration: dict[str, int]
    artifactGCStatus: OpenMapping
    artifactRepositoryRef: OpenMapping
    taskResultsCompletionStatus: dict[str, bool]


class CronWorkflowStatus(TypedDict, total=False):
    phase: str
    active: list[OpenMapping]
    conditions: list[Condition]
    lastScheduledTime: str
    failed: int
    succeeded: int
