"""The guard's rules, in CEL, that keep tasks from passing for a workload and from reading its token."""

import json

from myapp.compute.kubernetes.policy import limits

BY_THE_PROJECT = "request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':')"
# Argo and Kubernetes' controllers give each pod an owner, which no template can remove.
_BY_THE_PLATFORM = f"(size(object.metadata.?ownerReferences.orValue([])) == 0 && !{BY_THE_PROJECT})"
_NAME = "object.metadata.?name.orValue('')"


def names_secret(prefix: str, is_own: str) -> str:
    """Whether the pod names a Secret `n` that has this prefix and is not its own."""

    def foreign(secret: str) -> str:
        return f"[{secret}.orValue('')].exists(n, n.startsWith('{prefix}') && !({is_own}))"

    return (
        f"variables.volumes.exists(v, {foreign('v.?secret.?secretName')}"
        f" || v.?projected.?sources.orValue([]).exists(s, {foreign('s.?secret.?name')}))"
        " || variables.containers.exists(c,"
        f" c.?env.orValue([]).exists(e, has(e.valueFrom) && {foreign('e.valueFrom.?secretKeyRef.?name')})"
        f" || c.?envFrom.orValue([]).exists(e, {foreign('e.?secretRef.?name')}))"
    )


WORKLOAD_RULES = (
    (
        f"!{_BY_THE_PLATFORM} && ({_NAME}.startsWith('{limits.WORKLOAD_PREFIX}')"
        f" || {json.dumps(limits.WORKLOAD_LABELS)}.exists(k, k in object.metadata.?labels.orValue({{}})))",
        "It has the name or a label of a workload, which only the platform gives. Choose another.",
    ),
    (
        names_secret(limits.WORKLOAD_PREFIX, f"{_BY_THE_PLATFORM} && n == {_NAME}"),
        "It names the Secret of a workload, which only that workload may read. Name one of the project's Secrets.",
    ),
)
"""Each fault, and what is said of it. No allowance admits them."""
