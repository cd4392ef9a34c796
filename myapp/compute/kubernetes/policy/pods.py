"""Checks the settings of a pod, be they a Workflow's, a template's or a `podSpecPatch`."""

from functools import cache

from cubeyard.workflow.limits import MAX_NODES
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import parse_value
from cubeyard.workflow.shapes import ListOf, MapOf, Shape, Struct, entry_shape, field_shape, shape_of_kind
from cubeyard.workflow.tags import find_tags
from myapp.compute.kubernetes.policy.fields import Field, Inspection
from myapp.compute.kubernetes.policy.nodes import check_placement
from myapp.compute.kubernetes.policy.privileges import check_account, check_container_privileges, check_host_access
from myapp.compute.kubernetes.policy.storage import check_container_storage, check_volume

_CONTAINER_LISTS = ("containers", "initContainers", "ephemeralContainers", "sidecars")
_CHARACTERS_PER_VALUE = 100
_STAND_IN = "cubeyard_tag_"
"""A plain word, which YAML takes wherever a value or a key may stand."""
_TAG = "{{...}}"
_OPEN_MAPPINGS: dict[str, Shape] = {
    name: Struct(name, dict.fromkeys(fields, "open"))
    for name, fields in {
        "seLinuxOptions": ("type", "user", "role"),
        "windowsOptions": ("hostProcess",),
        "dataSource": ("name",),
        "dataSourceRef": ("name", "namespace"),
    }.items()
}
"""The checked fields that the models do not describe."""


def check_pod(pod: Field) -> None:
    check_host_access(pod)
    check_placement(pod)
    for account in (pod / "serviceAccountName", pod / "serviceAccount", pod / "executor" / "serviceAccountName"):
        check_account(account)
    (pod / "volumes").require_known("any-volume")
    for volume in pod / "volumes":
        check_volume(volume)
    for name in _CONTAINER_LISTS:
        for container in pod / name:
            check_container(container)


def check_container(container: Field) -> None:
    if isinstance(container.value, dict):
        check_container_privileges(container)
        check_container_storage(container)


def check_patch(written: Field) -> None:
    """A tag in a patch is replaced before the text is parsed, so its value can add any field."""
    if not written:
        return
    inspection = written.inspection
    inspection.patch_values += len(written.text) // _CHARACTERS_PER_VALUE
    if inspection.patch_values > MAX_NODES:
        written.refuse(f"takes the run's patches past the limit of {MAX_NODES:,} values", "Shorten them")
        return
    written.leave_to_guard()
    try:
        patch = Field(inspection, _with_tags(inspection, _parsed(written.text)), written.path)
    except InvalidDocumentError as error:
        if not written.is_computed:
            written.refuse(f"cannot be read: {error.problems[0].message.rstrip('.')}", "Write it as YAML or JSON")
        return
    if not isinstance(patch.value, dict):
        if patch.value is not None and not written.is_computed:
            written.refuse("is no mapping", "Write the fields of a pod's spec, such as `containers`")
        return
    for directive in ("$patch", "$retainKeys"):
        if directive in patch.value:
            (patch / directive).refuse("drops the pod's account and resource group", "Patch single fields instead")
    _check_spelling(patch, _pod_shape())
    check_pod(patch)


def patched_fields(written: Field) -> set[str]:
    """In lower case, since Go takes any. For a patch that `check_patch` has seen, and has refused if need be."""
    if not written or written.inspection.patch_values > MAX_NODES:
        return set()
    try:
        patch = _parsed(written.text)
    except InvalidDocumentError:
        return set()
    return {key.casefold() for key in patch} if isinstance(patch, dict) else set()


def _parsed(text: str) -> object:
    parts, end = [], 0
    for index, tag in enumerate(find_tags(text)):
        parts += [text[end : tag.start], f"{_STAND_IN}{index}"]
        end = tag.end
    return parse_value("".join(parts) + text[end:])


def _with_tags(inspection: Inspection, value: object) -> object:
    inspection.patch_values += 1
    if isinstance(value, dict):
        return {key.replace(_STAND_IN, _TAG): _with_tags(inspection, child) for key, child in value.items()}
    if isinstance(value, list):
        return [_with_tags(inspection, entry) for entry in value]
    return value.replace(_STAND_IN, _TAG) if isinstance(value, str) else value


def _check_spelling(part: Field, shape: Shape) -> None:
    """Go reads `HostNetwork` as `hostNetwork`, and merges the two unpredictably. Only one spelling is checked."""
    if isinstance(shape, ListOf):
        for entry in part:
            _check_spelling(entry, shape.entry)
    elif isinstance(shape, Struct):
        spellings = {name.casefold(): name for name in shape.fields}
        for key, member in part.members():
            if (name := spellings.get(key.casefold(), key)) != key:
                member.refuse("is not spelled as Kubernetes spells it", f"Write `{name}`")
            _check_spelling(member, _OPEN_MAPPINGS.get(name) or field_shape(shape, name))


@cache
def _pod_shape() -> Struct:
    template = entry_shape(field_shape(field_shape(shape_of_kind("Workflow"), "spec"), "templates"))
    fields = {name: field_shape(template, name) for name in ("affinity", "securityContext", "tolerations", "volumes")}
    fields |= dict.fromkeys(_CONTAINER_LISTS, field_shape(template, "sidecars"))
    fields["resources"] = field_shape(template, "podResources")  # the queue reads them
    plain = ("hostNetwork", "hostPID", "hostIPC", "nodeName", "priorityClassName", "serviceAccount")
    fields |= dict.fromkeys((*plain, "serviceAccountName"), "open")
    return Struct("PodSpec", {**fields, "nodeSelector": MapOf("str")})
