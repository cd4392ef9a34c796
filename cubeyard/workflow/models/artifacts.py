"""Artifacts and the places where they are kept."""

from typing import Required, TypedDict

from cubeyard.workflow.models.containers import Header
from cubeyard.workflow.models.metadata import ConfigMapKeySelector, Metadata, SecretKeySelector
from cubeyard.workflow.models.scalars import Empty


class TarStrategy(TypedDict, total=False):
    compressionLevel: int


class ArchiveStrategy(TypedDict, total=False):
    none: Empty
    tar: TarStrategy
    zip: Empty


class ArtifactGC(TypedDict, total=False):
    strategy: str
    podMetadata: Metadata
    serviceAccountName: str


class WorkflowLevelArtifactGC(ArtifactGC, total=False):
    forceFinalizerRemoval: bool
    podSpecPatch: str


class ArtifactRepositoryRef(TypedDict, total=False):
    configMap: str
    key: str


class BasicAuth(TypedDict, total=False):
    usernameSecret: SecretKeySelector
    passwordSecret: SecretKeySelector


class ClientCertAuth(TypedDict, total=False):
    clientCertSecret: SecretKeySelector
    clientKeySecret: SecretKeySelector


class OAuth2EndpointParam(TypedDict, total=False):
    key: Required[str]
    value: str


class OAuth2Auth(TypedDict, total=False):
    clientIDSecret: SecretKeySelector
    clientSecretSecret: SecretKeySelector
    endpointParams: list[OAuth2EndpointParam]
    scopes: list[str]
    tokenURLSecret: SecretKeySelector


class HTTPAuth(TypedDict, total=False):
    basicAuth: BasicAuth
    clientCert: ClientCertAuth
    oauth2: OAuth2Auth


class HTTPArtifact(TypedDict, total=False):
    url: str
    auth: HTTPAuth
    headers: list[Header]
    saveStreamViaFile: bool


class RawArtifact(TypedDict, total=False):
    data: str


class CreateS3BucketOptions(TypedDict, total=False):
    objectLocking: bool


class S3EncryptionOptions(TypedDict, total=False):
    enableEncryption: bool
    kmsEncryptionContext: str
    kmsKeyId: str
    serverSideCustomerKeySecret: SecretKeySelector


class S3Artifact(TypedDict, total=False):
    key: str
    bucket: str
    endpoint: str
    region: str
    accessKeySecret: SecretKeySelector
    secretKeySecret: SecretKeySelector
    sessionTokenSecret: SecretKeySelector
    caSecret: SecretKeySelector
    addressingStyle: str
    createBucketIfNotPresent: CreateS3BucketOptions
    encryptionOptions: S3EncryptionOptions
    insecure: bool
    roleARN: str
    useSDKCreds: bool


class GCSArtifact(TypedDict, total=False):
    key: str
    bucket: str
    serviceAccountKeySecret: SecretKeySelector


class AzureArtifact(TypedDict, total=False):
    blob: str
    container: str
    endpoint: str
    accountKeySecret: SecretKeySelector
    useSDKCreds: bool


class OSSLifecycleRule(TypedDict, total=False):
    markDeletionAfterDays: int
    markInfrequentAccessAfterDays: int


class OSSArtifact(TypedDict, total=False):
    key: str
    bucket: str
    endpoint: str
    accessKeySecret: SecretKeySelector
    secretKeySecret: SecretKeySelector
    createBucketIfNotPresent: bool
    lifecycleRule: OSSLifecycleRule
    securityToken: str
    useSDKCreds: bool


class ArtifactoryArtifact(BasicAuth, total=False):
    url: str


class GitArtifact(BasicAuth, total=False):
    repo: Required[str]
    branch: str
    revision: str
    depth: int
    disableSubmodules: bool
    fetch: list[str]
    insecureIgnoreHostKey: bool
    insecureSkipTLS: bool
    singleBranch: bool
    sshPrivateKeySecret: SecretKeySelector


class HDFSArtifact(TypedDict, total=False):
    path: str
    addresses: list[str]
    dataTransferProtection: str
    force: bool
    hdfsUser: str
    krbCCacheSecret: SecretKeySelector
    krbConfigConfigMap: ConfigMapKeySelector
    krbKeytabSecret: SecretKeySelector
    krbRealm: str
    krbServicePrincipalName: str
    krbUsername: str


class PluginArtifact(TypedDict, total=False):
    name: str
    key: str
    configuration: str
    connectionTimeoutSeconds: int


class ArtifactLocation(TypedDict, total=False):
    archiveLogs: bool
    artifactory: ArtifactoryArtifact
    azure: AzureArtifact
    gcs: GCSArtifact
    git: GitArtifact
    hdfs: HDFSArtifact
    http: HTTPArtifact
    oss: OSSArtifact
    plugin: PluginArtifact
    raw: RawArtifact
    s3: S3Artifact


# `from` is a Python keyword, so it cannot be declared in a class body.
_ArtifactSource = TypedDict("_ArtifactSource", {"from": str}, total=False)


class ArtifactPaths(ArtifactLocation, _ArtifactSource, total=False):
    """The artifact whose files a data template lists. It needs no name."""

    name: str
    path: str
    fromExpression: str
    subPath: str
    optional: bool
    mode: int
    recurseMode: bool
    archive: ArchiveStrategy
    globalName: str
    artifactGC: ArtifactGC
    deleted: bool


class Artifact(ArtifactLocation, _ArtifactSource, total=False):
    name: Required[str]
    path: str
    fromExpression: str
    subPath: str
    optional: bool
    mode: int
    recurseMode: bool
    archive: ArchiveStrategy
    globalName: str
    artifactGC: ArtifactGC
    deleted: bool


ARTIFACT_LOCATIONS = ("artifactory", "azure", "gcs", "git", "hdfs", "http", "oss", "plugin", "raw", "s3")
