"""The kinds of object that the platform reads or writes, and their addresses."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

KubeObject = dict[str, Any]
"""Raw JSON. Typed models are several times slower, and reject some Events."""


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def path(self, namespace: str | None = None, name: str | None = None, part: str | None = None) -> str:
        """Without a namespace: a kind that has none, or the objects of all namespaces."""
        steps = [*(("namespaces", namespace) if namespace else ()), self.plural, *filter(None, (name, part))]
        root = f"/apis/{self.api_version}" if self.group else f"/api/{self.api_version}"
        return "/".join([root, *(quote(step, safe="") for step in steps)])

    def new(self, metadata: dict[str, Any], **fields: Any) -> KubeObject:
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata, **fields}


_ARGO, _RBAC = "argoproj.io/v1alpha1", "rbac.authorization.k8s.io/v1"
_TRAINING = "kubeflow.org/v1"

AUTOSCALERS = Resource("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
CLAIMS = Resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
CONFIG_MAPS = Resource("v1", "ConfigMap", "configmaps")
DEPLOYMENTS = Resource("apps/v1", "Deployment", "deployments")
EVENTS = Resource("v1", "Event", "events")
JOBS = Resource("batch/v1", "Job", "jobs")
NAMESPACES = Resource("v1", "Namespace", "namespaces")
NODES = Resource("v1", "Node", "nodes")
PODS = Resource("v1", "Pod", "pods")
ROLES = Resource(_RBAC, "Role", "roles")
ROLE_BINDINGS = Resource(_RBAC, "RoleBinding", "rolebindings")
SECRETS = Resource("v1", "Secret", "secrets")
SERVICES = Resource("v1", "Service", "services")
SERVICE_ACCOUNTS = Resource("v1", "ServiceAccount", "serviceaccounts")
TASK_RESULTS = Resource(_ARGO, "WorkflowTaskResult", "workflowtaskresults")
TASK_SETS = Resource(_ARGO, "WorkflowTaskSet", "workflowtasksets")
VOLUMES = Resource("v1", "PersistentVolume", "persistentvolumes")
WORKFLOWS = Resource(_ARGO, "Workflow", "workflows")
WORKFLOW_TEMPLATES = Resource(_ARGO, "WorkflowTemplate", "workflowtemplates")

MPI_JOBS = Resource("kubeflow.org/v2beta1", "MPIJob", "mpijobs")
POD_GROUPS = Resource("scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups")
PYTORCH_JOBS = Resource(_TRAINING, "PyTorchJob", "pytorchjobs")
TF_JOBS = Resource(_TRAINING, "TFJob", "tfjobs")
XGBOOST_JOBS = Resource(_TRAINING, "XGBoostJob", "xgboostjobs")
OPERATORS_KINDS = {"kubeflow": (PYTORCH_JOBS, TF_JOBS, XGBOOST_JOBS, MPI_JOBS), "volcano": (POD_GROUPS,)}
"""By a cluster's `gang_operator`."""
