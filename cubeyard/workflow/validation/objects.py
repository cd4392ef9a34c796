"""What every Kubernetes object must have, and the data of ConfigMaps and Secrets."""

import base64
import re
from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.models import API_VERSION
from cubeyard.workflow.shapes import ARGO_KINDS, KINDS
from cubeyard.workflow.validation.names import OBJECT_NAME
from cubeyard.workflow.validation.report import Place, quote

_LONGEST_NAMES = {"Workflow": 63, "WorkflowTemplate": 63, "ClusterWorkflowTemplate": 63, "CronWorkflow": 52}
_LONGEST_KUBERNETES_NAME = 253
_DATA_KEY = re.compile(r"(?!\.$|\.\.)[-._A-Za-z0-9]{1,253}")  # a key becomes a file's name in a volume


def report_unknown_kind(at: Place, kind: str) -> None:
    if kind:
        fix = at.suggest(kind, KINDS, f"The kinds are {', '.join(KINDS)}.")
        (at / "kind").error(f"The kind {quote(kind)} is not supported.", fix)
    else:
        at.error("The document has no kind.", f"Start it with apiVersion: {API_VERSION} and kind: Workflow.")


def check_identity(at: Place, body: Mapping[str, Any]) -> None:
    kind, metadata = body["kind"], body.get("metadata", {})
    version = API_VERSION if kind in ARGO_KINDS else "v1"
    if body.get("apiVersion") != version:
        given = quote(body["apiVersion"]) if "apiVersion" in body else "missing"
        (at / "apiVersion").warning(f"The apiVersion is {given}, which a cluster refuses.", f"Write {version}.")
    name, prefix = metadata.get("name"), metadata.get("generateName")
    longest = _LONGEST_NAMES.get(kind, _LONGEST_KUBERNETES_NAME)
    if name and len(name) > longest:
        message = f"The name has {len(name)} characters, and that of a {kind} may have {longest}."
        (at / "metadata" / "name").error(message, "Shorten it.")
    elif name:
        _check_object_name(at / "metadata" / "name", name, name, kind)
    elif prefix:
        _check_object_name(at / "metadata" / "generateName", prefix, f"{prefix}x", kind)
    elif kind != "Workflow":
        (at / "metadata").warning(f"The {kind} has no name, so nothing can refer to it.", "Add metadata.name.")


def check_data(at: Place, body: Mapping[str, Any]) -> None:
    encoded_field = "data" if body["kind"] == "Secret" else "binaryData"
    for field in ("data", "stringData", "binaryData"):
        for key, value in body.get(field, {}).items():
            if not _DATA_KEY.fullmatch(key):
                (at / field / key).error(
                    f"{quote(key)} is not a valid key.", "Use ASCII letters, digits, '-', '_' and '.'."
                )
            if field == encoded_field and not _is_base64(value):
                plain_field = "stringData" if body["kind"] == "Secret" else "data"
                (at / field / key).error(
                    f"The value of {quote(key)} is not base64.", f"Put plain text under {plain_field}."
                )


def _check_object_name(at: Place, given: str, completed: str, kind: str) -> None:
    if not OBJECT_NAME.pattern.fullmatch(completed):
        # Capitals do no harm until a cluster sees them.
        only_capitals = completed.isascii() and OBJECT_NAME.pattern.fullmatch(completed.lower())
        message = f"{quote(given)} is not a valid {kind} name{' on a cluster' if only_capitals else ''}."
        at.report("warning" if only_capitals else "error", message, OBJECT_NAME.fix)


def _is_base64(text: str) -> bool:
    try:
        base64.b64decode(text.replace("\r", "").replace("\n", ""), validate=True)
    except ValueError:
        return False
    return True
