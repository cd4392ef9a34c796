"""What a terminal reproduces of a task. It is stored in the workload's `state`, and holds no Secret's value."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict, cast

from cubeyard.workflow.models import Container, EnvVar, Template, Volume
from myapp.compute.capacity import CPU, member_template
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.gangs import gang_of
from myapp.errors import ConflictError, NotFoundError

_OF_THE_POD = (
    "nodeSelector",
    "tolerations",
    "affinity",
    "securityContext",
    "hostAliases",
    "serviceAccountName",
    "automountServiceAccountToken",
    "schedulerName",
    "priorityClassName",
    "podResources",
)
"""The fields that a Workflow's spec gives to each template that lacks them."""
_OF_THE_TEMPLATE = ("initContainers", "sidecars", "inputs", "outputs")
_ABOUT_THE_PROGRAM = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "dependencies")
"""These would end a shell for not being the task's program, or make it wait."""
_WITHOUT_CONTAINER = {"http": "an HTTP request", "resource": "a `resource` template", "suspend": "a wait"}

Shape = Literal["file", "folder"]


class Scene(TypedDict):
    format: Literal[1]
    title: str
    """Whose environment it is, for the greeting."""
    template: Template
    """A container or a script, with the task's own command."""
    volumes: list[Volume]
    notes: list[str]
    """How it differs from the task's, as sentences."""
    shapes: NotRequired[dict[str, Shape]]
    """Of the input artifacts, by name, where that could be told."""
    run_id: NotRequired[int]
    """Set if the template may name objects that came with that run."""


def scene_of(
    title: str, template: Template, volumes: list[Volume], workflow_spec: Mapping[str, Any], container: str | None
) -> Scene:
    """`container` chooses among those of a container set."""
    template, notes = _without_gang(template)
    given = cast(Mapping[str, Any], template)
    kept = {field: workflow_spec[field] for field in _OF_THE_POD if field in workflow_spec}
    kept |= {field: given[field] for field in (*_OF_THE_POD, *_OF_THE_TEMPLATE) if field in given}
    main = {key: value for key, value in _chosen(title, given, container).items() if key not in _ABOUT_THE_PROGRAM}
    kept["script" if "script" in template else "container"] = {**main, "name": "main"}
    if artifacts := template.get("inputs", {}).get("artifacts"):
        kept["inputs"] = {"artifacts": [each for each in artifacts if each.get("path")]}
    else:  # the parameters are in the command by now
        kept.pop("inputs", None)
    if len(given.get("containerSet", {}).get("containers", [])) > 1:
        notes.append(f"This is its container `{main['name']}`. The others of the set do not run.")
    return Scene(format=1, title=title, template=cast(Template, kept), volumes=volumes, notes=notes)


def main_of(template: Template) -> Container:
    return template["script"] if "script" in template else template["container"]


def resources_of(container: Container) -> dict[str, str]:
    """As a workload has them: what it may use, and of CPU what it is promised."""
    resources = container.get("resources", {})
    requests, limits = resources.get("requests", {}), resources.get("limits", {})
    amounts = {**requests, **limits} | ({CPU: requests[CPU]} if CPU in requests else {})
    return {name: str(amount) for name, amount in amounts.items()}


def no_container(task: str, what: str) -> ConflictError:
    return ConflictError(f"{task} is {what}, which has no container to open a shell in. Choose another task.")


def _without_gang(template: Template) -> tuple[Template, list[str]]:
    """Rank 0 alone, and a note that says so."""
    from myapp.compute.gangs.members import member_variables
    from myapp.compute.gangs.runtime.place import WORLD_SIZE

    try:
        gang = gang_of(template)
    except SetupError as error:
        return template, [f"It runs as a plain task, since {error.diagnosis.cause}."]
    if gang is None:
        return template, []
    first = gang.members[0]
    main = main_of(template := member_template(template, first.role))
    variables = {**member_variables(first), WORLD_SIZE: "1"}
    main["env"] = [*(EnvVar(name=name, value=value) for name, value in variables.items()), *main.get("env", [])]
    lacks = "" if gang.framework == "indexed" else f", and {gang.framework} and the gang's packages are not set up"
    return template, [f"This is its member {first.name} alone. The others do not run{lacks}."]


def _chosen(title: str, template: Mapping[str, Any], name: str | None) -> Mapping[str, Any]:
    if own := template.get("script") or template.get("container"):
        return dict(own)
    if not (group := template.get("containerSet")):
        raise no_container(title, next((text for key, text in _WITHOUT_CONTAINER.items() if key in template), "empty"))
    members = {each["name"]: each for each in group["containers"]}
    if (member := members.get(name or ("main" if "main" in members else next(iter(members))))) is None:
        raise NotFoundError(f"{title} has no container {excerpt(name or '')!r}. It has: {', '.join(members)}.")
    return {**member, "volumeMounts": [*member.get("volumeMounts", []), *group.get("volumeMounts", [])]}
