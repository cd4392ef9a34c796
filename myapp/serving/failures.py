"""The failures of a replica that read the same on either fleet."""

from datetime import timedelta

from myapp.compute.kubernetes.causes.evidence import quoted
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.values import in_words

CANNOT_LOAD = 2
"""The model server's exit code."""
UNHEALTHY = Diagnosis("Unhealthy", "it stopped answering that it is ready, and was ended", "Read its log.")


def not_ready(ready_seconds: int) -> Diagnosis:
    next_step = "Read its log, and check its port and `ready_path`. If it is only slow, raise `ready_seconds`."
    return Diagnosis("NotReady", f"it was not ready within {in_words(timedelta(seconds=ready_seconds))}", next_step)


def model_not_loaded(last_line: str) -> Diagnosis:
    return Diagnosis("ModelNotLoaded", f"its model could not be loaded: {quoted(last_line)}", "Read its log.")


def model_deleted(reference: str) -> Diagnosis:
    return Diagnosis("ModelDeleted", f"its model {reference} was deleted", "Deploy another version.")
