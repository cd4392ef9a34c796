"""A plain service: any image or command on a port."""

from myapp.serving.servers.common import RUNTIME_IMAGE, entry_path, layout_of, refuse
from myapp.serving.servers.plans import ServerPlan, Setting
from myapp.serving.specs import ReplicaSpec


def check(spec: ReplicaSpec) -> None:
    if not spec.command and not spec.image:
        needs = (
            "A plain service needs a command or an image"
            if spec.model
            else "A service needs a model, a command or an image"
        )
        refuse("command", f"{needs}. Give one of them.")
    if spec.packages:
        refuse("packages", "A plain service installs no `packages`. Put them in its image, or in its command.")


def plan(setting: Setting) -> ServerPlan:
    spec, version, port = setting.spec, setting.version, setting.spec.port or setting.port
    environment = {"HOST": setting.host, **spec.environment, "PORT": str(port)}
    if version:
        environment |= {"CUBEYARD_MODEL_PATH": entry_path(setting.folder, version), "CUBEYARD_MODEL": version.reference}
    return ServerPlan(
        image=spec.image or RUNTIME_IMAGE,
        command=spec.command,
        arguments=spec.arguments,
        environment=environment,
        port=port,
        ready_path=spec.ready_path,
        layout=layout_of(version) if version else {},
    )
