"""The jobs of Kubeflow's training operator, as gangs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cubeyard.dsl.names import GANG_PROCESSES
from cubeyard.tuning.katib.pods import Pod, Wanted, mapping, pod_of, warn_of_others, workflow_spec
from cubeyard.workflow.gangs import GANG, role_annotation
from cubeyard.workflow.validation.report import Place, quote


class _Operator(NamedTuple):
    field: str
    framework: str
    roles: Mapping[str, str]
    """By replica type. The first that a job has gives the gang its container."""


_ONE_ROLE = {"master": "worker", "worker": "worker"}
_TENSORFLOW = {"chief": "chief", "master": "chief", "worker": "worker", "ps": "ps", "evaluator": "evaluator"}
OPERATORS = {
    "PyTorchJob": _Operator("pytorchReplicaSpecs", "pytorch", _ONE_ROLE),
    "TFJob": _Operator("tfReplicaSpecs", "tensorflow", _TENSORFLOW),
    # Its program starts a tracker itself, by MASTER_ADDR, MASTER_PORT, RANK and WORLD_SIZE, which that gang sets.
    "XGBoostJob": _Operator("xgbReplicaSpecs", "pytorch", _ONE_ROLE),
    "MPIJob": _Operator("mpiReplicaSpecs", "mpi", {"launcher": "launcher", "worker": "worker"}),
}
_PROCESSES = ("nprocPerNode", "slotsPerWorker")
_CLEANING = ("cleanPodPolicy", "ttlSecondsAfterFinished")
_LIMITS = ("backoffLimit", "activeDeadlineSeconds")


class _Replicas(NamedTuple):
    type: str
    role: str
    number: object
    pod: Pod


def gang_spec(at: Place, job: Mapping[str, Any], wanted: Wanted, kind: str) -> dict[str, Any] | None:
    operator, policy = OPERATORS[kind], mapping(job.get("runPolicy"))
    warn_of_others(at, job, (operator.field, "runPolicy", *_PROCESSES, *_CLEANING, *_LIMITS), kind)
    warn_of_others(at / "runPolicy", policy, (*_CLEANING, *_LIMITS), "runPolicy")
    if not (groups := _groups(at / operator.field, mapping(job.get(operator.field)), operator, wanted)):
        return None
    for group in groups[1:]:
        _compare(groups[0], group)
    if kind == "XGBoostJob":
        fix = "If the program is LightGBM, have it read CUBEYARD_MEMBERS."
        at.warning("An XGBoostJob's members get no WORKER_ADDRS and WORKER_PORT here.", fix)
    spec = workflow_spec(groups[0].pod, {**job, **policy}, wanted)
    template = spec["templates"][0]
    template["annotations"] = {GANG: operator.framework, **_annotations(groups)}
    container = template.setdefault("container", {})
    for count in (job[field] for field in _PROCESSES if field in job and isinstance(container.get("env", []), list)):
        container["env"] = [*container.get("env", ()), {"name": GANG_PROCESSES, "value": str(count)}]
    return spec


def _groups(at: Place, declared: Mapping[str, Any], operator: _Operator, wanted: Wanted) -> list[_Replicas]:
    groups = []
    for name, fields in declared.items():
        if name.lower() not in operator.roles:
            fix = f"Use {', '.join(each.capitalize() for each in operator.roles)}."
            (at / name).error(f"There is no replica type {quote(name)}.", fix)
        elif pod := pod_of(at / name / "template", mapping(fields).get("template"), wanted.container):
            groups.append(_Replicas(name, operator.roles[name.lower()], fields.get("replicas", 1), pod))
    if not declared:
        at.error(f"The job has no {operator.field}.", "Describe its replicas there.")
    elif groups and all(group.number == 0 for group in groups):
        at.error("The job has no replicas.", "Give it at least one.")
    groups = [group for group in groups if group.number != 0]
    groups.sort(key=lambda group: list(operator.roles).index(group.type.lower()))
    if groups and groups[0].role == "chief" and all(group.role != "worker" for group in groups):
        groups[0] = groups[0]._replace(role="worker")  # a gang needs one, and worker 0 then acts as the chief
    return groups


def _compare(first: _Replicas, other: _Replicas) -> None:
    """All members of a gang have one container."""
    own, its = first.pod.container, other.pod.container
    at = other.pod.at / "containers" / other.pod.primary
    is_idle = first.role == "launcher"  # whatever an MPI worker's command is, it only waits for the launcher
    for field in (each for each in {**own, **its} if own.get(each) != its.get(each)):
        message = f"{other.type} differs from {first.type} in its {field}, and all members here have {first.type}'s."
        if field in ("command", "args") and not is_idle:
            (at / field).error(message, "Give them one command, and let the program look at its rank.")
        elif field == "resources" and other.role == first.role:
            (at / field).warning(message.replace(f"have {first.type}'s", f"have {other.type}'s"), "Make them alike.")
        elif field not in ("name", "command", "args", "resources") and (field in its or not is_idle):
            (at / field).warning(message, "Make them alike.")
    for field in (each for each in other.pod.spec if each not in ("containers", "restartPolicy")):
        if other.pod.spec[field] != first.pod.spec.get(field):
            message = f"The {field} of {other.type} has no effect: all members here have that of {first.type}."
            (other.pod.at / field).warning(message, "Make them alike.")


def _annotations(groups: list[_Replicas]) -> dict[str, str]:
    annotations = {}
    for role in dict.fromkeys(group.role for group in groups):
        own = [group for group in groups if group.role == role]
        annotations[role_annotation(role, "replicas")] = _sum([group.number for group in own])
        resources = mapping(own[-1].pod.container.get("resources"))
        requests, limits = mapping(resources.get("requests")), mapping(resources.get("limits"))
        devices = next((amount for name, amount in limits.items() if "/" in name), 0)
        cpu, memory = requests.get("cpu", limits.get("cpu")), limits.get("memory", requests.get("memory"))
        amounts = {"cpu": cpu, "memory": memory, "gpu": devices}
        annotations |= {role_annotation(role, name): str(each) for name, each in amounts.items() if each is not None}
    return annotations


def _sum(numbers: list[Any]) -> str:
    """Any of them may be the tag of a searched parameter."""
    if all(type(each) is int for each in numbers) and min(numbers) >= 0:
        return str(sum(numbers))
    tags = [str(each) for each in numbers]
    if len(tags) == 1:
        return tags[0]
    prefix = "{{workflow.parameters."
    terms = [
        f"asInt(workflow.parameters['{tag[len(prefix) : -2]}'])" if tag.startswith(prefix) else tag for tag in tags
    ]
    return f"{{{{={' + '.join(terms)}}}}}" if terms != tags else " + ".join(tags)
