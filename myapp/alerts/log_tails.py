"""The last lines of the task that an alert is about. Secrets were masked before the log was stored."""

import logging
import re
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.alerts.models import Alert
from myapp.compute.point_lines import without_points
from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.home import Installation
from myapp.runs.logs import Log, RunLogs
from myapp.runs.models import Run, RunNode

LINES = 20
LINE_LENGTH = 300
_READ_BYTES = 64 * 1024
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def log_tails(installation: Installation, alerts: Sequence[Alert]) -> dict[int, str | None]:
    tails: dict[int, str | None] = {}
    try:
        with installation.database.read() as session:
            logs = {alert.id: found for alert in alerts if (found := _find_log(installation, session, alert))}
        for alert_id, log in logs.items():
            tails[alert_id] = last_lines(log)
    except OSError as error:  # that the storage is away may be the very thing to report
        logging.getLogger(__name__).warning("Alerts go out without their log lines: %s", error)
    except Exception:  # or this batch would fail again and again, with all later alerts behind it
        logging.getLogger(__name__).exception("Alerts go out without their log lines")
    return tails


def _find_log(installation: Installation, session: Session, alert: Alert) -> Log | None:
    """Of the task at fault, or for a success of the one that ended last."""
    if alert.node_id is None and alert.event != "succeeded":
        return None
    if (run := session.scalar(select(Run).filter_by(uid=alert.run_uid))) is None:
        return None
    nodes = select(RunNode).where(RunNode.run_id == run.id, RunNode.attempt <= alert.attempt)
    if alert.node_id:
        nodes = nodes.filter_by(node_id=alert.node_id).order_by(RunNode.number.desc())
    else:
        nodes = nodes.where(RunNode.task_id.is_not(None), RunNode.finished_at.is_not(None))
        nodes = nodes.order_by(RunNode.finished_at.desc())
    node = session.scalar(nodes.limit(1))
    try:
        return RunLogs(installation, run).of(node) if node else None
    except NotFoundError:
        return None


def last_lines(log: Log) -> str | None:
    size = log.size()
    text = without_points(b"".join(log.blocks(max(size - _READ_BYTES, 0), size))).decode(errors="replace")
    # A progress bar redraws its line after each carriage return.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")[-LINES:]]
    return "\n".join(excerpt(_ESCAPES.sub("", line), LINE_LENGTH) for line in lines).strip("\n") or None
