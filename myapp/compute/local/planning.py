"""Turns a task into the plan that a supervisor carries out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from cubeyard.workflow.expressions import parse_duration
from cubeyard.workflow.gangs import Gang
from cubeyard.workflow.models import ResourceRequirements, Template
from myapp.compute.local import references
from myapp.compute.local.containers import DeclaredContainer, declared_containers
from myapp.compute.local.environment import container_environment, expand
from myapp.compute.local.images import Imaging, plan_image
from myapp.compute.local.inputs import staged_path
from myapp.compute.local.probing import plan_lifecycle, plan_readiness
from myapp.compute.local.runner import plan
from myapp.compute.local.runner.faults import Fault, TaskError
from myapp.compute.local.transfers import plan_transfer
from myapp.compute.local.volumes import TaskVolumes, container_path
from myapp.compute.masking import spellings
from myapp.compute.tasks import Task
from myapp.engine.gangs import gang_of

_CONTAINER_NAME = re.compile(r"\w[\w.-]{0,62}")


class Site(NamedTuple):
    """What all plans of one backend share."""

    host: plan.Host
    environment: Mapping[str, str]
    claims: str
    workspaces: str | None
    packages: str | None
    python_fault: Fault | None


def build_plan(task: Task, site: Site, folder: str, staging: str, imaging: Imaging | None) -> plan.Plan:
    template = task.template
    declared = [] if "http" in template else declared_containers(template)
    if "http" not in template:
        if not imaging and (fault := site.python_fault):
            raise TaskError(fault["reason"], fault["cause"], fault["next_step"])
        _check_containers(declared)
    primary = primary_container(declared)
    volumes = TaskVolumes(task, folder, site.claims, site.host["hidden"])
    containers = [_plan_container(task, container, site, volumes, imaging) for container in declared]
    inputs = [
        plan.Input(path=container_path(artifact["path"]), staged=staged_path(staging, index))
        for index, artifact in enumerate(template.get("inputs", {}).get("artifacts", []))
        if artifact.get("path")
    ]
    name = primary.name if primary else "main"
    planned = plan.Plan(
        folder=folder,
        containers=containers,
        primary=name,
        script=(template["script"].get("source") or None) if "script" in template else None,
        volumes=list(volumes.used.values()),
        workspaces=_workspace_sources(task, site, folder) if declared else {},
        masked=spellings(task.masked),
        inputs=inputs,
        outputs=[output_path(template, path) for path in _output_paths(template)],
        transfer=plan_transfer(task, name, site.environment, folder, staging),
        keep_result=task.keep_result,
        daemon=template.get("daemon", False),
        is_awaited=task.is_awaited,
        console=task.console,
        grace=float(task.grace_seconds),
        memory_limit=_memory_limit(template.get("podResources", {})),
    )
    if imaging:
        planned["engine"] = imaging.engine
        planned["outputs"] = _output_paths(template)  # as written, since a relative one may depend on the image
    if gang := gang_of(template):
        _plan_members(planned, task, gang, site, imaging)
    return planned


def _plan_members(planned: plan.Plan, task: Task, gang: Gang, site: Site, imaging: Imaging | None) -> None:
    """They take the place of the one container. Each is planned as the pod that it would be on a cluster."""
    from myapp.compute.gangs.members import set_up_words
    from myapp.compute.local.gang_members import crew_of

    crew, pod_limit = crew_of(task, gang), planned["memory_limit"]
    planned["containers"], planned["volumes"], planned["memory_limit"] = [], [], None
    for member, own in zip(gang.members, crew.tasks, strict=True):
        volumes = TaskVolumes(own, f"{planned['folder']}/{member.name}.volumes", site.claims, site.host["hidden"])
        container = _plan_container(own, declared_containers(own.template)[0], site, volumes, imaging)
        container["name"], container["argv"] = member.name, [*set_up_words(gang.framework), *container["argv"]]
        container["memory_limit"] = min(filter(None, (container["memory_limit"], pod_limit)), default=None)
        planned["containers"].append(container)
        planned["volumes"] += volumes.used.values()
    planned["primary"], planned["gang"] = gang.members[0].name, crew.plan
    planned["masked"] = spellings([*task.masked, crew.token])


def _workspace_sources(task: Task, site: Site, folder: str) -> dict[str, str]:
    top = site.workspaces
    sources = {
        mount.path: f"{top}/{mount.sub_path}" if top and mount.sub_path else f"{folder}/workspace-{index}"
        for index, mount in enumerate(task.workspaces)
    }
    return sources | ({plan.PACKAGES_PATH: f"{site.packages}/{task.project_id}"} if site.packages else {})


def primary_container(declared: list[DeclaredContainer]) -> DeclaredContainer | None:
    mains = [container for container in declared if container.role == "main"]
    return min(mains, key=lambda container: container.name != "main", default=None)


def output_path(template: Template, path: str, default_folder: str = "/") -> str:
    primary = None if path.startswith("/") else primary_container(declared_containers(template))
    return container_path(path, container_path(primary.spec.get("workingDir") or default_folder) if primary else "/")


def _output_paths(template: Template) -> list[str]:
    outputs = template.get("outputs", {})
    paths = [parameter.get("valueFrom", {}).get("path") for parameter in outputs.get("parameters", [])]
    return [path for path in (*paths, *(artifact.get("path") for artifact in outputs.get("artifacts", []))) if path]


def _check_containers(declared: list[DeclaredContainer]) -> None:
    names = [container.name for container in declared]
    for name in names:
        if not _CONTAINER_NAME.fullmatch(name) or names.count(name) > 1:
            raise references.invalid(
                f"the container name {name!r} is not valid, or is used twice",
                "Give each container its own name of letters, digits and hyphens.",
            )
    waiting = {container.name: set(container.after) for container in declared if container.role == "main"}
    if not waiting:
        raise references.invalid("the template has no container to run", "Give it a `container` or a `script`.")
    started: set[str] = set()
    while ready := {name for name, after in waiting.items() if after <= started} - started:
        started |= ready
    if stuck := sorted(waiting.keys() - started):
        raise references.invalid(
            f"the container `{stuck[0]}` depends on one that can never run", "Correct its `dependencies`."
        )


def _plan_container(
    task: Task, container: DeclaredContainer, site: Site, volumes: TaskVolumes, imaging: Imaging | None
) -> plan.Container:
    spec, template, is_main = container.spec, task.template, container.role == "main"
    if imaging:  # it sees only its own GPUs, and they are numbered from 0
        environment = container_environment(replace(task, gpus=tuple(range(len(task.gpus)))), container, {})
    else:
        environment = container_environment(task, container, site.environment)
    if not imaging and not spec.get("command"):
        raise TaskError(
            "NoCommand",
            f"the container `{container.name}` has no `command`, and local runs do not use the image's",
            "Add `command` with the program that the image would run.",
        )
    argv = _expand_all([*spec.get("command", []), *spec.get("args", [])], environment.known)
    if not imaging and argv[0] in ("python", "python3") and "PATH" in environment.known:
        argv[0] = f"{plan.PYTHON_PATH}/bin/python"
    if is_main and template.get("script", {}).get("source"):
        argv.append(plan.SCRIPT_PATH)
    attempts, retry_delay = _retries(template) if is_main else (1, 0.0)
    planned = plan.Container(
        name=container.name,
        role=container.role,
        argv=argv,
        env=environment.rewritable,
        fixed_env=environment.fixed,
        working_dir=container_path(spec.get("workingDir", "/")),
        mounts=[volumes.mount(mount, environment.known) for mount in container.mounts],
        mirrors_inputs=container.mirrors,
        after=list(container.after),
        attempts=attempts,
        retry_delay=retry_delay,
        memory_limit=_memory_limit(spec.get("resources", {})),
        probe=plan_readiness(spec, environment.known) if template.get("daemon") else None,
        lifecycle=None if container.role == "init" else plan_lifecycle(spec, environment.known),
    )
    if imaging:
        planned["image"] = plan_image(task, container, imaging)
    return planned


def _expand_all(texts: Iterable[str], variables: Mapping[str, str]) -> list[str]:
    return [expand(text, variables) for text in texts]


def _memory_limit(resources: ResourceRequirements) -> int | None:
    limit = resources.get("limits", {}).get("memory")
    return None if limit is None else max(0, int(references.quantity(limit))) or None


def _retries(template: Template) -> tuple[int, float]:
    """Argo's executor counts the first attempt among a container set's `retries`."""
    if "containerSet" not in template:
        return 1, 0.0
    strategy = template["containerSet"].get("retryStrategy", {})
    try:
        return max(1, int(strategy.get("retries", 1))), parse_duration(strategy.get("duration") or "0s").total_seconds()
    except ValueError as error:
        raise references.invalid(
            f"the container set's `retryStrategy` is not valid: {error}", "Give a whole number and a duration."
        ) from None
