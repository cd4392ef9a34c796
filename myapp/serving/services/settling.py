"""Turns what a user gave into a whole spec that can run, or says which field is wrong."""

import re
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from myapp.clusters.models import KUBERNETES, Cluster, ResourceGroup
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, blaming
from myapp.projects.models import Project
from myapp.serving.models import Revision
from myapp.serving.registry.finding import require_version
from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers.planning import check_server, server_of
from myapp.serving.services.features import settle_features
from myapp.serving.specs import ReplicaSpec
from myapp.workloads.setups import Setup, check_setup, place_for

_OF_ONE_SERVER = ("image", "command", "arguments", "packages", "port", "ready_path", "batching")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,254}")


@dataclass(frozen=True)
class Settled:
    spec: ReplicaSpec
    version: ModelVersion | None
    cluster: Cluster
    group: ResourceGroup | None


def inherit(base: Revision | None, given: ReplicaSpec) -> ReplicaSpec:
    own = given.model_dump(exclude_unset=True, include=set(ReplicaSpec.model_fields))
    if base is None:
        return ReplicaSpec.model_validate(own)
    inherited: dict[str, Any] = dict(base.spec)
    server = own.get("server", "plain" if own.get("command") else inherited["server"])
    if server is None:
        server = server_of(ReplicaSpec.model_validate(inherited | own))
    if server != inherited["server"]:  # Triton's image or flags would mean nothing to another server
        inherited = {field: value for field, value in inherited.items() if field not in _OF_ONE_SERVER}
    if "cluster" in own or "group" in own:
        is_same_cluster = "group" not in own and own["cluster"] == inherited["cluster"]
        inherited |= {} if is_same_cluster else {"cluster": None, "group": None}
    batching = inherited.get("batching", {}) | own.get("batching", {})
    return ReplicaSpec.model_validate(inherited | own | {"server": server, "batching": batching})


def settle(session: Session, project: Project, name: str, spec: ReplicaSpec) -> Settled:
    if not (spec.model or spec.command or spec.image):
        with blaming("model"):
            raise InvalidInputError("There is nothing to serve. Name a model, or give a command or an image.")
    check_setup(Setup(image=spec.image, resources=spec.resources))
    with blaming("environment"):
        _check_environment(spec)
    with blaming("model"):
        version = None if spec.model is None else require_version(session, project, spec.model, hold=True)
    cluster, group = place_for(session, project, spec.cluster, spec.group)
    settled = {
        "model": version.reference if version else None,
        "server": server_of(spec),
        "cluster": cluster.name,
        "group": group.name if group else None,
    }
    spec = spec.model_copy(update=settled)
    with blaming("server"):
        check_server(name, spec, version, cluster.kind == KUBERNETES)
    with blaming("features"):
        spec = spec.model_copy(update={"features": settle_features(session, project, spec, version)})
    if cluster.kind == KUBERNETES:
        from myapp.serving.kubernetes.vetting import vet

        vet(session, cluster, spec)
    return Settled(spec, version, cluster, group)


def _check_environment(spec: ReplicaSpec) -> None:
    for name in spec.environment:
        if not _VARIABLE.fullmatch(name):
            raise InvalidInputError(
                f"{excerpt(name)!r} is not the name of a variable. Use letters, digits and _, and no digit first."
            )
        if name in ("PORT", "CUBEYARD_MODEL_PATH", "CUBEYARD_SERVE_TOKEN"):
            advice = " Give `port` for a program that needs a fixed one." * (name == "PORT")
            raise InvalidInputError(f"The platform sets {name} itself. Leave it out.{advice}")
