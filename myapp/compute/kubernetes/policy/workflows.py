"""Checks a Workflow, or a template that it refers to, before it goes to a cluster."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cubeyard.workflow.gangs import GANG
from cubeyard.workflow.problems import FieldPath
from myapp.compute.kubernetes.policy.fields import Field, Inspection
from myapp.compute.kubernetes.policy.metadata import check_metadata, check_pod_metadata
from myapp.compute.kubernetes.policy.pods import check_container, check_patch, check_pod, patched_fields
from myapp.compute.kubernetes.policy.privileges import check_account
from myapp.compute.kubernetes.policy.storage import check_claim, check_container_storage, check_secret_name

_PLUGIN = "runs a plug-in with rights of its own"
_TAKING_A_NODE = {"schedulername", "nodename"}
_OWN_NAMESPACE = ("{{workflow.namespace}}",)


def check_spec(inspection: Inspection, body: Mapping[str, Any], path: FieldPath = ("spec",)) -> None:
    """Takes a valid and normalized spec."""
    spec = Field(inspection, body, path)
    _check_settings(spec)
    check_metadata(spec / "workflowMetadata")
    check_pod_metadata(spec / "podMetadata")
    _check_artifact_gc(spec / "artifactGC")
    _check_artifacts(spec / "arguments")
    (spec / "executorPlugins").forbid(_PLUGIN, "plugins")
    for plugin in spec / "executorPlugins":
        check_container(plugin / "spec" / "sidecar" / "container")
    for claim in spec / "volumeClaimTemplates":
        check_metadata(claim / "metadata")
        check_claim(claim / "spec")
    for _, hook in (spec / "hooks").members():
        _check_call(hook)
    for template in (spec / "templateDefaults", *spec / "templates"):
        _check_template(template)
    _check_patches_of_gangs(spec)


def _check_patches_of_gangs(spec: Field) -> None:
    defaults = spec / "templateDefaults"
    gangs = [
        each
        for each in _with_inline_ones(spec / "templates")
        if each / "annotations" / GANG or defaults / "annotations" / GANG
    ]
    for patch in (holder / "podSpecPatch" for holder in (spec, defaults, *gangs) if gangs):
        if _TAKING_A_NODE & patched_fields(patch):
            fix = "Set `schedulerName` or `nodeSelector` on the template instead"
            patch.refuse("would let a gang's stand-in run in place of its members", fix)


def _with_inline_ones(templates: Iterable[Field]) -> Iterator[Field]:
    for template in filter(None, templates):
        yield template
        yield from _with_inline_ones(call / "inline" for call in _calls_of(template))


def _calls_of(template: Field) -> list[Field]:
    return [*template / "dag" / "tasks", *(step for group in template / "steps" for step in group)]


def _check_settings(holder: Field) -> None:
    check_pod(holder)
    check_patch(holder / "podSpecPatch")
    for lock in (*holder / "synchronization" / "mutexes", *holder / "synchronization" / "semaphores"):
        if (lock / "namespace").value not in _OWN_NAMESPACE:
            (lock / "namespace").forbid("takes a lock that other projects wait for", "other-namespaces")


def _check_template(template: Field) -> None:
    if not template:
        return
    _check_settings(template)
    check_pod_metadata(template / "metadata")
    if (resource := template / "resource").value is not None:
        resource.refuse("creates or changes Kubernetes objects", "Do the work in a container", "resource-templates")
        _check_artifact(resource / "manifestFrom" / "artifact")
    if (plugin := template / "plugin").value is not None:
        plugin.refuse(_PLUGIN, "Do the work in a container", "plugins")
    for container in (template / "container", template / "script", *template / "containerSet" / "containers"):
        check_container(container)
    check_container_storage(template / "containerSet")
    _check_artifacts(template / "inputs")
    _check_artifacts(template / "outputs")
    _check_artifact(template / "archiveLocation")
    _check_artifact(template / "data" / "source" / "artifactPaths")
    for header in template / "http" / "headers":
        check_secret_name(header / "valueFrom" / "secretKeyRef" / "name")
    for call in _calls_of(template):
        _check_call(call)


def _check_call(call: Field) -> None:
    _check_template(call / "inline")
    _check_artifacts(call / "arguments")
    (call / "templateRef" / "name").leave_to_guard()
    for _, hook in (call / "hooks").members():
        _check_call(hook)
    # Argo looks for tags in the JSON of a whole call. One whose name holds a quote spans fields, and so removes them.
    for item in call / "withItems":
        for key, entry in item.members():
            if '"' in key or "{{" in key:
                entry.refuse("has a key that cannot be checked", "Write the key without tags or quotes")
    if call / "inline" and call / "withParam" and not call.rules.guarded:
        predicate = "is rewritten by items that are not known yet, and this cluster has no admission policy"
        (call / "inline").refuse(predicate, "Give the template a name, and call it by that")


def _check_artifacts(holder: Field) -> None:
    for artifact in holder / "artifacts":
        _check_artifact(artifact)


def _check_artifact(artifact: Field) -> None:
    if artifact:
        (artifact / "plugin").forbid(_PLUGIN, "plugins")
        _check_artifact_gc(artifact / "artifactGC")
        _check_credentials(artifact)


def _check_credentials(part: Field) -> None:
    """Each kind of store has its own fields for Secrets, and all of their names end alike."""
    for key, member in part.members():
        if key.endswith("Secret"):
            check_secret_name(member / "name")
        else:
            _check_credentials(member)


def _check_artifact_gc(collection: Field) -> None:
    if collection:
        check_account(collection / "serviceAccountName")
        check_pod_metadata(collection / "podMetadata")
        check_patch(collection / "podSpecPatch")
