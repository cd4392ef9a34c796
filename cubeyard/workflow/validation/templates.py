"""The checks on one template of any type."""

from collections.abc import Mapping

from cubeyard.workflow.models import TEMPLATE_TYPES
from cubeyard.workflow.validation.calls import Call
from cubeyard.workflow.validation.catalog import Found
from cubeyard.workflow.validation.flows import check_dag, check_steps, with_nodes
from cubeyard.workflow.validation.gangs import check_gang
from cubeyard.workflow.validation.leaves import check_embedded_yaml, check_leaf
from cubeyard.workflow.validation.policies import (
    check_duration,
    check_metrics,
    check_pod_resources,
    check_retry_strategy,
    check_synchronization,
)
from cubeyard.workflow.validation.references import Scope, template_variables
from cubeyard.workflow.validation.values import LEAF_TYPES, check_inputs, check_location, check_outputs

_POD_TYPES = ("container", "containerSet", "script", "resource", "data")
_FIELDS_OF_SOME_TYPES = {
    "parallelism": (("dag", "steps"), "Move it to the DAG or steps template that calls this one."),
    "activeDeadlineSeconds": ((*LEAF_TYPES, "suspend"), "Move it to the spec, or to the templates that this calls."),
    "timeout": (LEAF_TYPES, "Move it to a template that runs a task."),
    "pendingTimeout": (LEAF_TYPES, "Move it to a template that runs a task."),
    "resourceClaims": (_POD_TYPES, "Move it to a template that runs a pod."),
    "podResources": ((*_POD_TYPES, "dag", "steps", "suspend"), "Remove it."),
}


def check_template(found: Found, outer: Scope, calls: Mapping[Found, list[Call]]) -> None:
    scope = outer.adding(template_variables(found))
    _check_type(found)
    _check_policies(found, scope)
    check_inputs(found)
    check_gang(found)
    if found.type in ("dag", "steps"):
        own = calls[found]
        scope = with_nodes(scope, "tasks" if found.type == "dag" else "steps", own)
        for inline, around in check_dag(found, own, scope) if found.type == "dag" else check_steps(own, scope):
            check_template(inline, around, calls)
    elif found.type:
        check_leaf(found, scope)
    check_outputs(found, scope)


def _check_type(found: Found) -> None:
    at, template = found.at, found.template
    types = [name for name in TEMPLATE_TYPES if name in template]
    if not types:
        at.error(f"There is nothing to run in {found.label}.", f"Give it one of {', '.join(TEMPLATE_TYPES)}.")
    elif len(types) > 1:
        (at / types[1]).error(f"There are both {' and '.join(types)} in {found.label}.", "Keep one.")
    else:
        for name, (allowed, fix) in _FIELDS_OF_SOME_TYPES.items():
            if template.get(name, "") not in ("", []) and found.type not in allowed:
                (at / name).error(f"{name} does not apply to a {found.type} template.", fix)


def _check_policies(found: Found, scope: Scope) -> None:
    at, template = found.at, found.template
    check_duration(at / "timeout", template.get("timeout"), needs_unit=True)
    check_duration(at / "pendingTimeout", template.get("pendingTimeout"))
    if "memoize" in template:
        check_duration(at / "memoize" / "maxAge", template["memoize"].get("maxAge"), needs_unit=True)
    if "retryStrategy" in template:
        check_retry_strategy(at / "retryStrategy", template["retryStrategy"], scope)
    check_synchronization(at / "synchronization", template.get("synchronization", {}))
    check_metrics(at / "metrics", template.get("metrics", {}))
    check_pod_resources(at / "podResources", template.get("podResources", {}))
    check_location(at / "archiveLocation", template.get("archiveLocation", {}))
    check_embedded_yaml(at / "podSpecPatch", template.get("podSpecPatch"))
