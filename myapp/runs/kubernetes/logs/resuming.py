"""What an earlier process has stored of a pod's logs, and what is needed to go on from there."""

import logging
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import select

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.resources import KubeObject
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.runs.driving.objects import masked_values
from myapp.runs.kubernetes.logs.models import PodLog
from myapp.runs.kubernetes.logs.pieces import LogAddress, Pieces, RowKey
from myapp.runs.kubernetes.logs.transcript import Bookmark, Transcript
from myapp.runs.models import Run

_log = logging.getLogger(__name__)
TAIL_BYTES = 4096


class Stored(NamedTuple):
    address: LogAddress
    """Of the first of the logs that were looked up."""
    logs: dict[str, PodLog]
    secrets: list[bytes] | None
    """None if they cannot be read, or that log is whole."""


def look_up(installation: Installation, cluster_id: int, pod: KubeObject, names: list[str]) -> Stored | None:
    """None for a pod whose run is not ours."""
    own_run = select(Run).filter_by(uid=labels.label(pod, labels.RUN), cluster_id=cluster_id)
    with installation.database.read() as session:
        if (run := session.scalar(own_run)) is None:
            return None
        row, secrets = RowKey(run.id, pod["metadata"]["uid"], names[0]), None
        rows = select(PodLog).filter_by(run_id=run.id, pod_uid=row.pod_uid).where(PodLog.container.in_(names))
        logs = {log.container: log for log in session.scalars(rows)}
        if names[0] not in logs or logs[names[0]].state == "growing":
            try:
                secrets = masked_values(session, installation.cipher, run.project_id, pod["spec"])
            except ConflictError as error:
                _log.warning("The log of %s is not kept: %s", pod["metadata"]["name"], error)
    return Stored(LogAddress(run.project_id, run.uid, row), logs, secrets)


def tail_of(installation: Installation, address: LogAddress, log: PodLog) -> bytes:
    with suppress(OSError):
        pieces = Pieces(installation.database, installation.storage, address)
        return pieces.read(max(0, log.size - TAIL_BYTES), TAIL_BYTES) or b""
    return b""


def transcript_of(log: PodLog | None, secrets: list[bytes], *, under_executor: bool) -> Transcript:
    """It goes on from what is stored."""
    bookmark = Bookmark(**log.bookmark) if log and log.bookmark else Bookmark()
    return Transcript(bookmark, log.size if log else 0, secrets, under_executor=under_executor)


def as_last_known(run: Run, uid: str, containers: list[str]) -> KubeObject:
    """For a pod that went unseen: the containers whose logs were begun, as they were last known."""
    return {
        "metadata": {"uid": uid, "name": "", "namespace": "", "labels": {labels.RUN: run.uid}},
        "spec": {"containers": [{"name": name} for name in containers]},
        "status": {"containerStatuses": [{"name": name, "state": {"running": {}}} for name in containers]},
    }
