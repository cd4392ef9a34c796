"""The guard's rules, in CEL, that keep tasks from passing for a service's replica and from reading its token."""

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.policy import limits
from myapp.compute.kubernetes.policy.workload_rules import BY_THE_PROJECT, names_secret

_LABELS = "object.metadata.?labels.orValue({})"
_DEPLOYMENT = f"'{limits.REPLICAS_PREFIX}' + object.metadata.?labels[?'{labels.REVISION}'].orValue('')"
# A task's pod has a Workflow or a Job among its owners, and one that a task makes by itself comes from its account.
_IS_A_REPLICA = (
    f"(!{BY_THE_PROJECT} && [object.metadata.?ownerReferences.orValue([])].all(owners, size(owners) == 1"
    f" && owners[0].kind == 'ReplicaSet' && owners[0].name.startsWith({_DEPLOYMENT} + '-')))"
)

REPLICA_RULES = (
    (
        f"'{labels.REVISION}' in {_LABELS} && !{_IS_A_REPLICA}",
        "It has the label of a service's replica, which only the platform gives. Remove it.",
    ),
    (
        names_secret(limits.REPLICAS_PREFIX, f"{_IS_A_REPLICA} && n == {_DEPLOYMENT}"),
        "It names the Secret of a service, which only its replicas may read. Name one of the project's Secrets.",
    ),
)
"""Each fault, and what is said of it. No allowance admits them."""
