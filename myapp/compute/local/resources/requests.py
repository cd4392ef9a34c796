"""Reads what a `resource` template asks for, as kubectl would."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cubeyard.workflow.models import ResourceTemplate
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import read_documents
from myapp.engine.diagnosis import SetupError, excerpt

CLAIM = "PersistentVolumeClaim"
KINDS = (CLAIM, "ConfigMap", "Secret")
ACTIONS = ("create", "apply", "get", "patch", "replace", "delete")

_SPELLINGS = {"pvc": CLAIM, "cm": "ConfigMap"} | {kind.lower() + end: kind for kind in KINDS for end in ("", "s")}
_IGNORE_NOT_FOUND = {"--ignore-not-found", "--ignore-not-found=true"}
_IDLE_FLAG = re.compile(
    r"--(wait|now|validate|save-config|server-side|force-conflicts|ignore-not-found)(=\w+)?"
    r"|--(timeout|grace-period|cascade|field-manager|namespace)=.*"
)
"""With these kinds in one project, they change nothing."""


@dataclass(frozen=True)
class Request:
    action: str
    kind: str
    name: str
    """Empty if the manifest has only a `generateName`."""
    manifest: dict[str, Any]
    may_be_absent: bool


def read_request(resource: ResourceTemplate) -> Request:
    """From a template whose tags are filled in. Raises SetupError."""
    action, flags = resource["action"], resource.get("flags", [])
    if action not in ACTIONS:
        raise invalid(f"`{excerpt(action)}` is not an action", f"Choose from {', '.join(ACTIONS)}.")
    if "manifestFrom" in resource:
        raise unsupported("local runs do not take `manifestFrom`", "Give it as `manifest`, or run on a cluster.")
    if action == "patch" and resource.get("mergeStrategy") == "json":
        raise unsupported("local runs do not take `mergeStrategy: json`", "Use `merge`, or run on a cluster.")
    manifest = _read_manifest(resource.get("manifest", ""))
    kind, name = _named_by(flags)
    kind = _known_kind(manifest.get("kind") or kind)
    metadata = manifest["metadata"] if isinstance(manifest.get("metadata"), dict) else {}
    name = metadata.get("name") or name
    if not isinstance(name, str) or not (name or (action == "create" and metadata.get("generateName"))):
        raise invalid(f"it does not name the {kind} to {action}", "Give its manifest a `metadata.name`.")
    may_be_absent = action in ("create", "apply", "delete") or (
        action == "get" and not _IGNORE_NOT_FOUND.isdisjoint(flags)
    )
    return Request(action, kind, name, manifest, may_be_absent)


def _read_manifest(text: str) -> dict[str, Any]:
    if not text.strip():
        return {}
    try:
        first, *others = read_documents(text.encode())
    except InvalidDocumentError as error:
        raise invalid(f"its manifest cannot be read: {error.problems[0].message.rstrip('.')}", "Correct it.") from None
    if others:
        raise unsupported("local runs take one object in a manifest", "Give each a template of its own.")
    return first.body


def _named_by(flags: Sequence[str]) -> tuple[str, str]:
    """The kind and the name, from `[configmap, NAME]` or `[configmap/NAME]`."""
    if unknown := [flag for flag in flags if flag.startswith("-") and not _IDLE_FLAG.fullmatch(flag)]:
        raise unsupported(f"local runs do not take the flag `{excerpt(unknown[0])}`")
    kind, _, name = "/".join(flag for flag in flags if not flag.startswith("-")).partition("/")
    if "/" in name:
        raise unsupported(f"`flags` name several objects: {excerpt(name)}", "Give each a template of its own.")
    return _SPELLINGS.get(kind.lower(), kind), name


def _known_kind(kind: object) -> str:
    if not kind:
        raise invalid("its manifest has no `kind`", f"Give one of {', '.join(KINDS)}.")
    if kind not in KINDS:
        raise unsupported(f"local runs have no {excerpt(str(kind))}, only {', '.join(KINDS)}", "Run on a cluster.")
    return str(kind)


def invalid(cause: str, next_step: str) -> SetupError:
    return SetupError("InvalidResource", cause, next_step)


def unsupported(cause: str, next_step: str = "Remove it, or run on a cluster.") -> SetupError:
    return SetupError("Unsupported", cause, next_step)
