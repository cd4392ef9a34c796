"""A plain service: any image or command on a port."""

from myapp.serving.servers.common import RUNTIME_IMAGE, refuse, whole_layout
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec


def check(spec: ReplicaSpec, *, on_kubernetes: bool) -> None:
    if not spec.command and not spec.image:
        refuse("command", "A service needs a model, a command or an image. Give one of them.")
    if spec.packages:
        refuse("packages", "A plain service installs no `packages`. Put them in its image, or in its command.")


def plan(setting: Setting) -> ServerPlan:
    spec, version, port = setting.spec, setting.version, setting.spec.port or setting.port
    environment = {**spec.environment, "HOST": setting.host, "PORT": str(port)}
    if version:
        entry = "" if version.entry == "." else f"/{version.entry}"
        environment |= {"CUBEYARD_MODEL_PATH": setting.folder + entry, "CUBEYARD_MODEL": version.reference}
    return ServerPlan(
        image=spec.image or RUNTIME_IMAGE,
        command=spec.command,
        arguments=spec.arguments,
        environment=environment,
        port=port,
        ready_path=spec.ready_path,
        layout=whole_layout(version) if version else {},
    )
