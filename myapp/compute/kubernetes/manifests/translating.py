"""Turns a submitted Workflow and its library into what one run creates in its project's namespace."""

import json
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from cubeyard.workflow.library import Library, effective_spec, referenced_templates
from cubeyard.workflow.normalizing import normalized
from myapp.bucket import BucketAccess
from myapp.compute.kubernetes.gangs.standing_in import stand_in_for_gang
from myapp.compute.kubernetes.manifests import artifacts, pods, references
from myapp.compute.kubernetes.manifests.identity import with_run_uid
from myapp.compute.kubernetes.manifests.names import STORAGE, RunNames
from myapp.compute.kubernetes.manifests.references import Key
from myapp.compute.kubernetes.manifests.walking import Part, Parts
from myapp.compute.kubernetes.resources import WORKFLOW_TEMPLATES, WORKFLOWS, KubeObject
from myapp.compute.tasks import WORKSPACE_VARIABLES

_ARGO = "workflows.argoproj.io/"
_INSTANCE = f"{_ARGO}controller-instanceid"
_ARGOS_LABELS = (_INSTANCE, *(_ARGO + name for name in ("completed", "phase", "workflow", "workflow-archiving-status")))
_PLATFORMS_FIELDS = ("workflowTemplateRef", "ttlStrategy", "podGC", "suspend", "shutdown")
_CLAIM_AS_KIND = re.compile(r"""\bkind["']?\s*:\s*["']?PersistentVolumeClaim\b""")  # tags may keep it from parsing
_CLAIM_AS_FLAG = re.compile(r"(^|,)(persistentvolumeclaims?|pvc)($|[,/])", re.IGNORECASE)

_COLLECTION_IGNORED = "`artifactGC` is ignored: the project's retention decides when artifacts go."
_REPOSITORY_IGNORED = "`artifactRepositoryRef` is ignored: artifacts go to the project's storage."
_ARTIFACTS_ELSEWHERE = (
    "This cluster's tasks do not reach the project's storage. Their artifacts go to Argo's own repository, if the "
    "cluster has one, and cannot be opened here. An admin can set CUBEYARD_STORAGE_URL to a MinIO bucket."
)
_NO_WORKSPACES = (
    "This cluster has no workspace volume, so each task gets empty folders under /workspaces, which end with it. "
    "An admin can set the cluster's option `workspace_volume`."
)


@dataclass(frozen=True)
class Surroundings:
    """What the run is given by its project and its cluster."""

    namespace: str
    labels: Mapping[str, str]
    """For the Workflow and all that it makes."""
    instance_id: str
    furnishings: pods.Furnishings
    pull_secrets: Sequence[str]
    bucket: BucketAccess | None
    artifact_prefix: str
    artifact_folder: str
    cache_prefix: str
    shares_locks: bool
    """Whether an admin lets it use the locks of other namespaces."""


@dataclass(frozen=True)
class Translation:
    workflow: KubeObject
    templates: list[KubeObject]
    named: set[Key]
    """The ConfigMaps, Secrets and claims that it names, as the user wrote them."""
    computed_kinds: set[str]
    """The kinds of which the project's stored objects need copies too."""
    semaphore_sources: set[str]
    caches: set[str]
    agent_secrets: set[str] | None
    """What the headers of HTTP templates read. None if the run needs no agent."""
    warnings: list[str]


def translate(
    submitted: Mapping[str, Any], library: Sequence[Mapping[str, Any]], supplied: set[Key], around: Surroundings
) -> Translation:
    """`supplied` are the ConfigMaps and Secrets of which the run has copies."""
    workflow = normalized(submitted)
    uid = workflow["metadata"]["uid"]
    names = RunNames(uid)
    spec, referenced = _specs(workflow, Library(map(normalized, library)))
    if not any(Parts([spec, *referenced.values()]).of("ResourceTemplate")):  # which may need it for an owner reference
        spec, referenced = with_run_uid(spec, uid), with_run_uid(referenced, uid)
    specs = [spec, *referenced.values()]
    pods.spread_defaults(spec, Parts(specs).of("Template"))

    parts = Parts(specs)
    _drop_void_limits(parts)
    _delete_claims_without_waiting(parts)
    warnings = _place_artifacts(spec, parts, around)
    if not any(each.sub_path for each in around.furnishings.workspaces) and _mentions_workspace(specs):
        warnings.append(_NO_WORKSPACES)
    named = references.named_objects(parts)
    computed_kinds = references.redirect_objects(parts, names, supplied)
    references.redirect_templates(parts, names)
    if not around.shares_locks:
        references.confine_locks(parts)
    caches = references.redirect_caches(parts, around.cache_prefix)
    _furnish(spec, parts, around)
    _label(spec, parts, around.labels)

    copies = [
        WORKFLOW_TEMPLATES.new(_metadata(names.of(kind, name), around), spec=body)
        for (kind, name), body in referenced.items()
    ]
    return Translation(
        workflow=WORKFLOWS.new(_workflow_metadata(workflow["metadata"], around), spec=spec),
        templates=copies,
        named=named,
        computed_kinds=computed_kinds,
        semaphore_sources=references.semaphore_sources(parts),
        caches=caches,
        agent_secrets=_agent_secrets(parts),
        warnings=warnings,
    )


def _specs(workflow: Part, library: Library) -> tuple[Part, dict[Key, Part]]:
    """A `workflowTemplateRef` is joined here, so that all the rest sees the one spec that runs."""
    joined = effective_spec(workflow, library)
    spec = deepcopy({field: value for field, value in joined.items() if field not in _PLATFORMS_FIELDS})
    referenced = {
        (each["kind"], each["metadata"]["name"]): {
            field: value  # all that Argo reads through a `templateRef`
            for field, value in each["spec"].items()
            if field in ("templates", "podMetadata")
        }
        for each in referenced_templates({"spec": spec}, library)
    }
    return spec, referenced


def _drop_void_limits(parts: Parts) -> None:
    """In local runs they limit nothing. Argo would refuse the Workflow, or never start a pod."""
    for holder in parts.of("WorkflowSpec", "Template"):
        if holder.get("parallelism", 1) < 1:
            del holder["parallelism"]


def _delete_claims_without_waiting(parts: Parts) -> None:
    """Finished pods hold a claim, and they stay until the Workflow goes, so kubectl would wait for ever."""
    for resource in parts.of("ResourceTemplate"):
        flags = resource.get("flags", [])
        names_claim = _CLAIM_AS_KIND.search(resource.get("manifest", "")) or any(map(_CLAIM_AS_FLAG.search, flags))
        if resource["action"] == "delete" and names_claim and not any(flag.startswith("--wait") for flag in flags):
            resource["flags"] = [*flags, "--wait=false"]


def _place_artifacts(spec: Part, parts: Parts, around: Surroundings) -> list[str]:
    warnings = [_COLLECTION_IGNORED] if artifacts.drop_collection(parts) else []
    if around.bucket is None:
        return warnings + ([_ARTIFACTS_ELSEWHERE] if artifacts.uses_repository(parts) else [])
    artifacts.keep_in_bucket(parts, around.bucket, around.artifact_prefix)
    warnings += [_REPOSITORY_IGNORED] if "artifactRepositoryRef" in spec else []
    spec["artifactRepositoryRef"] = {"configMap": STORAGE, "key": artifacts.REPOSITORY_KEY}
    return warnings


def _mentions_workspace(specs: list[Part]) -> bool:
    text = json.dumps(specs)
    return any(word in text for pair in WORKSPACE_VARIABLES.items() for word in pair)


def _furnish(spec: Part, parts: Parts, around: Surroundings) -> None:
    pods.furnish_spec(spec, around.furnishings)
    for template in filter(pods.is_pod, parts.of("Template")):
        if template is not spec.get("templateDefaults"):
            pods.furnish_template(template, spec, around.furnishings)
            stand_in_for_gang(template, spec)
    if own := spec.get("imagePullSecrets"):  # a pod that names any gets none from its account
        own += [{"name": name} for name in around.pull_secrets if {"name": name} not in own]


def _label(spec: Part, parts: Parts, labels: Mapping[str, str]) -> None:
    for metadata in parts.of("Metadata", "WorkflowMetadata"):
        for field in metadata.keys() & {"labels", "labelsFrom"}:
            metadata[field] = _users_own(metadata[field], labels)
    claims = [claim.setdefault("metadata", {}) for claim in spec.get("volumeClaimTemplates", [])]
    for metadata in claims:
        metadata.pop("namespace", None)
    for metadata in (spec.setdefault("podMetadata", {}), *claims):
        metadata["labels"] = {**_users_own(metadata.get("labels", {}), labels), **labels}


def _users_own(given: Mapping[str, Any], ours: Mapping[str, str]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name not in ours and name not in _ARGOS_LABELS}


def _metadata(name: str, around: Surroundings) -> dict[str, Any]:
    instance = {_INSTANCE: around.instance_id} if around.instance_id else {}
    return {"name": name, "namespace": around.namespace, "labels": {**around.labels, **instance}}


def _workflow_metadata(own: Mapping[str, Any], around: Surroundings) -> dict[str, Any]:
    metadata = _metadata(own["name"], around)
    metadata["labels"] |= _users_own(own.get("labels", {}), around.labels)
    folder = {artifacts.FOLDER: around.artifact_folder} if around.bucket else {}
    return {**metadata, "annotations": {**own.get("annotations", {}), **folder}}


def _agent_secrets(parts: Parts) -> set[str] | None:
    if not any("http" in template or "plugin" in template for template in parts.of("Template")):
        return None
    return {each["secretKeyRef"].get("name", "") for each in parts.of("HTTPHeaderSource") if "secretKeyRef" in each}
