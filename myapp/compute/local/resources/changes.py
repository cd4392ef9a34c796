"""What an action makes of an object, and how the object then looks, by Kubernetes' rules."""

import base64
import json
from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.document import Document
from cubeyard.workflow.merging import strategic_merge
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.validation import validate
from myapp.compute.local.resources.requests import CLAIM, Request, invalid, unsupported

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_MAX_BYTES = 1024 * 1024  # as in Kubernetes
_SOURCES = ("dataSource", "dataSourceRef", "selector", "volumeName")
_FIXED = ("accessModes", "storageClassName", "volumeMode")


def changed(request: Request, name: str, old: Mapping[str, Any] | None) -> dict[str, Any]:
    """The valid document that `create`, `apply`, `patch` or `replace` leaves. Raises SetupError."""
    new = request.manifest
    if request.action == "patch":
        new = strategic_merge(old or {}, new)
    elif request.action == "apply":
        applied = _last_applied(old) if old else {}
        record = {"metadata": {"annotations": {_LAST_APPLIED: json.dumps(new)}}}
        new = strategic_merge(strategic_merge(strategic_merge(old or {}, _removals(applied, new)), new), record)
    identity = {"apiVersion": "v1", "kind": request.kind, "metadata": {"name": name, "namespace": None}, "status": None}
    new = strategic_merge(new, identity)
    if errors := [problem for problem in validate(Document(new)) if problem.severity == "error"]:
        raise invalid(f"the {request.kind} is not valid: {errors[0].message.rstrip('.')}", errors[0].fix)
    new = _with_encoded_data(normalized(new))
    if len(json.dumps([new.get("data"), new.get("binaryData")], ensure_ascii=False).encode()) > _MAX_BYTES:
        raise invalid(f"the {request.kind} holds more than 1 MiB", "Pass the data as an artifact.")
    if request.kind == CLAIM:
        _check_claim(new.get("spec", {}), old)
    elif old and old.get("immutable") and any(old.get(key) != new.get(key) for key in ("data", "binaryData")):
        raise invalid(f"the {request.kind} `{name}` is immutable", "Delete it, and create it anew.")
    return new


def as_seen(document: Mapping[str, Any], namespace: str) -> dict[str, Any]:
    """A claim is a folder, so it is bound from the start."""
    seen = strategic_merge(_with_encoded_data(document), {"metadata": {"namespace": namespace}})
    if seen["kind"] == CLAIM:
        spec = seen.get("spec", {})
        capacity = spec.get("resources", {}).get("requests", {})
        seen["status"] = {"accessModes": spec.get("accessModes", []), "capacity": capacity, "phase": "Bound"}
    return seen


def _last_applied(old: Mapping[str, Any]) -> dict[str, Any]:
    try:
        applied = json.loads(old["metadata"].get("annotations", {}).get(_LAST_APPLIED, "{}"))
    except (ValueError, RecursionError):  # any manifest can write the annotation
        return {}
    return applied if isinstance(applied, dict) else {}


def _removals(applied: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The patch that takes out what was applied last time and is not this time."""
    removals: dict[str, Any] = {}
    for key, value in applied.items():
        if isinstance(value, dict) and isinstance(kept := new.get(key, {}), dict):
            removals[key] = _removals(value, kept)
        elif key not in new:
            removals[key] = None
    return removals


def _with_encoded_data(document: Mapping[str, Any]) -> dict[str, Any]:
    if document["kind"] != "Secret":
        return dict(document)
    added = {key: base64.b64encode(text.encode()).decode() for key, text in document.get("stringData", {}).items()}
    return strategic_merge({"type": "Opaque", **document}, {"data": added, "stringData": None})


def _check_claim(spec: Mapping[str, Any], old: Mapping[str, Any] | None) -> None:
    if source := next((field for field in _SOURCES if spec.get(field)), None):
        raise unsupported(f"a local claim starts as an empty folder, so it cannot have a `{source}`")
    if not spec.get("accessModes") or "storage" not in spec.get("resources", {}).get("requests", {}):
        raise invalid("a claim needs `accessModes` and `resources.requests.storage`", "Add them to its `spec`.")
    if old and (fixed := next((field for field in _FIXED if old["spec"].get(field) != spec.get(field)), None)):
        raise invalid(f"the `{fixed}` of a claim cannot change", "Delete the claim, and create it anew.")
