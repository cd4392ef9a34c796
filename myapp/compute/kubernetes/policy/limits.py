"""The names and values that both the check of documents and the cluster's guard go by."""

from myapp.compute.kubernetes import labels

RESERVED_PREFIX = "cubeyard-"
TASK_ACCOUNT = "cubeyard-task"
WORKSPACES = "cubeyard-workspaces"
PROJECT_SECRETS = "cubeyard-secrets"
WORKLOAD_PREFIX = "cubeyard-workload-"
"""Of the one name that a workload's pod, Service and Secret have."""
REPLICAS_PREFIX = "cubeyard-revision-"
"""Of the one name that a revision's Deployment, Secret and autoscaler have."""
TOKEN_TYPE = "kubernetes.io/service-account-token"
TOKEN_SUFFIX = ".service-account-token"
"""Argo finds an account's token in the Secret of the account's name with this ending."""

OWN_ACCOUNTS = (TASK_ACCOUNT, "default", "pipeline-runner")
"""Kubeflow Pipelines v1 always names the last."""
IDENTITY_LABELS = (labels.CLUSTER, labels.RUN, labels.PROJECT, labels.CREATOR, labels.RUNNER)
WORKLOAD_LABELS = (labels.WORKLOAD, labels.START)

SAFE_VOLUMES = (
    "configMap",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
)
HANDLERS = (
    ("livenessProbe",),
    ("readinessProbe",),
    ("startupProbe",),
    ("lifecycle", "postStart"),
    ("lifecycle", "preStop"),
)
"""The node makes these requests for a container, so one with a `host` reaches whatever the node can."""
EXTRA_NETWORKS = "k8s.v1.cni.cncf.io/networks"

# The rest is what Pod Security's `baseline` level admits.
SAFE_CAPABILITIES = (
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
)
SAFE_SYSCTLS = (
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
)
SAFE_SELINUX_TYPES = ("container_t", "container_init_t", "container_kvm_t", "container_engine_t")
SAFE_PROFILES = ("RuntimeDefault", "Localhost")
APPARMOR_PREFIX = "container.apparmor.security.beta.kubernetes.io/"
