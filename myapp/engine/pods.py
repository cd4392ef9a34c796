"""Puts together what one task runs, from its template and the workflow's spec."""

from collections.abc import Iterator
from typing import Any, cast

from cubeyard.workflow.library import strategic_merge
from cubeyard.workflow.models import Template, Volume, WorkflowSpec
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.engine.actions import Pod
from myapp.engine.binding import input_variables
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.execution import Call, Execution
from myapp.engine.scope import Scope
from myapp.engine.state import Node
from myapp.engine.substitution import substitute, unevaluated

_LONGEST_PREFIX = 242
_DEFAULT_GRACE_SECONDS = 30


def pod_name(run: Execution, node_name: str, template: Template) -> str:
    if node_name == run.name:
        return run.name
    prefix = f"{run.name}-{template['name']}" if template.get("name") else run.name
    return f"{prefix[:_LONGEST_PREFIX]}-{run.graph.id_for(node_name).rpartition('-')[2]}"


def claim_volumes(workflow_name: str, spec: WorkflowSpec) -> list[Volume]:
    """The volumes that `volumeClaimTemplates` makes for one run."""
    names = (claim["metadata"]["name"] for claim in spec.get("volumeClaimTemplates", []))
    return [{"name": name, "persistentVolumeClaim": {"claimName": f"{workflow_name}-{name}"}} for name in names]


def containers_of(template: Template) -> list[Any]:
    """In the order in which they start. The first of a container or script template is called `main`."""
    own: list[Any] = [template[field] for field in ("container", "script") if field in template]
    members = template["containerSet"]["containers"] if "containerSet" in template else []
    return [
        *template.get("initContainers", []),
        *({**each, "name": "main"} for each in own),
        *members,
        *template.get("sidecars", []),
    ]


def build_pod(run: Execution, call: Call, node: Node, template: Template) -> Pod:
    name = pod_name(run, call.name, template)
    scope = run.scope(call.name, {"inputs": input_variables(template.get("inputs", {})), "pod": {"name": name}})
    for cause in unevaluated({**template, "inputs": {}}, scope):
        run.warn_once(node, f"An expression reaches the task as it was written, because {cause}.")
    if "podResources" in run.spec and "podResources" not in template:
        template = {**template, "podResources": run.spec["podResources"]}
    volumes = [*template.get("volumes", []), *run.spec.get("volumes", []), *claim_volumes(run.name, run.spec)]
    patch: dict[str, Any] = {}
    for text in (substitute(run.spec.get("podSpecPatch"), scope), template.get("podSpecPatch")):
        if text and "http" not in template:
            one = _parse_patch(text)
            template, volumes = _patched(template, volumes, one)
            patch |= one
    metadata = [substitute(run.spec.get("podMetadata", {}), scope), template.get("metadata", {})]
    return Pod(
        name=name,
        template=template,
        volumes=list(_mounted(run, call, template, volumes, scope)),
        labels={key: value for part in metadata for key, value in part.get("labels", {}).items()},
        annotations={key: value for part in metadata for key, value in part.get("annotations", {}).items()},
        keep_result=bool(call.boundary and not call.hooked and call.step["name"] in call.boundary.found.results_read),
        archive_logs=template.get("archiveLocation", {}).get("archiveLogs", run.spec.get("archiveLogs", False)),
        grace_seconds=patch.get("terminationGracePeriodSeconds", _DEFAULT_GRACE_SECONDS),
        patch=patch,
    )


def _parse_patch(text: str) -> dict[str, Any]:
    from cubeyard.workflow.pod_patch import read_pod_patch  # the YAML reader, which most runs do not need again

    try:
        return read_pod_patch(text)
    except InvalidDocumentError as error:
        cause = f"its `podSpecPatch` is not valid: {excerpt(error.problems[0].message).rstrip('.')}"
        raise SetupError("BadPodSpecPatch", cause, error.problems[0].fix or "Correct the patch.") from None


def _patched(template: Template, volumes: list[Volume], patch: dict[str, Any]) -> tuple[Template, list[Volume]]:
    body: dict[str, Any] = dict(template)
    lists = {"initContainers": body.get("initContainers", []), "volumes": volumes}
    lists = strategic_merge(lists, {field: patch[field] for field in lists if field in patch})
    if lists.get("initContainers"):
        body["initContainers"] = [each for each in lists["initContainers"] if each["name"] != "init"]
    for container in patch.get("containers", []):
        _patch_container(body, container)
    if "resources" in patch:
        body["podResources"] = strategic_merge(body.get("podResources", {}), patch["resources"])
    if "activeDeadlineSeconds" in patch:
        body["activeDeadlineSeconds"] = patch["activeDeadlineSeconds"]
    return cast(Template, body), lists.get("volumes", [])


def _patch_container(body: dict[str, Any], patch: dict[str, Any]) -> None:
    name, wrapped = patch["name"], {"containers": [patch]}
    if "containerSet" in body and any(each["name"] == name for each in body["containerSet"]["containers"]):
        body["containerSet"] = strategic_merge(body["containerSet"], wrapped)
    elif name == "main" and "containerSet" not in body:
        field = "script" if "script" in body else "container"
        body[field] = strategic_merge(body[field], patch)
    elif name not in ("wait", "main"):  # `wait` is Argo's own, and has no part here
        body["sidecars"] = strategic_merge({"containers": body.get("sidecars", [])}, wrapped)["containers"]


def _mounted(run: Execution, call: Call, template: Template, volumes: list[Volume], scope: Scope) -> Iterator[Volume]:
    holders = [*containers_of(template), template.get("containerSet", {})]
    for name in dict.fromkeys(mount["name"] for holder in holders for mount in holder.get("volumeMounts", [])):
        volume = next((each for each in volumes if each["name"] == name), None)
        if volume is None:
            cause = f"volume '{name}' not found in workflow spec"
            raise SetupError("UnknownVolume", cause, "Declare it under `volumes` or `volumeClaimTemplates`.")
        # A volume of the spec may name the output of a task in any template around this one.
        volume, boundary = substitute(volume, scope), call.boundary
        while boundary:
            volume, boundary = substitute(volume, run.scope(call.name, boundary.variables)), boundary.call.boundary
        yield volume
