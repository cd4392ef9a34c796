"""Templates that do work themselves, as opposed to calling others."""

from collections.abc import Iterable

from cubeyard.workflow.models import ContainerSetTemplate, ResourceTemplate, Template, VolumeMount
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import parse_value
from cubeyard.workflow.validation.catalog import Found
from cubeyard.workflow.validation.graphs import cycle_text, order_and_cycles
from cubeyard.workflow.validation.names import NODE_NAME, check_names, is_computed
from cubeyard.workflow.validation.policies import check_duration, check_integer
from cubeyard.workflow.validation.references import Scope, check_expression, check_tags
from cubeyard.workflow.validation.report import Place, quote

_RESOURCE_ACTIONS = ("get", "create", "apply", "delete", "replace", "patch")


def check_leaf(found: Found, scope: Scope) -> None:
    at, template = found.at, found.template
    check_tags(at, template, scope, skip=("outputs",))
    check_integer(at / "activeDeadlineSeconds", template.get("activeDeadlineSeconds"))
    _check_helper_containers(at, template)
    if found.type in ("container", "script"):
        _check_image(found)
    if "container" in template:
        inputs = enumerate(template.get("inputs", {}).get("artifacts", []))
        paths = [(at / "inputs" / "artifacts" / index / "path", artifact.get("path", "")) for index, artifact in inputs]
        _check_distinct_paths(_mount_paths(at / "container", template["container"].get("volumeMounts", [])) + paths)
    if "containerSet" in template:
        _check_container_set(at / "containerSet", template["containerSet"], template)
    if "resource" in template:
        _check_resource(at / "resource", template["resource"], template)
    if "suspend" in template:
        check_duration(at / "suspend" / "duration", template["suspend"].get("duration"))
    if "http" in template:
        check_expression(at / "http" / "successCondition", template["http"].get("successCondition", ""), scope)


def check_embedded_yaml(at: Place, text: str | None) -> None:
    """A patch or a manifest. One with tags can be judged only when they have been filled."""
    if text and not is_computed(text):
        try:
            parse_value(text)
        except InvalidDocumentError as error:
            problem = error.problems[0]
            at.error(f"{at.path[-1]} cannot be read, at its line {problem.line}. {problem.message}", problem.fix)


def _check_image(found: Found) -> None:
    templates = (found.template, found.source.spec.get("templateDefaults", {}))
    containers = (
        each.get("container", {}) if found.type == "container" else each.get("script", {}) for each in templates
    )
    if not any(container.get("image") for container in containers):
        message = f"The {found.type} of {found.label} has no image."
        (found.at / found.type).error(message, "Add image:, such as python:3.12. A cluster needs it.")


def _check_helper_containers(at: Place, template: Template) -> None:
    for index, container in enumerate(template.get("initContainers", [])):
        if not container.get("name"):
            (at / "initContainers" / index).error("This init container has no name.", "Add name: to it.")
    for index, container in enumerate(template.get("sidecars", [])):
        _check_not_reserved(at / "sidecars" / index, container.get("name", ""))


def _check_not_reserved(at: Place, name: str) -> None:
    if name in ("wait", "supervisor") or name.startswith("artifact-plugin-"):
        (at / "name").error(f"Argo keeps the container name {quote(name)} for itself.", "Choose another.")


def _mount_paths(at: Place, mounts: list[VolumeMount]) -> list[tuple[Place, str]]:
    return [(at / "volumeMounts" / index / "mountPath", mount["mountPath"]) for index, mount in enumerate(mounts)]


def _check_distinct_paths(paths: Iterable[tuple[Place, str]]) -> None:
    seen = set()
    for at, path in paths:
        if path and path in seen:
            at.error(f"Two volumes or artifacts are mounted at {quote(path)}.", "Give each a path of its own.")
        seen.add(path)


def _check_container_set(at: Place, container_set: ContainerSetTemplate, template: Template) -> None:
    members = [(at / "containers" / index, member) for index, member in enumerate(container_set["containers"])]
    places = {member.get("name", ""): place for place, member in members}
    if not members:
        (at / "containers").error("The container set is empty.", "Add a container.")
    check_names(((place, member.get("name", "")) for place, member in members), "container", NODE_NAME, allow_tags=True)
    _check_distinct_paths(_mount_paths(at, container_set.get("volumeMounts", [])))
    graph = {}
    for place, member in members:
        _check_not_reserved(place, member.get("name", ""))
        graph[member.get("name", "")] = [name for name in member.get("dependencies", []) if name in places]
        for index, name in enumerate(member.get("dependencies", [])):
            if name not in places:
                fix = place.suggest(name, places, "Name a container of this set.")
                (place / "dependencies" / index).error(f"There is no container {quote(name)} to wait for.", fix)
    for cycle in order_and_cycles(graph)[1]:
        message = f"Containers wait for each other in a cycle: {cycle_text(cycle)}."
        (places[cycle[0]] / "dependencies").error(message, "Remove one of these dependencies.")
    outputs = template.get("outputs", {})
    has_files = template.get("inputs", {}).get("artifacts") or outputs.get("parameters") or outputs.get("artifacts")
    if members and has_files and "main" not in places:
        message = "A container set with input artifacts or outputs needs a container named 'main'."
        (at / "containers").error(message, "Give that name to the one that uses them.")
    retries = container_set.get("retryStrategy", {})
    check_integer(at / "retryStrategy" / "retries", retries.get("retries"))
    check_duration(at / "retryStrategy" / "duration", retries.get("duration"))


def _check_resource(at: Place, resource: ResourceTemplate, template: Template) -> None:
    action = resource["action"]
    if action not in _RESOURCE_ACTIONS and not is_computed(action):
        fix = at.suggest(action, _RESOURCE_ACTIONS, f"Choose from {', '.join(_RESOURCE_ACTIONS)}.")
        (at / "action").error(f"{quote(action)} is not an action.", fix)
    if action in ("get", "delete"):
        return
    if bool(resource.get("manifest")) == ("manifestFrom" in resource):
        at.error("The resource needs exactly one of manifest and manifestFrom.", "Give one.")
    if "manifestFrom" in resource:
        name = resource["manifestFrom"]["artifact"]["name"]
        inputs = [artifact["name"] for artifact in template.get("inputs", {}).get("artifacts", [])]
        if name not in inputs:
            fix = at.suggest(name, inputs, "Declare it under inputs.artifacts.")
            (at / "manifestFrom").error(f"The template has no input artifact {quote(name)}.", fix)
    # A manifest may hold several documents, and Argo judges the first.
    check_embedded_yaml(at / "manifest", resource.get("manifest", "").split("\n---")[0])
