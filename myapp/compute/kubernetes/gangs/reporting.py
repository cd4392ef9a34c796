"""Tells Argo how a gang fares, through the status that no kubelet writes for its stand-in."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.labels import NODE_ID, annotation
from myapp.compute.kubernetes.pods import has_ended
from myapp.compute.kubernetes.resources import PODS, TASK_RESULTS, KubeObject
from myapp.engine.state import Phase

_REPORT_COMPLETED = "workflows.argoproj.io/report-outputs-completed"


def report_start(api: KubeApi, stand_in: KubeObject) -> bool:
    """False if it is gone or has ended. It also proves the right to end it, before any member starts."""
    return _set_status(api, stand_in, {"reason": "StandingIn"})


def report_running(api: KubeApi, stand_in: KubeObject) -> None:
    _set_status(api, stand_in, {"phase": "Running"})


def report_end(api: KubeApi, stand_in: KubeObject, phase: Phase, message: str, code: int | None, at: datetime) -> None:
    """Once no member runs. Argo tells Error from Failed by a failed `wait` in a status that has no message."""
    _close_task_result(api, stand_in)
    status: dict[str, Any] = {"phase": "Succeeded" if phase is Phase.SUCCEEDED else "Failed", "reason": None}
    if phase is Phase.ERROR:
        status["containerStatuses"] = [_ended("wait", 1, at, message)]
    else:
        status["containerStatuses"] = [] if code is None else [_ended("main", code, at)]
        status["message"] = message or None
    _set_status(api, stand_in, status)


def _close_task_result(api: KubeApi, stand_in: KubeObject) -> None:
    """If rank 0 was killed before it had reported, Argo would wait ten minutes for it."""
    change = {"metadata": {"labels": {_REPORT_COMPLETED: "true"}}}
    try:
        if _present(api, stand_in, or_gone=True):
            api.patch(TASK_RESULTS, stand_in["metadata"]["namespace"], annotation(stand_in, NODE_ID) or "", change)
    except KubeError as error:
        if error.status != 404:
            raise


def _ended(container: str, code: int, at: datetime, message: str = "") -> dict[str, Any]:
    stamp = f"{at:%Y-%m-%dT%H:%M:%SZ}"
    end = {"exitCode": code, "reason": "Error" if code else "Completed", "message": message}
    return {"name": container, "state": {"terminated": {**end, "startedAt": stamp, "finishedAt": stamp}}}


def _present(api: KubeApi, stand_in: KubeObject, *, or_gone: bool = False) -> KubeObject | None:
    """Not if it has ended, or a retry's has taken its name."""
    about = stand_in["metadata"]
    if (pod := api.get(PODS, about["namespace"], about["name"])) is None:
        return stand_in if or_gone else None
    return pod if pod["metadata"]["uid"] == about["uid"] and not has_ended(pod) else None


def _set_status(api: KubeApi, stand_in: KubeObject, status: Mapping[str, Any]) -> bool:
    if (pod := _present(api, stand_in)) is None:
        return False
    about = pod["metadata"]
    change = {"metadata": {"resourceVersion": about["resourceVersion"]}, "status": status}
    path = PODS.path(about["namespace"], about["name"], "status")
    api.request("PATCH", path, body=change, content_type="merge-patch+json")
    return True
