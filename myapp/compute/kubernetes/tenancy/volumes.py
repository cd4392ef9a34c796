"""The claim through which a namespace reaches the one volume that holds all workspaces.

A PersistentVolume binds one claim, so each namespace gets its own, with the same source.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.manifests.names import WORKSPACES
from myapp.compute.kubernetes.resources import CLAIMS, PODS, VOLUMES, WORKFLOWS, KubeObject
from myapp.compute.kubernetes.tenancy.place import Place
from myapp.compute.kubernetes.tenancy.waiting import comes_true

_SIZE = {"storage": "1Mi"}  # required, but no limit: so it takes next to nothing of the namespace's quota
_COMPLETED = "workflows.argoproj.io/completed"
_TERMS = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}


def keep_workspace_claim(place: Place, source: Mapping[str, Any]) -> None:
    digest = hashlib.sha256(json.dumps([place.cluster_uid, source], sort_keys=True).encode()).hexdigest()
    name = f"{place.namespace}-workspaces-{digest[:10]}"  # neither a volume's source nor a claim's volume can change
    claim = place.get(CLAIMS, WORKSPACES)
    if claim and not claim["metadata"].get("deletionTimestamp"):
        if claim["spec"].get("volumeName") == name and claim["status"].get("phase") == "Bound":
            return
        if claim["spec"].get("volumeName") != name or claim["status"].get("phase") == "Lost":
            if _is_in_use(place):
                return  # their next pods could not start while the claim goes, and their earlier ones would hold it
            for pod in list(place.select(PODS, f"{_COMPLETED}=true")):  # even a finished one holds its claims
                place.delete(PODS, pod)
            place.delete(CLAIMS, claim)
            place.api.delete(VOLUMES, None, claim["spec"].get("volumeName") or name)
    if not comes_true(lambda: not _is_leaving(place.get(CLAIMS, WORKSPACES))):
        raise KubeError(503, f"the claim {place.namespace}/{WORKSPACES} is being deleted, and a pod still uses it")
    _bind(place, name, source)


def _is_in_use(place: Place) -> bool:
    if any(place.select(PODS, labels.WORKLOAD)):
        return True
    try:
        return any(place.select(WORKFLOWS, f"{_COMPLETED}!=true"))
    except KubeError as error:
        if error.status != 404:  # a cluster that only has workloads needs no Argo
            raise
        return False


def _bind(place: Place, name: str, source: Mapping[str, Any]) -> None:
    holder = {"namespace": place.namespace, "name": WORKSPACES}
    spec = {**source, **_TERMS, "capacity": _SIZE, "persistentVolumeReclaimPolicy": "Retain", "claimRef": holder}
    place.api.apply(VOLUMES, VOLUMES.new({"name": name, "labels": place.labels}, spec=spec))
    if place.get(CLAIMS, WORKSPACES) is None:  # the volume may still be bound to a claim that went with its namespace
        place.api.patch(VOLUMES, None, name, {"spec": {"claimRef": {"uid": None, "resourceVersion": None}}})
    # A claim that comes before its volume is available is looked at again only after 15 s.
    comes_true(lambda: _phase(place.api.get(VOLUMES, None, name)) in ("Available", "Bound"))
    claim = {**_TERMS, "volumeName": name, "resources": {"requests": _SIZE}}
    place.api.apply(CLAIMS, CLAIMS.new(place.metadata(WORKSPACES, "platform"), spec=claim))
    comes_true(lambda: _phase(place.get(CLAIMS, WORKSPACES)) == "Bound")


def _phase(item: KubeObject | None) -> str:
    return str((item or {}).get("status", {}).get("phase", ""))


def _is_leaving(item: KubeObject | None) -> bool:
    return bool(item and item["metadata"].get("deletionTimestamp"))
