"""The guard's rules, in CEL, that keep tasks from passing for a workload and from reading its token."""

import json

from myapp.compute.kubernetes.policy import limits

# Argo and Kubernetes' controllers give each pod an owner, which no template can remove.
_BY_THE_PLATFORM = (
    "(size(object.metadata.?ownerReferences.orValue([])) == 0"
    " && !request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':'))"
)
_NAME = "object.metadata.?name.orValue('')"


def _foreign(secret: str) -> str:
    is_own = f"{_BY_THE_PLATFORM} && n == {_NAME}"
    return f"[{secret}.orValue('')].exists(n, n.startsWith('{limits.WORKLOAD_PREFIX}') && !({is_own}))"


WORKLOAD_RULES = (
    (
        f"!{_BY_THE_PLATFORM} && ({_NAME}.startsWith('{limits.WORKLOAD_PREFIX}')"
        f" || {json.dumps(limits.WORKLOAD_LABELS)}.exists(k, k in object.metadata.?labels.orValue({{}})))",
        "It has the name or a label of a workload, which only the platform gives. Choose another.",
    ),
    (
        f"variables.volumes.exists(v, {_foreign('v.?secret.?secretName')}"
        f" || v.?projected.?sources.orValue([]).exists(s, {_foreign('s.?secret.?name')}))"
        " || variables.containers.exists(c,"
        f" c.?env.orValue([]).exists(e, has(e.valueFrom) && {_foreign('e.valueFrom.?secretKeyRef.?name')})"
        f" || c.?envFrom.orValue([]).exists(e, {_foreign('e.?secretRef.?name')}))",
        "It names the Secret of a workload, which only that workload may read. Name one of the project's Secrets.",
    ),
)
"""Each fault, and what is said of it. No allowance admits them."""
