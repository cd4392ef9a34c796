"""Where a pod is placed and how it is set up."""

from typing import Required, TypedDict

from cubeyard.workflow.models.metadata import LabelSelector
from cubeyard.workflow.models.scalars import IntOrString, OpenMapping


class NodeSelectorRequirement(TypedDict, total=False):
    key: Required[str]
    operator: Required[str]
    values: list[str]


class NodeSelectorTerm(TypedDict, total=False):
    matchExpressions: list[NodeSelectorRequirement]
    matchFields: list[NodeSelectorRequirement]


class NodeSelector(TypedDict, total=False):
    nodeSelectorTerms: list[NodeSelectorTerm]


class PreferredSchedulingTerm(TypedDict, total=False):
    preference: NodeSelectorTerm
    weight: int


class NodeAffinity(TypedDict, total=False):
    preferredDuringSchedulingIgnoredDuringExecution: list[PreferredSchedulingTerm]
    requiredDuringSchedulingIgnoredDuringExecution: NodeSelector


class PodAffinityTerm(TypedDict, total=False):
    labelSelector: LabelSelector
    matchLabelKeys: list[str]
    mismatchLabelKeys: list[str]
    namespaceSelector: LabelSelector
    namespaces: list[str]
    topologyKey: str


class WeightedPodAffinityTerm(TypedDict, total=False):
    podAffinityTerm: PodAffinityTerm
    weight: int


class PodAffinity(TypedDict, total=False):
    preferredDuringSchedulingIgnoredDuringExecution: list[WeightedPodAffinityTerm]
    requiredDuringSchedulingIgnoredDuringExecution: list[PodAffinityTerm]


class Affinity(TypedDict, total=False):
    nodeAffinity: NodeAffinity
    podAffinity: PodAffinity
    podAntiAffinity: PodAffinity


class Toleration(TypedDict, total=False):
    effect: str
    key: str
    operator: str
    tolerationSeconds: int
    value: str


class HostAlias(TypedDict, total=False):
    ip: Required[str]
    hostnames: list[str]


class PodDNSConfigOption(TypedDict, total=False):
    name: str
    value: str


class PodDNSConfig(TypedDict, total=False):
    nameservers: list[str]
    options: list[PodDNSConfigOption]
    searches: list[str]


class PodResourceClaim(TypedDict, total=False):
    name: Required[str]
    resourceClaimName: str
    resourceClaimTemplateName: str


class PodDisruptionBudgetSpec(TypedDict, total=False):
    maxUnavailable: IntOrString
    minAvailable: IntOrString
    selector: LabelSelector
    unhealthyPodEvictionPolicy: str


class SecurityProfile(TypedDict, total=False):
    type: str
    localhostProfile: str


class Capabilities(TypedDict, total=False):
    add: list[str]
    drop: list[str]


class Sysctl(TypedDict, total=False):
    name: Required[str]
    value: str


class _SecuritySettings(TypedDict, total=False):
    appArmorProfile: SecurityProfile
    runAsGroup: int
    runAsNonRoot: bool
    runAsUser: int
    seLinuxOptions: OpenMapping
    seccompProfile: SecurityProfile
    windowsOptions: OpenMapping


class SecurityContext(_SecuritySettings, total=False):
    allowPrivilegeEscalation: bool
    capabilities: Capabilities
    privileged: bool
    procMount: str
    readOnlyRootFilesystem: bool


class PodSecurityContext(_SecuritySettings, total=False):
    fsGroup: int
    fsGroupChangePolicy: str
    seLinuxChangePolicy: str
    supplementalGroups: list[int]
    supplementalGroupsPolicy: str
    sysctls: list[Sysctl]
