"""A run's Workflow: as it was submitted, and with its status."""

import json
from typing import Any

from sqlalchemy.orm import Session

from myapp.cipher import Cipher
from myapp.engine.status import workflow_status
from myapp.runs.models import Run, RunDocument
from myapp.runs.records import load_state


def stored_document(session: Session, run: Run) -> RunDocument:
    return session.get_one(RunDocument, run.id)


def supplied_secrets(document: RunDocument, cipher: Cipher) -> list[dict[str, Any]]:
    return list(json.loads(cipher.decrypt(document.encrypted_secrets))) if document.encrypted_secrets else []


def workflow_with_status(session: Session, run: Run) -> dict[str, Any]:
    """What `kubectl get workflow -o json` would show of it."""
    workflow = stored_document(session, run).workflow
    metadata = {**workflow["metadata"], "labels": {**run.labels, "workflows.argoproj.io/phase": run.workflow_phase}}
    metadata["labels"]["workflows.argoproj.io/completed"] = "true" if run.finished_at else "false"
    if run.annotations:
        metadata["annotations"] = run.annotations
    spec = {key: value for key, value in workflow["spec"].items() if key not in ("suspend", "shutdown")}
    spec |= {key: value for key, value in (("suspend", run.suspended), ("shutdown", run.shutdown)) if value}
    return {**workflow, "metadata": metadata, "spec": spec, "status": workflow_status(load_state(session, run))}
