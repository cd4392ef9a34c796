"""Puts together what one task runs, from its template and the workflow's spec."""

from collections.abc import Iterator
from typing import Any

from cubeyard.workflow.models import Template, Volume, WorkflowSpec
from myapp.engine.actions import Pod
from myapp.engine.binding import input_variables
from myapp.engine.diagnosis import SetupError
from myapp.engine.execution import Call, Execution
from myapp.engine.gangs import gang_of
from myapp.engine.pod_patches import patched, read_patch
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


def drops_claims_on_failure(spec: WorkflowSpec) -> bool:
    return spec.get("volumeClaimGC", {}).get("strategy") == "OnWorkflowCompletion"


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


def container_names(template: Template) -> list[str]:
    """The names that a task's logs can have, in the order in which the containers start."""
    if "http" in template or "resource" in template:
        return ["main"]
    if gang := gang_of(template):
        return ["main", *(member.name for member in gang.members)]
    return [each.get("name", "") for each in containers_of(template)]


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
            one = read_patch(text)
            template, volumes = patched(template, volumes, one)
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
