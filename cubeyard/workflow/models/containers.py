"""Containers, with their environment, probes and resources."""

from typing import Required, TypedDict

from cubeyard.workflow.models.metadata import (
    ConfigMapKeySelector,
    ObjectFieldSelector,
    ResourceFieldSelector,
    SecretKeySelector,
)
from cubeyard.workflow.models.pods import SecurityContext
from cubeyard.workflow.models.scalars import IntOrString, OpenMapping, Quantity
from cubeyard.workflow.models.volumes import VolumeDevice, VolumeMount


class FileKeySelector(TypedDict, total=False):
    volumeName: Required[str]
    path: Required[str]
    key: Required[str]
    optional: bool


class EnvVarSource(TypedDict, total=False):
    configMapKeyRef: ConfigMapKeySelector
    fieldRef: ObjectFieldSelector
    fileKeyRef: FileKeySelector
    resourceFieldRef: ResourceFieldSelector
    secretKeyRef: SecretKeySelector


class EnvVar(TypedDict, total=False):
    name: Required[str]
    value: str
    valueFrom: EnvVarSource


class ConfigMapEnvSource(TypedDict, total=False):
    name: str
    optional: bool


class SecretEnvSource(TypedDict, total=False):
    name: str
    optional: bool


class EnvFromSource(TypedDict, total=False):
    configMapRef: ConfigMapEnvSource
    secretRef: SecretEnvSource
    prefix: str


class ExecAction(TypedDict, total=False):
    command: list[str]


class Header(TypedDict, total=False):
    name: Required[str]
    value: str


class HTTPGetAction(TypedDict, total=False):
    port: Required[IntOrString]
    host: str
    httpHeaders: list[Header]
    path: str
    scheme: str


class TCPSocketAction(TypedDict, total=False):
    port: Required[IntOrString]
    host: str


class GRPCAction(TypedDict, total=False):
    port: Required[int]
    service: str


class SleepAction(TypedDict, total=False):
    seconds: Required[int]


class Probe(TypedDict, total=False):
    exec: ExecAction
    grpc: GRPCAction
    httpGet: HTTPGetAction
    tcpSocket: TCPSocketAction
    failureThreshold: int
    initialDelaySeconds: int
    periodSeconds: int
    successThreshold: int
    terminationGracePeriodSeconds: int
    timeoutSeconds: int


class LifecycleHandler(TypedDict, total=False):
    exec: ExecAction
    httpGet: HTTPGetAction
    sleep: SleepAction
    tcpSocket: TCPSocketAction


class Lifecycle(TypedDict, total=False):
    postStart: LifecycleHandler
    preStop: LifecycleHandler
    stopSignal: str


class ContainerPort(TypedDict, total=False):
    containerPort: Required[int]
    hostIP: str
    hostPort: int
    name: str
    protocol: str


class ResourceClaim(TypedDict, total=False):
    name: Required[str]
    request: str


class ResourceRequirements(TypedDict, total=False):
    claims: list[ResourceClaim]
    limits: dict[str, Quantity]
    requests: dict[str, Quantity]


class Container(TypedDict, total=False):
    name: str
    image: str
    command: list[str]
    args: list[str]
    workingDir: str
    env: list[EnvVar]
    envFrom: list[EnvFromSource]
    resources: ResourceRequirements
    volumeMounts: list[VolumeMount]
    volumeDevices: list[VolumeDevice]
    ports: list[ContainerPort]
    livenessProbe: Probe
    readinessProbe: Probe
    startupProbe: Probe
    lifecycle: Lifecycle
    imagePullPolicy: str
    resizePolicy: list[OpenMapping]
    restartPolicy: str
    restartPolicyRules: list[OpenMapping]
    securityContext: SecurityContext
    stdin: bool
    stdinOnce: bool
    terminationMessagePath: str
    terminationMessagePolicy: str
    tty: bool


class UserContainer(Container, total=False):
    """A sidecar or an init container."""

    mirrorVolumeMounts: bool


class ContainerNode(Container, total=False):
    """A member of a container set."""

    dependencies: list[str]


class ScriptTemplate(Container, total=False):
    source: str


class ContainerSetRetryStrategy(TypedDict, total=False):
    retries: IntOrString
    duration: str


class ContainerSetTemplate(TypedDict, total=False):
    containers: Required[list[ContainerNode]]
    retryStrategy: ContainerSetRetryStrategy
    volumeMounts: list[VolumeMount]
