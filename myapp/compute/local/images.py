"""Plans how a container uses its image."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from myapp.compute.local import references
from myapp.compute.local.containers import DeclaredContainer, declared_containers
from myapp.compute.local.engines import find_engine
from myapp.compute.local.host import image_environment
from myapp.compute.local.options import LocalOptions
from myapp.compute.local.runner import plan
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.volumes import container_path
from myapp.compute.tasks import UNPUBLISHED_IMAGES, Login, Task

_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_HOST = r"(?:localhost|[a-zA-Z0-9][a-zA-Z0-9-]*(?=[.:])[a-zA-Z0-9.-]*|\[[0-9a-fA-F:]+\])(?::[0-9]+)?"
_NAME = re.compile(
    rf"(?:(?P<host>{_HOST})/)?(?P<rest>{_PART}(?:/{_PART})*(?::\w[\w.-]{{0,127}})?(?:@[a-z0-9]+:[0-9a-f]{{32,}})?)",
    re.ASCII,
)
_LONGEST_NAME = 512
_HUB = "docker.io"


class Imaging(NamedTuple):
    """What a task needs to run in its images."""

    engine: plan.Engine
    environment: Mapping[str, str]
    logins: Mapping[str, Login]


def find_imaging(task: Task, options: LocalOptions) -> Imaging | None:
    """None for a task that needs only Cubeyard's own image, on a machine that has not built that. Blocks."""
    from myapp.compute.local.runner.contained.client import Client
    from myapp.compute.local.runner.contained.images import look_up

    assert options.containers != "off"
    engine = find_engine(options.containers, options.mounted)
    names = {container.spec.get("image", "") for container in declared_containers(task.template)}
    are_ours = all(name.startswith(UNPUBLISHED_IMAGES) and _NAME.fullmatch(name) for name in names)
    if are_ours and not any(look_up(Client(engine), name) for name in names):
        return None
    return Imaging(engine, image_environment(options), options.logins(task.project_id) if options.logins else {})


def plan_image(task: Task, container: DeclaredContainer, imaging: Imaging) -> plan.Image:
    spec, name = container.spec, container.spec.get("image", "")
    if len(name) > _LONGEST_NAME or not (parts := _NAME.fullmatch(name)):
        whose = "its image" if container.name == "main" else f"the image of its container `{container.name}`"
        raise TaskError(
            "InvalidImageName",
            f"{whose}, {name[:_LONGEST_NAME]!r}, is not a valid name" if name else f"{whose} is not named",
            "Correct it: the form is `registry/name:tag`, with the name in lower case.",
        )
    host = _HUB if parts["host"] in (None, "index.docker.io") else parts["host"].lower()
    library = "library/" if host == _HUB and "/" not in parts["rest"] else ""
    policy, advice = spec.get("imagePullPolicy") or "IfNotPresent", ""
    if name.startswith(UNPUBLISHED_IMAGES):
        recipe = name.removeprefix("cubeyard/").partition(":")[0]
        build = f"{imaging.engine['kind']} build -f docker/{recipe}.Dockerfile -t {name} ."
        policy, advice = "Never", f"No registry has it. Ask an admin to run `{build}` in Cubeyard's source."
    elif host == "localhost":
        policy, advice = "Never", "Correct the name, or build or load the image. This name is in no registry."
    security, cpus = spec.get("securityContext", {}), spec.get("resources", {}).get("limits", {}).get("cpu")
    group = f":{security['runAsGroup']}" if "runAsGroup" in security else ""
    return plan.Image(
        name=name,
        full_name=f"{host}/{library}{parts['rest']}",
        pull_policy=policy,
        advice=advice,
        login=_login(host, imaging.logins.get(host)),
        has_command=bool(spec.get("command")),
        working_dir=container_path(spec["workingDir"]) if spec.get("workingDir") else "",
        user=f"{security.get('runAsUser', '')}{group}",
        default_env=dict(imaging.environment),
        cpu_limit=max(0.0, float(references.quantity(cpus or 0))) or None,
        gpus=list(task.gpus),
    )


def _login(host: str, login: Login | None) -> plan.Login | None:
    if login is None:
        return None
    return plan.Login(
        host=host,
        username=login.username,
        password=login.password,
        is_insecure=login.is_insecure,
        ca_certificate=login.ca_certificate,
    )
