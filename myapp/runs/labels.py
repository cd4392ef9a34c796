"""The index by which runs are found by label. `Run.labels` remains the truth."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, insert
from sqlalchemy.orm import Session

from myapp.runs.models import LABEL_NAME_LENGTH, LABEL_VALUE_LENGTH, RunLabel

STUDY_LABEL, TRIAL_LABEL = "cubeyard/study", "cubeyard/trial"
"""Of a study's runs, which lists leave out unless they are asked for."""

_FORGET = delete(RunLabel).where(RunLabel.run_id == bindparam("run"))
_ADD = insert(RunLabel)


def index_labels(session: Session, run_id: int, labels: Mapping[str, object]) -> None:
    """A label that is far longer than Kubernetes would allow stays out of the index."""
    session.connection().execute(_FORGET, {"run": run_id})
    texts = {name: value for name, value in labels.items() if isinstance(value, str) and "\0" not in name + value}
    rows = [
        {"run_id": run_id, "name": name, "value": value}
        for name, value in texts.items()
        if len(name) <= LABEL_NAME_LENGTH and len(value) <= LABEL_VALUE_LENGTH
    ]
    if rows:
        session.connection().execute(_ADD, rows)
