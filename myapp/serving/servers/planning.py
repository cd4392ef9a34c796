"""Chooses what a replica runs, and refuses beforehand what a server cannot take."""

from myapp.errors import InvalidInputError, blaming
from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers import own, plain
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec, Server


def server_of(spec: ReplicaSpec) -> Server:
    return spec.server or ("plain" if spec.command or spec.model is None else "cubeyard")


def check_server(name: str, spec: ReplicaSpec, version: ModelVersion | None, on_kubernetes: bool) -> None:
    """After this, `plan_for` does not fail."""
    server = server_of(spec)
    if server == "plain":
        return plain.check(spec, on_kubernetes=on_kubernetes)
    with blaming("model"):
        if version is None:
            raise InvalidInputError(f"The server {server} needs a model. Give one, as NAME or NAME@VERSION.")
    return own.check(name, spec, version)


def plan_for(setting: Setting) -> ServerPlan:
    if server_of(setting.spec) == "plain" or setting.version is None:
        return plain.plan(setting)
    return own.plan(setting, setting.version)
