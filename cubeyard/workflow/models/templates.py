"""Templates, and the steps and tasks that call them."""

from typing import Required, TypedDict

from cubeyard.workflow.models.artifacts import Artifact, ArtifactLocation, ArtifactPaths
from cubeyard.workflow.models.containers import (
    Container,
    ContainerSetTemplate,
    ResourceRequirements,
    ScriptTemplate,
    UserContainer,
)
from cubeyard.workflow.models.metadata import Metadata, SecretKeySelector
from cubeyard.workflow.models.parameters import Arguments, Inputs, Outputs
from cubeyard.workflow.models.pods import Affinity, HostAlias, PodResourceClaim, PodSecurityContext, Toleration
from cubeyard.workflow.models.policies import Memoize, Metrics, RetryStrategy, Synchronization
from cubeyard.workflow.models.scalars import IntOrString, Item, OpenMapping
from cubeyard.workflow.models.volumes import Volume


class TemplateRef(TypedDict, total=False):
    name: Required[str]
    template: Required[str]
    clusterScope: bool


class LifecycleHook(TypedDict, total=False):
    template: str
    templateRef: TemplateRef
    arguments: Arguments
    expression: str


class Sequence(TypedDict, total=False):
    count: IntOrString
    start: IntOrString
    end: IntOrString
    format: str


class ContinueOn(TypedDict, total=False):
    error: bool
    failed: bool


class WorkflowStep(TypedDict, total=False):
    name: Required[str]
    template: str
    templateRef: TemplateRef
    inline: "Template"
    arguments: Arguments
    when: str
    withItems: list[Item]
    withParam: str
    withSequence: Sequence
    continueOn: ContinueOn
    hooks: dict[str, LifecycleHook]
    onExit: str


class DAGTask(WorkflowStep, total=False):
    depends: str
    dependencies: list[str]


class DAGTemplate(TypedDict, total=False):
    tasks: Required[list[DAGTask]]
    target: str
    failFast: bool


class SuspendTemplate(TypedDict, total=False):
    duration: str


class HTTPHeaderSource(TypedDict, total=False):
    secretKeyRef: SecretKeySelector


class HTTPHeader(TypedDict, total=False):
    name: Required[str]
    value: str
    valueFrom: HTTPHeaderSource


class HTTPBodySource(TypedDict, total=False):
    bytes: str


class HTTP(TypedDict, total=False):
    url: Required[str]
    method: str
    headers: list[HTTPHeader]
    body: str
    bodyFrom: HTTPBodySource
    successCondition: str
    timeoutSeconds: int
    insecureSkipVerify: bool


class ManifestFrom(TypedDict, total=False):
    artifact: Required[Artifact]


class ResourceTemplate(TypedDict, total=False):
    action: Required[str]
    manifest: str
    manifestFrom: ManifestFrom
    flags: list[str]
    mergeStrategy: str
    setOwnerReference: bool
    successCondition: str
    failureCondition: str


class DataSource(TypedDict, total=False):
    artifactPaths: ArtifactPaths


class TransformationStep(TypedDict, total=False):
    expression: Required[str]


class Data(TypedDict, total=False):
    source: DataSource
    transformation: list[TransformationStep]


class ExecutorConfig(TypedDict, total=False):
    serviceAccountName: str


class PodSettings(TypedDict, total=False):
    """What may be set both for one template and for the whole workflow."""

    affinity: Affinity
    automountServiceAccountToken: bool
    executor: ExecutorConfig
    hostAliases: list[HostAlias]
    nodeSelector: dict[str, str]
    podResources: ResourceRequirements
    podSpecPatch: str
    resourceClaims: list[PodResourceClaim]
    schedulerName: str
    securityContext: PodSecurityContext
    serviceAccountName: str
    tolerations: list[Toleration]
    volumes: list[Volume]


class Template(PodSettings, total=False):
    name: str
    inputs: Inputs
    outputs: Outputs
    container: Container
    containerSet: ContainerSetTemplate
    script: ScriptTemplate
    dag: DAGTemplate
    steps: list[list[WorkflowStep]]
    suspend: SuspendTemplate
    http: HTTP
    resource: ResourceTemplate
    data: Data
    plugin: OpenMapping
    initContainers: list[UserContainer]
    sidecars: list[UserContainer]
    daemon: bool
    activeDeadlineSeconds: IntOrString
    timeout: str
    pendingTimeout: str
    retryStrategy: RetryStrategy
    parallelism: int
    failFast: bool
    synchronization: Synchronization
    memoize: Memoize
    metrics: Metrics
    archiveLocation: ArtifactLocation
    annotations: dict[str, str]
    metadata: Metadata
    priorityClassName: str
    priority: int  # Argo 3


TEMPLATE_TYPES = (
    "container",
    "containerSet",
    "script",
    "dag",
    "steps",
    "suspend",
    "http",
    "resource",
    "data",
    "plugin",
)
"""A template has exactly one of these fields."""
