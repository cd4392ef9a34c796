"""Suspend steps that the platform carries out, so that they hold no quota and need no token. Internal."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

FAILURE = "cubeyard/failure"
"""Among the values that such a step is resumed with: the message with which it fails. No output can have this name."""
CACHE_ORIGIN = "cache--origin"
"""An output that stands for a task's files in the cache's keys of those after it."""


@dataclass(frozen=True)
class Duty:
    noun: str
    marker: str
    """The input parameter that makes a suspend step one of these. It is stored data."""
    waiting: tuple[str, str, str]
    """The reason, cause and next step of its wait."""
    failed: str
    """The reason of its failure."""
    outputs: tuple[str, ...]
    files: tuple[str, ...] = ()
    """The input artifacts that it takes."""
    staged: tuple[str, ...] = ()
    """The outputs that are files. Argo gives a suspend step no output artifacts, so each is a parameter: the key."""

    @property
    def failure_prefix(self) -> str:
        """Argo keeps nothing of a failure but its message."""
        return f"{self.noun} failed: "


SEARCH = Duty(
    noun="search",
    marker="cubeyard-study",
    waiting=("Searching", "it searches for the best parameters", "`cubeyard study list` shows how far it is."),
    failed="SearchFailed",
    outputs=("best", "output", "flags", "value", "trial", "run", "study"),
)
REGISTER = Duty(
    noun="registration",
    marker="cubeyard-register",
    waiting=("Registering", "its model is being copied to the registry", "A large model takes a while."),
    failed="RegistrationFailed",
    outputs=("version", "number"),
    files=("model",),
)
DEPLOY = Duty(
    noun="deployment",
    marker="cubeyard-deploy",
    waiting=("Deploying", "its service is being rolled out", "`cubeyard service list` shows how far it is."),
    failed="DeploymentFailed",
    outputs=("url", "service", "revision"),
)
TRAINING_SET = Duty(
    noun="training set",
    marker="cubeyard-training-set",
    waiting=("JoiningFeatures", "its rows are being given their features", "Large tables take a while."),
    failed="TrainingSetFailed",
    outputs=("version", "rows"),
)
MATERIALIZE = Duty(
    noun="materialisation",
    marker="cubeyard-materialize-features",
    waiting=("Materializing", "its view's online values are being brought up to date", "A large view takes a while."),
    failed="MaterializationFailed",
    outputs=("keys", "keys_written"),
)
USE_DATASET = Duty(
    noun="dataset input",
    marker="cubeyard-use-dataset",
    waiting=("PreparingDataset", "its dataset is being made ready", "A large dataset takes a while."),
    failed="DatasetInputFailed",
    outputs=("data", "version"),
    staged=("data",),
)
PUBLISH_DATASET = Duty(
    noun="publication",
    marker="cubeyard-publish-dataset",
    waiting=("Publishing", "its files are being made a dataset's version", "A large dataset takes a while."),
    failed="PublicationFailed",
    outputs=("version", "number"),
    files=("data",),
)
COPY_FROM_SOURCE = Duty(
    noun="copy",
    marker="cubeyard-copy-from-source",
    waiting=("Copying", "its rows are being copied from the source", "A large table takes a while."),
    failed="CopyFailed",
    outputs=("version", "number", "rows"),
)
EXPORT_LABELS = Duty(
    noun="export of labels",
    marker="cubeyard-export-labels",
    waiting=("ExportingLabels", "its labels are being made a dataset's version", "Many items take a while."),
    failed="LabelExportFailed",
    outputs=("version", "items"),
)
PRELABEL = Duty(
    noun="pre-labelling",
    marker="cubeyard-prelabel",
    waiting=("Prelabelling", "a model is labelling its items", "`cubeyard labelling show` tells how far it is."),
    failed="PrelabellingFailed",
    outputs=("items", "problems"),
)
DUTIES = {
    "search": SEARCH,
    "register": REGISTER,
    "deploy": DEPLOY,
    "copy-from-source": COPY_FROM_SOURCE,
    "use-dataset": USE_DATASET,
    "publish-dataset": PUBLISH_DATASET,
    "training-set": TRAINING_SET,
    "materialize-features": MATERIALIZE,
    "export-labels": EXPORT_LABELS,
    "prelabel": PRELABEL,
}
"""By a job template's `kind`."""


def duty_of(inputs: Mapping[str, Any] | None) -> Duty | None:
    """From a suspend step's `inputs`."""
    names = {each.get("name") for each in (inputs or {}).get("parameters") or ()}
    return next((duty for duty in DUTIES.values() if duty.marker in names), None)


def staged_outputs(kind: str) -> tuple[str, ...]:
    return DUTIES[kind].staged if kind in DUTIES else ()


def staged_location(key: str) -> dict[str, Any]:
    """For the artifact argument of a task that reads such an output."""
    return {"s3": {"key": key}, "archive": {"none": {}}}


def why_failed(message: str) -> tuple[str, str, str] | None:
    """The reason, cause and next step, if this is the message of such a step."""
    for duty in DUTIES.values():
        if message.startswith(duty.failure_prefix):
            return duty.failed, message.removeprefix(duty.failure_prefix), "Mend that, and run it again."
    return None
