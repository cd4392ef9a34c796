"""The service account of a project's tasks, and the least that it must be allowed."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.manifests.names import ACCOUNT, ACCOUNT_TOKEN
from myapp.compute.kubernetes.policy.allowances import Allowance
from myapp.compute.kubernetes.policy.limits import TOKEN_TYPE
from myapp.compute.kubernetes.resources import (
    CLAIMS,
    CONFIG_MAPS,
    ROLE_BINDINGS,
    ROLES,
    SECRETS,
    SERVICE_ACCOUNTS,
    TASK_RESULTS,
    TASK_SETS,
    KubeObject,
    Resource,
)
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.compute.kubernetes.tenancy.waiting import comes_true

_OBJECTS_ROLE = f"{ACCOUNT}-objects"
_EXECUTOR_RULE = {"apiGroups": [TASK_RESULTS.group], "resources": [TASK_RESULTS.plural], "verbs": ["create", "patch"]}


def keep_account(place: Place, pull_secrets: Sequence[str]) -> None:
    account = SERVICE_ACCOUNTS.new(
        place.metadata(ACCOUNT, "platform"),
        automountServiceAccountToken=False,
        imagePullSecrets=[{"name": name} for name in pull_secrets],
    )
    place.api.apply(SERVICE_ACCOUNTS, account)


def keep_rights(place: Place) -> None:
    """After `keep_account`: Kubernetes deletes the token of an account that does not exist."""
    metadata = place.metadata(ACCOUNT_TOKEN, "platform")
    metadata["annotations"] = {"kubernetes.io/service-account.name": ACCOUNT}
    token = place.api.apply(SECRETS, SECRETS.new(metadata, type=TOKEN_TYPE))
    for resource, body in _granting(place.metadata(ACCOUNT, "platform"), [_EXECUTOR_RULE]):
        place.api.apply(resource, body)
    # A pod that mounts the Secret while it is still empty would fail, not wait.
    if not _is_filled(token) and not comes_true(lambda: _is_filled(place.get(SECRETS, ACCOUNT_TOKEN))):
        raise KubeError(503, f"Kubernetes has not yet made the token of the account {place.namespace}/{ACCOUNT}")


def keep_object_rights(place: Place, allowed: Collection[Allowance]) -> None:
    """For `resource` templates. No policy can judge a read, and a Secret may hold another account's token."""
    kinds = [CLAIMS.plural, CONFIG_MAPS.plural, *([SECRETS.plural] if "service-accounts" in allowed else [])]
    rule = {"apiGroups": [""], "resources": kinds, "verbs": ["get", "list", "create", "update", "patch", "delete"]}
    for resource, body in _granting(place.metadata(_OBJECTS_ROLE, "platform"), [rule]):
        if "resource-templates" in allowed:
            place.api.apply(resource, body)
        elif present := place.get(resource, _OBJECTS_ROLE):
            place.delete(resource, present)


def agent_rights(
    metadata: dict[str, Any], workflow: str, secrets: Collection[str]
) -> Iterator[tuple[Resource, KubeObject]]:
    """For one run with HTTP templates. The agent reads their tasks, and the Secrets that their headers name."""
    own = {"apiGroups": [TASK_SETS.group], "resourceNames": [workflow]}
    rules = [
        {**own, "resources": [TASK_SETS.plural], "verbs": ["watch"]},
        {**own, "resources": [f"{TASK_SETS.plural}/status"], "verbs": ["patch"]},
    ]
    if secrets:  # with no names, the rule would cover all
        rules.append({"apiGroups": [""], "resources": ["secrets"], "resourceNames": sorted(secrets), "verbs": ["get"]})
    return _granting(metadata, rules)


def _granting(metadata: dict[str, Any], rules: Sequence[object]) -> Iterator[tuple[Resource, KubeObject]]:
    yield ROLES, ROLES.new(metadata, rules=rules)
    role = {"apiGroup": ROLES.group, "kind": ROLES.kind, "name": metadata["name"]}
    account = {"kind": SERVICE_ACCOUNTS.kind, "name": ACCOUNT, "namespace": metadata["namespace"]}
    yield ROLE_BINDINGS, ROLE_BINDINGS.new(metadata, roleRef=role, subjects=[account])


def _is_filled(token: KubeObject | None) -> bool:
    return bool(token and token.get("data", {}).get("token"))
