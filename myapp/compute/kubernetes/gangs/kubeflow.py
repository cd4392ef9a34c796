"""A gang as an object of Kubeflow's training operator or of its MPI operator. The members are set up as anywhere."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.gangs.objects import Piece
from myapp.compute.kubernetes.gangs.patterns import Batch, Pattern
from myapp.compute.kubernetes.resources import MPI_JOBS, PYTORCH_JOBS, TF_JOBS, XGBOOST_JOBS, Resource


class Kind(NamedTuple):
    resource: Resource
    replicas_field: str
    first_type: str
    """The type of replica that rank 0 is, whatever its role."""
    container: str = "main"
    port_name: str = ""


KINDS: Mapping[str, Kind] = {
    "pytorch": Kind(PYTORCH_JOBS, "pytorchReplicaSpecs", "Master", "pytorch", "pytorchjob-port"),
    "tensorflow": Kind(TF_JOBS, "tfReplicaSpecs", "Chief", "tensorflow", "tfjob-port"),
    "xgboost": Kind(XGBOOST_JOBS, "xgbReplicaSpecs", "Master", "xgboost", "xgboostjob-port"),
    "mpi": Kind(MPI_JOBS, "mpiReplicaSpecs", "Launcher"),
}
_TYPES = {"worker": "Worker", "ps": "PS", "evaluator": "Evaluator"}
_UNUSED_KEYS = "/var/run/mpi-operator-ssh"  # it always mounts some, and by default over the image's own


def as_training_job(pattern: Pattern, kind: Kind) -> list[Piece]:
    typed = {
        kind.first_type if each.first.rank == 0 else _TYPES[each.first.role.name]: each for each in pattern.batches
    }
    hosts = [_host(pattern, kind, name, index) for name, batch in typed.items() for index in range(batch.size)]
    spec: dict[str, Any] = {
        kind.replicas_field: {name: _replicas(pattern, kind, batch, hosts) for name, batch in typed.items()},
        "runPolicy": {"cleanPodPolicy": "None"},  # the pods stay until their logs are kept
    }
    if kind.resource == MPI_JOBS:
        spec["runPolicy"]["backoffLimit"] = 0
        spec["sshAuthMountPath"] = _UNUSED_KEYS
    body = kind.resource.new(pattern.metadata(pattern.name), spec=spec)
    return [Piece(kind.resource, body, range(len(hosts)))]


def _host(pattern: Pattern, kind: Kind, replica_type: str, index: int) -> str:
    """The training operator makes a Service for each pod, and the MPI operator one for all."""
    named = f"{pattern.name}-{replica_type.lower()}"
    if kind.resource != MPI_JOBS:
        return f"{named}-{index}"
    return f"{named}.{pattern.name}" if replica_type == kind.first_type else f"{named}-{index}.{pattern.name}"


def _replicas(pattern: Pattern, kind: Kind, batch: Batch, hosts: list[str]) -> dict[str, Any]:
    template = pattern.template(batch, hosts, marks.REPLICA_INDEX, kind.container)
    template["spec"].pop("restartPolicy", None)  # the operators warn of any
    _drop_namesakes(template["spec"], "imagePullSecrets")
    for container in (*template["spec"].get("initContainers", ()), *template["spec"]["containers"]):
        _drop_namesakes(container, "env")
    if kind.port_name:
        main = template["spec"]["containers"][0]
        others = (each for each in main.get("ports", ()) if each["containerPort"] != marks.PORT)
        main["ports"] = [{"name": kind.port_name, "containerPort": marks.PORT}, *others]
    return {"replicas": batch.size, "restartPolicy": "Never", "template": template}


def _drop_namesakes(holder: dict[str, Any], field: str) -> None:
    """A pod may repeat a name, as Argo's do, and then the last counts. The operators' schemas refuse that."""
    if field in holder:
        last = {each.get("name"): each for each in holder[field]}
        holder[field] = [each for each in holder[field] if last[each.get("name")] is each]
