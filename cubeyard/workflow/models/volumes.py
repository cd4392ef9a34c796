"""Volumes, their mounts and their claims."""

from typing import Required, TypedDict

from cubeyard.workflow.models.metadata import (
    KubernetesObject,
    LabelSelector,
    LocalObjectReference,
    ObjectFieldSelector,
    ObjectMeta,
    ResourceFieldSelector,
)
from cubeyard.workflow.models.scalars import OpenMapping, Quantity


class VolumeMount(TypedDict, total=False):
    name: Required[str]
    mountPath: Required[str]
    mountPropagation: str
    readOnly: bool
    recursiveReadOnly: str
    subPath: str
    subPathExpr: str


class VolumeDevice(TypedDict, total=False):
    name: Required[str]
    devicePath: Required[str]


class VolumeResourceRequirements(TypedDict, total=False):
    limits: dict[str, Quantity]
    requests: dict[str, Quantity]


class PersistentVolumeClaimSpec(TypedDict, total=False):
    accessModes: list[str]
    dataSource: OpenMapping
    dataSourceRef: OpenMapping
    resources: VolumeResourceRequirements
    selector: LabelSelector
    storageClassName: str
    volumeAttributesClassName: str
    volumeMode: str
    volumeName: str


class PersistentVolumeClaim(KubernetesObject, total=False):
    spec: PersistentVolumeClaimSpec
    status: OpenMapping


class KeyToPath(TypedDict, total=False):
    key: Required[str]
    path: Required[str]
    mode: int


class ConfigMapProjection(TypedDict, total=False):
    name: str
    items: list[KeyToPath]
    optional: bool


class SecretProjection(TypedDict, total=False):
    name: str
    items: list[KeyToPath]
    optional: bool


class DownwardAPIVolumeFile(TypedDict, total=False):
    path: Required[str]
    fieldRef: ObjectFieldSelector
    mode: int
    resourceFieldRef: ResourceFieldSelector


class DownwardAPIProjection(TypedDict, total=False):
    items: list[DownwardAPIVolumeFile]


class ServiceAccountTokenProjection(TypedDict, total=False):
    path: Required[str]
    audience: str
    expirationSeconds: int


class VolumeProjection(TypedDict, total=False):
    clusterTrustBundle: OpenMapping
    configMap: ConfigMapProjection
    downwardAPI: DownwardAPIProjection
    podCertificate: OpenMapping
    secret: SecretProjection
    serviceAccountToken: ServiceAccountTokenProjection


class ConfigMapVolumeSource(ConfigMapProjection, total=False):
    defaultMode: int


class DownwardAPIVolumeSource(DownwardAPIProjection, total=False):
    defaultMode: int


class SecretVolumeSource(TypedDict, total=False):
    secretName: str
    defaultMode: int
    items: list[KeyToPath]
    optional: bool


class ProjectedVolumeSource(TypedDict, total=False):
    defaultMode: int
    sources: list[VolumeProjection]


class EmptyDirVolumeSource(TypedDict, total=False):
    medium: str
    sizeLimit: Quantity


class HostPathVolumeSource(TypedDict, total=False):
    path: Required[str]
    type: str


class NFSVolumeSource(TypedDict, total=False):
    server: Required[str]
    path: Required[str]
    readOnly: bool


class CSIVolumeSource(TypedDict, total=False):
    driver: Required[str]
    fsType: str
    nodePublishSecretRef: LocalObjectReference
    readOnly: bool
    volumeAttributes: dict[str, str]


class PersistentVolumeClaimVolumeSource(TypedDict, total=False):
    claimName: Required[str]
    readOnly: bool


class PersistentVolumeClaimTemplate(TypedDict, total=False):
    metadata: ObjectMeta
    spec: PersistentVolumeClaimSpec


class EphemeralVolumeSource(TypedDict, total=False):
    volumeClaimTemplate: PersistentVolumeClaimTemplate


class Volume(TypedDict, total=False):
    name: Required[str]
    configMap: ConfigMapVolumeSource
    csi: CSIVolumeSource
    downwardAPI: DownwardAPIVolumeSource
    emptyDir: EmptyDirVolumeSource
    ephemeral: EphemeralVolumeSource
    hostPath: HostPathVolumeSource
    nfs: NFSVolumeSource
    persistentVolumeClaim: PersistentVolumeClaimVolumeSource
    projected: ProjectedVolumeSource
    secret: SecretVolumeSource
    awsElasticBlockStore: OpenMapping
    azureDisk: OpenMapping
    azureFile: OpenMapping
    cephfs: OpenMapping
    cinder: OpenMapping
    fc: OpenMapping
    flexVolume: OpenMapping
    flocker: OpenMapping
    gcePersistentDisk: OpenMapping
    gitRepo: OpenMapping
    glusterfs: OpenMapping
    image: OpenMapping
    iscsi: OpenMapping
    photonPersistentDisk: OpenMapping
    portworxVolume: OpenMapping
    quobyte: OpenMapping
    rbd: OpenMapping
    scaleIO: OpenMapping
    storageos: OpenMapping
    vsphereVolume: OpenMapping
