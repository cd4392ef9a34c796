"""Chooses what a replica runs, and refuses beforehand what a server cannot take."""

from typing import Protocol

from myapp.serving.registry.models import ModelVersion
from myapp.serving.servers import own, plain, tensorflow_serving, torchserve, triton, vllm
from myapp.serving.servers.common import amount_of, gpus_of, refuse
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec, Server


class ModelServer(Protocol):
    def check(self, name: str, spec: ReplicaSpec, version: ModelVersion) -> None: ...

    def plan(self, setting: Setting, version: ModelVersion) -> ServerPlan: ...


_SERVERS: dict[Server, ModelServer] = {
    "cubeyard": own,
    "triton": triton,
    "tensorflow-serving": tensorflow_serving,
    "torchserve": torchserve,
    "vllm": vllm,
}


def server_of(spec: ReplicaSpec) -> Server:
    return spec.server or ("plain" if spec.command or spec.model is None else "cubeyard")


def check_server(name: str, spec: ReplicaSpec, version: ModelVersion | None, on_kubernetes: bool) -> None:
    """After this, `plan_for` does not fail."""
    for resource in spec.resources:
        amount_of(spec, resource)
    if (server := server_of(spec)) == "plain":
        return plain.check(spec)
    if version is None:
        refuse("model", f"The server {server} needs a model. Give one, as NAME or NAME@VERSION.")
    for field in ("command", "port", "ready_path"):
        if getattr(spec, field):
            refuse(field, f"`{field}` is for plain services, and the server {server} sets its own. Leave it out.")
    if server != "cubeyard":
        if not on_kubernetes:
            refuse(
                "server", f"The server {server} runs only on Kubernetes. Choose a cluster, or the server `cubeyard`."
            )
        if spec.packages:
            refuse("packages", f"The server {server} installs no `packages`. Give an image that has them.")
        if spec.device == "gpu" and not gpus_of(spec):
            refuse("resources", "The device is `gpu`, and none is asked for. Add one, such as nvidia.com/gpu=1.")
    return _SERVERS[server].check(name, spec, version)


def plan_for(setting: Setting) -> ServerPlan:
    if (server := server_of(setting.spec)) == "plain":
        return plain.plan(setting)
    if setting.version is None:
        refuse("model", f"The model {setting.spec.model} has been deleted. Deploy another.")
    return _SERVERS[server].plan(setting, setting.version)
