"""The admission policies by which a cluster itself judges the pods and claims in a registration's namespaces."""

import hashlib
import json
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.policy import limits
from myapp.compute.kubernetes.policy.allowances import ALLOWANCES, LABEL_PREFIX, Allowance
from myapp.compute.kubernetes.policy.gang_rules import GANG_RULES
from myapp.compute.kubernetes.policy.guard_rules import CLAIM_RULES, FORGED_METADATA, POD_RULES, POD_VARIABLES, Rule
from myapp.compute.kubernetes.policy.object_rules import BY_A_TASK, OBJECT_RULES
from myapp.compute.kubernetes.policy.replica_rules import REPLICA_RULES
from myapp.compute.kubernetes.policy.workload_rules import WORKLOAD_RULES
from myapp.compute.kubernetes.resources import CLAIMS, CONFIG_MAPS, PODS, SECRETS, WORKFLOWS, KubeObject, Resource

_ADMISSION = "admissionregistration.k8s.io/v1"
POLICIES = Resource(_ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies")
BINDINGS = Resource(_ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings")

PATIENCE_SECONDS = 20
_PROBE = "cubeyard/probe"
_NO_POD_MAY = (*WORKLOAD_RULES, *REPLICA_RULES, *GANG_RULES)
_RULES = [POD_VARIABLES, POD_RULES, CLAIM_RULES, FORGED_METADATA, OBJECT_RULES, _NO_POD_MAY]
_REVISION = hashlib.sha256(json.dumps(_RULES).encode()).hexdigest()[:12]
_OWNERS = "object.metadata.?ownerReferences.orValue([])"


class GuardUnavailableError(Exception):
    """The cluster cannot have the policies, or does not enforce them. Trying again will not help."""

    fix = (
        "An admin can give the cluster's credentials the right to manage ValidatingAdmissionPolicies, which need "
        "Kubernetes 1.30, or turn off its option `admission_policy`."
    )


def ensure_guard(api: KubeApi, cluster_uid: str, namespace: str, allowed: Collection[Allowance]) -> None:
    """Returns once the cluster refuses pods by today's rules and these allowances. Usually that is one request.

    The namespace must have its labels and its service account. An API server needs about a second to take up a new
    policy and admits everything meanwhile, so the policy is asked instead of assumed.
    """
    expected = f"Guard {_REVISION} allows [{','.join(name for name in ALLOWANCES if name in allowed)}]"
    if expected in _probe(api, namespace):
        return
    try:
        for resource, body in guard_objects(cluster_uid):
            api.apply(resource, body)
    except KubeError as error:
        if error.is_passing or error.status in (401, 409):
            raise
        raise GuardUnavailableError(f"the cluster does not take the admission policy: {error.message}") from error
    deadline = time.monotonic() + PATIENCE_SECONDS
    while expected not in (answer := _probe(api, namespace)):
        if time.monotonic() > deadline:
            raise GuardUnavailableError(f"the cluster does not enforce the admission policy: {answer}")
        time.sleep(0.1)


def remove_guard(api: KubeApi, cluster_uid: str) -> None:
    for resource, body in reversed(guard_objects(cluster_uid)):
        api.delete(resource, None, body["metadata"]["name"])


def guard_objects(cluster_uid: str) -> list[tuple[Resource, KubeObject]]:
    """In the order to apply them. The policy that answers the probe is last, so its answer speaks for all."""
    # The platform's own claims have no owner, and those that Argo or a pod makes cannot shed theirs.
    claims = _checks(CLAIM_RULES, {}) | _only(f"{_OWNERS}.exists(o, o.kind in ['Workflow', 'Pod']) || {BY_A_TASK}")
    objects = {"failurePolicy": "Fail", "validations": _refusals(OBJECT_RULES), **_only(BY_A_TASK)}
    origin = {
        "paramKind": {"apiVersion": WORKFLOWS.api_version, "kind": WORKFLOWS.kind},
        # An API server that has just started does not know Argo's kinds yet, and Argo never retries a refused pod.
        "failurePolicy": "Ignore",
        **_only(f"{_OWNERS}.exists(o, o.uid == params.metadata.uid)"),
        "variables": [{"name": "forged", "expression": FORGED_METADATA}],
        "validations": [_validation("forged", "is not as the platform set it for this run.")],
    }
    workflows = {"selector": {"matchLabels": {labels.CLUSTER: cluster_uid}}, "parameterNotFoundAction": "Allow"}
    pods = _checks(POD_RULES, POD_VARIABLES)
    answer = {
        "expression": f"!('{_PROBE}' in variables.annotations)",
        "messageExpression": f"'Guard {_REVISION} allows [' + variables.allowed.join(',') + ']'",
    }
    pods["validations"] = [answer, *pods["validations"], *_refusals(_NO_POD_MAY)]
    return [
        *_bound(cluster_uid, "objects", [CLAIMS, CONFIG_MAPS, SECRETS], objects, ("CREATE", "UPDATE", "DELETE")),
        *_bound(cluster_uid, "claims", [CLAIMS], claims),
        *_bound(cluster_uid, "origin", [PODS], origin, paramRef=workflows),
        *_bound(cluster_uid, "pods", [PODS], pods),
    ]


def _probe(api: KubeApi, namespace: str) -> str:
    metadata = {"generateName": "cubeyard-probe-", "namespace": namespace, "annotations": {_PROBE: "true"}}
    spec = {"serviceAccountName": limits.TASK_ACCOUNT, "containers": [{"name": "main", "image": "none"}]}
    try:
        api.create(PODS, PODS.new(metadata, spec=spec), dryRun="All")
    except KubeError as error:
        if error.is_passing or error.status == 401:
            raise
        return error.message
    return "a pod that it should refuse was admitted"


def _checks(rules: Sequence[Rule], variables: Mapping[str, str]) -> dict[str, Any]:
    allowed = f"{json.dumps(ALLOWANCES)}.filter(name, '{LABEL_PREFIX}' + name in namespaceObject.metadata.labels)"
    named, validations = {"allowed": allowed, **variables}, []
    for index, (allowance, gain, offenders) in enumerate(rules):
        named[f"offenders{index}"] = f"'{allowance}' in variables.allowed ? [] : {offenders}"
        advice = f"Remove it, or ask an admin for the allowance `{allowance}`."
        validations.append(_validation(f"offenders{index}", f"{gain}. {advice}"))
    return {
        "failurePolicy": "Fail",
        "variables": [{"name": name, "expression": expression} for name, expression in named.items()],
        "validations": validations,
    }


def _refusals(rules: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"expression": f"!({fault})", "message": why, "reason": "Forbidden"} for fault, why in rules]


def _validation(offenders: str, predicate: str) -> dict[str, str]:
    return {
        "expression": f"size(variables.{offenders}) == 0",
        "messageExpression": f"string(variables.{offenders}[0]) + {json.dumps(f' {predicate}')}",
        "reason": "Forbidden",
    }


def _only(condition: str) -> dict[str, Any]:
    return {"matchConditions": [{"name": "owned", "expression": condition}]}


def _bound(
    cluster_uid: str,
    name: str,
    judged: Sequence[Resource],
    spec: Mapping[str, Any],
    operations: Sequence[str] = ("CREATE",),
    **binding: object,
) -> list[tuple[Resource, KubeObject]]:
    ours = {labels.CLUSTER: cluster_uid}
    metadata = {"name": f"{limits.RESERVED_PREFIX}{name}-{cluster_uid}", "labels": ours}
    # Not a pod's updates: tasks cannot make any, and Argo must be able to finish a pod whose allowance was withdrawn.
    plurals = [each.plural for each in judged]
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": list(operations), "resources": plurals}
    constraints = {"namespaceSelector": {"matchLabels": ours}, "resourceRules": [rule]}
    binding |= {"policyName": metadata["name"], "validationActions": ["Deny"]}
    return [
        (POLICIES, POLICIES.new(metadata, spec={"matchConstraints": constraints, **spec})),
        (BINDINGS, BINDINGS.new(metadata, spec=binding)),
    ]
