"""Object metadata, selectors and references to other Kubernetes objects."""

from typing import Required, TypedDict

from cubeyard.workflow.models.scalars import OpenMapping, Quantity


class OwnerReference(TypedDict, total=False):
    apiVersion: str
    blockOwnerDeletion: bool
    controller: bool
    kind: str
    name: str
    uid: str


class Metadata(TypedDict, total=False):
    annotations: dict[str, str]
    labels: dict[str, str]


class ObjectMeta(Metadata, total=False):
    name: str
    generateName: str
    namespace: str
    uid: str
    creationTimestamp: str
    deletionGracePeriodSeconds: int
    deletionTimestamp: str
    finalizers: list[str]
    generation: int
    managedFields: list[OpenMapping]
    ownerReferences: list[OwnerReference]
    resourceVersion: str
    selfLink: str


class KubernetesObject(TypedDict, total=False):
    apiVersion: str
    kind: str
    metadata: ObjectMeta


class LabelSelectorRequirement(TypedDict, total=False):
    key: Required[str]
    operator: Required[str]
    values: list[str]


class LabelSelector(TypedDict, total=False):
    matchExpressions: list[LabelSelectorRequirement]
    matchLabels: dict[str, str]


class LocalObjectReference(TypedDict, total=False):
    name: str


class ConfigMapKeySelector(TypedDict, total=False):
    name: str
    key: Required[str]
    optional: bool


class SecretKeySelector(TypedDict, total=False):
    name: str
    key: Required[str]
    optional: bool


class ObjectFieldSelector(TypedDict, total=False):
    apiVersion: str
    fieldPath: Required[str]


class ResourceFieldSelector(TypedDict, total=False):
    containerName: str
    divisor: Quantity
    resource: Required[str]


class ConfigMap(KubernetesObject, total=False):
    data: dict[str, str]
    binaryData: dict[str, str]
    immutable: bool


class Secret(KubernetesObject, total=False):
    data: dict[str, str]
    stringData: dict[str, str]
    immutable: bool
    type: str
