"""The specs of a workflow and of a cron workflow."""

from typing import Literal, Required, TypedDict

from cubeyard.workflow.models.artifacts import ArtifactRepositoryRef, WorkflowLevelArtifactGC
from cubeyard.workflow.models.containers import Container
from cubeyard.workflow.models.metadata import LabelSelector, LocalObjectReference, Metadata, ObjectMeta
from cubeyard.workflow.models.parameters import Arguments
from cubeyard.workflow.models.pods import PodDisruptionBudgetSpec, PodDNSConfig
from cubeyard.workflow.models.policies import Metrics, RetryStrategy, Synchronization
from cubeyard.workflow.models.templates import LifecycleHook, PodSettings, Template
from cubeyard.workflow.models.volumes import PersistentVolumeClaim


class WorkflowTemplateRef(TypedDict, total=False):
    name: Required[str]
    clusterScope: bool


class LabelValueFrom(TypedDict, total=False):
    expression: Required[str]


class WorkflowMetadata(Metadata, total=False):
    labelsFrom: dict[str, LabelValueFrom]


class PodGC(TypedDict, total=False):
    strategy: Literal["OnPodCompletion", "OnPodSuccess", "OnWorkflowCompletion", "OnWorkflowSuccess"]
    labelSelector: LabelSelector
    deleteDelayDuration: str


class VolumeClaimGC(TypedDict, total=False):
    strategy: str


class TTLStrategy(TypedDict, total=False):
    secondsAfterCompletion: int
    secondsAfterFailure: int
    secondsAfterSuccess: int


class ExecutorPluginSidecar(TypedDict, total=False):
    container: Required[Container]
    automountServiceAccountToken: bool


class ExecutorPluginSpec(TypedDict, total=False):
    sidecar: Required[ExecutorPluginSidecar]


class ExecutorPlugin(TypedDict, total=False):
    metadata: Required[ObjectMeta]
    spec: Required[ExecutorPluginSpec]


class WorkflowSpec(PodSettings, total=False):
    entrypoint: str
    arguments: Arguments
    templates: list[Template]
    templateDefaults: Template
    workflowTemplateRef: WorkflowTemplateRef
    onExit: str
    hooks: dict[str, LifecycleHook]
    activeDeadlineSeconds: int
    parallelism: int
    priority: int
    retryStrategy: RetryStrategy
    synchronization: Synchronization
    suspend: bool
    shutdown: str
    metrics: Metrics
    archiveLogs: bool
    artifactGC: WorkflowLevelArtifactGC
    artifactRepositoryRef: ArtifactRepositoryRef
    volumeClaimTemplates: list[PersistentVolumeClaim]
    volumeClaimGC: VolumeClaimGC
    ttlStrategy: TTLStrategy
    workflowMetadata: WorkflowMetadata
    dnsConfig: PodDNSConfig
    dnsPolicy: str
    executorPlugins: list[ExecutorPlugin]
    hostNetwork: bool
    imagePullSecrets: list[LocalObjectReference]
    podDisruptionBudget: PodDisruptionBudgetSpec
    podGC: PodGC
    podMetadata: Metadata
    podPriorityClassName: str
    podPriority: int  # Argo 3


class StopStrategy(TypedDict, total=False):
    expression: str


class CronWorkflowSpec(TypedDict, total=False):
    workflowSpec: Required[WorkflowSpec]
    workflowMetadata: ObjectMeta
    schedules: list[str]
    schedule: str  # Argo 3
    timezone: str
    when: str
    suspend: bool
    concurrencyPolicy: Literal["Allow", "Forbid", "Replace"]
    startingDeadlineSeconds: int
    stopStrategy: StopStrategy
    failedJobsHistoryLimit: int
    successfulJobsHistoryLimit: int


class Event(TypedDict, total=False):
    selector: Required[str]


class Submit(TypedDict, total=False):
    workflowTemplateRef: Required[WorkflowTemplateRef]
    metadata: ObjectMeta
    arguments: Arguments


class WorkflowEventBindingSpec(TypedDict, total=False):
    event: Required[Event]
    submit: Submit
