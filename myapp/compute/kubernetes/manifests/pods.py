"""Gives each task its account, its workspaces, its project's secrets and the platform's variables."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, cast

from cubeyard.workflow.library import with_defaults
from cubeyard.workflow.models import Template
from myapp.compute.kubernetes.manifests.names import ACCOUNT, PROJECT_SECRETS, RESERVED_PREFIX, WORKSPACES
from myapp.compute.kubernetes.manifests.walking import Part
from myapp.compute.kubernetes.policy.limits import OWN_ACCOUNTS
from myapp.compute.tasks import UNPUBLISHED_IMAGES, WORKSPACE_VARIABLES, WorkspaceMount

_POD_TYPES = ("container", "script", "containerSet", "resource", "data")
_CHANGED_HERE = (
    *("container", "script", "containerSet", "initContainers", "sidecars"),
    *("serviceAccountName", "executor", "automountServiceAccountToken"),
)
_POD_NAME = {"name": "ARGO_POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}


@dataclass(frozen=True)
class Furnishings:
    workspaces: Sequence[WorkspaceMount]
    variables: Mapping[str, str]
    images: Mapping[str, str]
    project_secrets: bool = True


def spread_defaults(spec: Part, templates: Iterator[Part]) -> None:
    """Move the containers and accounts of `templateDefaults` into the templates, where ours are added to them.

    Argo's merge would let our `envFrom` replace the user's. The other defaults stay, because Argo checks a template
    before it merges them, and would refuse a DAG with a `timeout`.
    """
    defaults = spec.get("templateDefaults", {})
    moved = {field: defaults.pop(field) for field in _CHANGED_HERE if field in defaults}
    for template in templates if moved else ():
        if is_pod(template):
            template |= deepcopy(with_defaults(cast(Template, template), cast(Template, moved)))


def is_pod(template: Mapping[str, Any]) -> bool:
    return any(field in template for field in _POD_TYPES)


def furnish_spec(spec: Part, furnishings: Furnishings) -> None:
    _adopt_accounts(spec)
    spec.setdefault("serviceAccountName", ACCOUNT)
    volumes = {_volume(mount)["name"]: _volume(mount) for mount in furnishings.workspaces}
    spec["volumes"] = [*(each for each in spec.get("volumes", []) if each["name"] not in volumes), *volumes.values()]


def furnish_template(template: Part, spec: Part, furnishings: Furnishings) -> None:
    """After `furnish_spec`."""
    _adopt_accounts(template)
    if template.get("serviceAccountName", spec["serviceAccountName"]) == ACCOUNT:
        # Only Argo's own containers get the token. Another account, which an admin allowed, is the task's to use.
        template["automountServiceAccountToken"] = False
        template.setdefault("executor", {}).setdefault(
            "serviceAccountName", spec.get("executor", {}).get("serviceAccountName", ACCOUNT)
        )
    group = template.get("containerSet", {})
    members = group.get("containers", [])
    mains = [template[field] for field in ("container", "script") if field in template]
    helpers = [*template.get("initContainers", []), *template.get("sidecars", [])]
    for container in (*mains, *members, *helpers):
        _set_up(container, furnishings)
    has_main = bool(mains) or any(member.get("name") == "main" for member in members)
    unmirrored = (each for each in helpers if not (has_main and each.get("mirrorVolumeMounts")))
    for holder in (*mains, *unmirrored):
        _mount(holder, [holder], furnishings.workspaces)
    if group:  # Argo finds the volumes, and the outputs that lie on them, only through the set's own mounts
        _mount(group, [group, *members], furnishings.workspaces)


def mapped_image(image: str, images: Mapping[str, str]) -> str:
    prefixes = [name for name in images if name.endswith("/") and image.startswith(name)]
    if image in images or not prefixes:
        return images.get(image, image)
    longest = max(prefixes, key=len)
    return images[longest] + image.removeprefix(longest)


def _adopt_accounts(holder: Part) -> None:
    for part in (holder, holder.get("executor", {})):
        if part.get("serviceAccountName") == "":
            del part["serviceAccountName"]
        elif part.get("serviceAccountName") in OWN_ACCOUNTS:
            part["serviceAccountName"] = ACCOUNT


def _set_up(container: Part, furnishings: Furnishings) -> None:
    if "image" in container:
        container["image"] = mapped_image(container["image"], furnishings.images)
        if container["image"].startswith(UNPUBLISHED_IMAGES):
            container["imagePullPolicy"] = "Never"
    values = {**{WORKSPACE_VARIABLES[each.path]: each.path for each in furnishings.workspaces}, **furnishings.variables}
    ours: list[dict[str, Any]] = [*({"name": name, "value": value} for name, value in values.items()), _POD_NAME]
    own = container.get("env", [])
    taken = {variable["name"] for variable in own}
    container["env"] = [*(variable for variable in ours if variable["name"] not in taken), *own]
    if furnishings.project_secrets:
        container["envFrom"] = [{"secretRef": {"name": PROJECT_SECRETS}}, *container.get("envFrom", [])]


def _mount(holder: Part, sharers: list[Part], workspaces: Sequence[WorkspaceMount]) -> None:
    taken = {mount["mountPath"].rstrip("/") for each in sharers for mount in each.get("volumeMounts", [])}
    ours = (
        {"name": _volume(each)["name"], "mountPath": each.path} | ({"subPath": each.sub_path} if each.sub_path else {})
        for each in workspaces
        if each.path not in taken
    )
    holder["volumeMounts"] = [*ours, *holder.get("volumeMounts", [])]


def _volume(mount: WorkspaceMount) -> dict[str, Any]:
    if mount.sub_path:
        return {"name": WORKSPACES, "persistentVolumeClaim": {"claimName": WORKSPACES}}
    return {"name": RESERVED_PREFIX + mount.path.rpartition("/")[2], "emptyDir": {}}
