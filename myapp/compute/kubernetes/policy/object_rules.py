"""The guard's rules, in CEL, for what `resource` templates do with the rights that the platform gives them."""

from myapp.compute.kubernetes.policy import limits

BY_A_TASK = f"request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':{limits.TASK_ACCOUNT}'"


def _either(condition: str) -> str:
    """Of the object before or after the change. One of the two is null when it is made or deleted."""
    return f"[dyn(object), dyn(oldObject)].exists(o, o != null && ({condition}))"


def _label(name: str) -> str:
    return f"o.metadata.?labels[?'{name}'].orValue('')"


OBJECT_RULES = (
    (
        _either(f"o.metadata.name.startsWith('{limits.RESERVED_PREFIX}')"),
        f"Names that begin with `{limits.RESERVED_PREFIX}` are the platform's. Choose another name.",
    ),
    (
        _either(f"!({_label('cubeyard/origin')} in ['', 'runs'])"),
        "It was stored with `cubeyard apply`, and runs change only what runs have made. Choose another name.",
    ),
    (
        _either(f"{_label('workflows.argoproj.io/configmap-type')} == 'ExecutorPlugin'"),
        "It would be a plug-in of Argo's, which only an admin may install.",
    ),
    (
        "request.operation == 'UPDATE' && request.resource.resource == 'persistentvolumeclaims'"
        " && dyn(object).spec.?volumeName.orValue('') != dyn(oldObject).spec.?volumeName.orValue('')",
        "It would pick a volume for the claim, which may hold another project's files. Remove `volumeName`.",
    ),
)
"""Each fault, and what is said of it."""
