"""The names of what the platform keeps in a namespace. Running Workflows depend on them."""

from dataclasses import dataclass

from myapp.compute.kubernetes.policy import limits

RESERVED_PREFIX = limits.RESERVED_PREFIX
ACCOUNT = limits.TASK_ACCOUNT
ACCOUNT_TOKEN = ACCOUNT + limits.TOKEN_SUFFIX
PROJECT_SECRETS = limits.PROJECT_SECRETS
WORKSPACES = limits.WORKSPACES
STORAGE = "cubeyard-storage"
"""The Secret with the project's access key, and the ConfigMap that tells Argo of the bucket."""
REGISTRIES = "cubeyard-registries"
"""The Secret with the logins to pull from the project's registries."""
NOTEBOOK_IMAGE = "cubeyard/notebook:0.1"

_ID_LENGTH = 10  # it only has to differ among a project's unfinished runs


@dataclass(frozen=True)
class RunNames:
    """The names of a run's own copies. They differ by a suffix, which also suits a name that Argo computes."""

    run_uid: str

    def of(self, kind: str, name: str) -> str:
        return name + self._suffix(kind)

    def restored(self, text: str) -> str:
        """A name or a message, with the names that the user gave."""
        for kind in ("WorkflowTemplate", "ClusterWorkflowTemplate", "Secret"):
            text = text.replace(self._suffix(kind), "")
        return text

    def stands_for_cluster_template(self, name: str) -> bool:
        return name.endswith(self._suffix("ClusterWorkflowTemplate"))

    def _suffix(self, kind: str) -> str:
        mark = {"WorkflowTemplate": "wft", "ClusterWorkflowTemplate": "cwt"}.get(kind, "run")
        return f"-{mark}-{self.run_uid.replace('-', '')[:_ID_LENGTH]}"


def cache_prefix(cluster_uid: str, project_id: int) -> str:
    """Argo keeps the caches of all namespaces in its own, so only their names keep projects apart."""
    return f"{RESERVED_PREFIX}{cluster_uid}-{project_id}-"


def is_computed(name: str) -> bool:
    return "{{" in name
