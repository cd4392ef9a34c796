"""Kubernetes' strategic merge, by which Argo lays one part of a document over another."""

from collections import deque
from collections.abc import Mapping
from typing import Any

_MERGE_KEYS = {
    **dict.fromkeys(("containers", "ephemeralContainers", "initContainers", "sidecars", "env", "volumes"), "name"),
    **dict.fromkeys(("imagePullSecrets", "resourceClaims", "schedulingGates"), "name"),
    **dict.fromkeys(("artifacts", "parameters", "tasks", "templates"), "name"),
    "hostAliases": "ip",
    "ports": "containerPort",
    "tolerations": "key",
    "topologySpreadConstraints": "topologyKey",
    "volumeDevices": "devicePath",
    "volumeMounts": "mountPath",
}


def strategic_merge(base: Mapping[str, Any], patch: Mapping[str, Any]) -> dict[str, Any]:
    """`patch` laid over `base`. Neither is changed, and the result shares their untouched parts.

    Mappings merge by key, and lists such as `env` by their entries' identity. Any other list is replaced.
    A null removes its key, and `$patch: replace` and `$patch: delete` are honoured.
    """
    merged = {} if patch.get("$patch") in ("replace", "delete") else dict(base)
    for field, value in patch.items():
        old = merged.get(field)
        if field == "$patch":
            continue
        if value is None or (isinstance(value, Mapping) and value.get("$patch") == "delete"):
            merged.pop(field, None)
        elif isinstance(value, Mapping):
            merged[field] = strategic_merge(old if isinstance(old, Mapping) else {}, value)
        elif isinstance(value, list) and isinstance(old, list) and field in _MERGE_KEYS:
            merged[field] = _merge_entries(old, value, _MERGE_KEYS[field])
        else:
            merged[field] = value
    return merged


def _merge_entries(base: list[Any], patch: list[Any], key: str) -> list[Any]:
    if {"$patch": "replace"} in patch:
        return [entry for entry in patch if entry != {"$patch": "replace"}]
    if not all(isinstance(entry, Mapping) and isinstance(entry.get(key), str | int) for entry in base + patch):
        return patch
    places = {entry[key]: place for place, entry in enumerate(base)}
    patched = {entry[key] for entry in patch}
    untouched = deque((place, entry) for place, entry in enumerate(base) if entry[key] not in patched)
    # Kubernetes keeps the patch's order and puts new entries first. The order of `env` decides what `$(NAME)` sees.
    merged = []
    for entry in patch:
        place = places.get(entry[key], -1)
        while untouched and untouched[0][0] < place:
            merged.append(untouched.popleft()[1])
        if entry.get("$patch") != "delete":
            merged.append(strategic_merge(base[place], entry) if place >= 0 else entry)
    return merged + [entry for _, entry in untouched]
