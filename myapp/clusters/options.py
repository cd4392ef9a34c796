"""What an admin can set for a cluster. The fields are stored data."""

import re
import shlex
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from myapp.clusters.models import Cluster
from myapp.compute.kubernetes.accelerators import Accelerator, Accelerators, accelerators_of
from myapp.compute.kubernetes.gangs.marks import GangOperator
from myapp.compute.kubernetes.policy.allowances import Allowance
from myapp.compute.kubernetes.tenancy.options import (
    ImageMap,
    InstanceId,
    OptionalSecretAddress,
    PlatformUrl,
    SecretAddress,
    ServerUrl,
    WorkspaceVolume,
)
from myapp.projects.models import Project
from myapp.settings import Settings

LOCAL_OPTIONS = ("allowances", "project_allowances")
"""The others mean something only on Kubernetes."""
LOCAL_ALLOWANCE: Allowance = "resource-templates"
"""The only one that local runs ask for."""
_ONLY_HERE = re.compile(r"https?://(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])(:|/|$)")


class ClusterOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    format: Literal[1] = 1

    image_grace_seconds: int = Field(default=300, ge=0, le=604_800)
    """How long a task waits for an image that cannot be pulled, before it fails."""
    setup_grace_seconds: int = Field(default=600, ge=0, le=604_800)
    """How long a task waits for a missing Secret, ConfigMap or key, or an unmountable volume, before it fails."""

    keep_succeeded_seconds: int = Field(default=259_200, ge=0, le=31_536_000)
    """How long the Workflow and pods of a run that succeeded stay in the cluster. The run itself stays for good."""
    keep_failed_seconds: int = Field(default=259_200, ge=0, le=31_536_000)
    """The same for a run that failed. Its `volumeClaimTemplates` go with them, so a later retry finds those empty."""

    argo_instance_id: InstanceId = ""
    """The `instanceID` of the Argo controller that shall run the Workflows, if it has one."""
    images: ImageMap = {}
    """Images to use in place of others. A name that ends in `/` stands for all that begin with it."""
    pull_secrets: list[SecretAddress] = []
    """Registry credentials, as `namespace/name` of Secrets in the cluster. Every project gets copies."""
    workspace_volume: WorkspaceVolume = {}
    """The `nfs`, `csi` or `hostPath` source of the home's `workspaces` folder. Without it, tasks get empty folders."""
    platform_url: PlatformUrl = ""
    """Where the cluster's pods reach Cubeyard, for notebooks and models' files. Without it, its own address."""

    prometheus_url: ServerUrl = ""
    """A Prometheus to ask what tasks use, in place of the kubelets. Only it can tell the load of GPUs."""
    prometheus_secret: OptionalSecretAddress = ""
    """As `namespace/name`, a Secret in the cluster with its `token`, or `username` and `password`, and any `ca.crt`."""

    accelerators: list[Accelerator] = Field(default=[], max_length=64)
    """Kinds of accelerator beside the built-in ones. One with a built-in resource takes its place."""
    accelerator_sharing: bool = True
    """Whether a sharing plug-in such as HAMi is installed. If not, a fraction takes a whole device."""

    autoscaled: bool = False
    """Whether nodes are added for pods that wait. If not, a gang that the present nodes could never hold is refused."""
    gang_operator: GangOperator = "none"
    """With `kubeflow` or `volcano`, gangs are handed to that operator. With `none` they are plain Jobs."""

    def known_accelerators(self) -> Accelerators:
        return accelerators_of(self.accelerators, sharing=self.accelerator_sharing)

    allowances: list[Allowance] = []
    """What the Workflows of every project may use, such as `host-path`. docs/kubernetes-security.md lists the names."""
    project_allowances: dict[str, list[Allowance]] = {}
    """What the Workflows of single projects may use besides, by the project's name."""
    admission_policy: bool = True
    """Whether the cluster checks each pod. Without that, Workflows may not compute patches or the names of volumes."""

    def allowed_to(self, project_name: str) -> frozenset[Allowance]:
        return frozenset((*self.allowances, *self.project_allowances.get(project_name, ())))


def options_of(cluster: Cluster) -> ClusterOptions:
    return ClusterOptions.model_validate(cluster.options or {})


def platform_url(cluster: Cluster, settings: Settings) -> str | None:
    """Where its pods reach the server, if that is known."""
    if chosen := options_of(cluster).platform_url:
        return chosen
    inner, outer = settings.internal_url, settings.public_url
    urls = (inner, outer) if cluster.encrypted_kubeconfig is None else (outer, inner)
    return next((url for url in urls if url and not _ONLY_HERE.match(url)), None)


def allowing_command(cluster: Cluster, project: Project) -> str:
    """It lacks only the allowance's name."""
    names = [cluster.name, project.name]
    return shlex.join(["cubeyard", "cluster", "allow", *["--"] * any(name[0] == "-" for name in names), *names])


def command_for_lacking(cluster: Cluster, project: Project, allowance: Allowance) -> str:
    """Empty if the project has the allowance."""
    has_it = allowance in options_of(cluster).allowed_to(project.name)
    return "" if has_it else f"{allowing_command(cluster, project)} {allowance}"
