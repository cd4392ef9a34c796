"""All that the platform does in a cluster. The check, `cubeyard cluster rbac` and the chart's role rest on this."""

from dataclasses import dataclass

from myapp.compute.kubernetes.resources import OPERATORS_KINDS, ROLES, WORKFLOWS, KubeObject

_ARGO, _RBAC = WORKFLOWS.group, ROLES.group
_ADMISSION = "admissionregistration.k8s.io"
_GUARD = ("get", "create", "patch", "delete")
_FOLLOW = ("get", "list", "watch")
_SCALE = ("get", "list", "create", "patch", "delete")
_KEEP = ("get", "list", "create", "update", "patch", "delete")


@dataclass(frozen=True)
class Right:
    """In all namespaces, since each project gets a new one."""

    group: str
    resource: str
    """A plural, such as `pods`, or a part of one, such as `pods/log`."""
    verbs: tuple[str, ...]
    purpose: str
    """Completes "Cubeyard cannot ..."."""
    optional: bool = False
    """Runs work without it."""
    option: str | None = None
    """It is needed only while this option of the cluster is on."""
    unless: str | None = None
    """It is not needed while this option is set."""
    operator: str | None = None
    """It is needed only while this is the cluster's `gang_operator`."""


RIGHTS = (
    Right(_ARGO, "workflows", (*_KEEP, "watch"), "start, follow and steer runs"),
    Right(_ARGO, "workflowtemplates", _KEEP, "give runs their templates"),
    # Kubernetes lets nobody grant what they do not hold, and tasks report their outputs through these.
    Right(_ARGO, "workflowtaskresults", ("create", "patch"), "let tasks report their outputs"),
    Right(_ARGO, "workflowtasksets", ("list", "watch"), "let HTTP templates run"),
    Right(_ARGO, "workflowtasksets/status", ("patch",), "let HTTP templates report"),
    Right("", "namespaces", ("get", "list", "create", "patch"), "give each project a namespace"),
    Right("", "serviceaccounts", ("get", "create", "patch"), "give each project a service account"),
    Right(_RBAC, "roles", ("get", "list", "create", "patch", "delete"), "limit what tasks may do"),
    Right(_RBAC, "rolebindings", ("get", "list", "create", "patch", "delete"), "give tasks their role"),
    Right("", "secrets", _KEEP, "give tasks their secrets"),
    Right("", "configmaps", _KEEP, "give tasks their ConfigMaps"),
    Right("", "persistentvolumeclaims", (*_KEEP, "watch"), "give tasks their volumes"),
    Right("", "persistentvolumes", ("get", "create", "patch", "delete"), "mount the workspaces"),
    Right("", "pods", (*_FOLLOW, "patch", "delete"), "follow tasks, and end those that are stuck"),
    Right("", "pods/status", ("patch",), "run gangs, or promptly end a task whose volumes never mount", optional=True),
    Right("", "pods/log", ("get",), "read the logs of tasks"),
    Right("", "pods/exec", ("get", "create"), "open a terminal in a task, or save an image", optional=True),
    Right("", "pods/attach", ("get", "create"), "open debug shells and image shells", optional=True),
    Right("", "pods/portforward", ("get", "create"), "reach notebooks and services from outside", optional=True),
    Right("", "services", ("list", "create", "delete"), "start gangs, notebooks and TensorBoards", optional=True),
    Right("", "events", ("list", "watch"), "explain why tasks wait"),
    Right("batch", "jobs", _FOLLOW, "follow Jobs"),
    Right("batch", "jobs", ("delete",), "remove the Jobs of finished gangs and runs", optional=True),
    Right("batch", "jobs", ("create",), "start gangs", optional=True),
    Right("apps", "deployments", _SCALE, "run services", optional=True),
    Right("autoscaling", "horizontalpodautoscalers", _SCALE, "let Kubernetes scale services", optional=True),
    *(
        Right(kind.group, kind.plural, ("get", "create", "delete"), f"start gangs as {kind.kind}s", True, operator=name)
        for name, kinds in OPERATORS_KINDS.items()
        for kind in kinds
    ),
    Right("", "nodes", _FOLLOW, "know what the nodes can hold"),
    Right("", "nodes", ("patch",), "move nodes between groups", optional=True),
    Right("", "nodes/proxy", ("get",), "sample what tasks use", optional=True, unless="prometheus_url"),
    Right(_ADMISSION, "validatingadmissionpolicies", _GUARD, "have pods checked", option="admission_policy"),
    Right(_ADMISSION, "validatingadmissionpolicybindings", _GUARD, "have pods checked", option="admission_policy"),
    Right("", "pods", ("create",), "try that check, in a dry run", option="admission_policy"),
    Right("", "pods", ("create",), "start notebooks and other workloads", optional=True),
)


def role_rules() -> list[KubeObject]:
    """The `rules` of a ClusterRole with just these rights."""
    verbs: dict[tuple[str, str], list[str]] = {}
    for right in RIGHTS:
        known = verbs.setdefault((right.group, right.resource), [])
        known.extend(verb for verb in right.verbs if verb not in known)
    return [{"apiGroups": [group], "resources": [name], "verbs": each} for (group, name), each in verbs.items()]
