"""The job templates `use-dataset` and `publish-dataset`."""

import hashlib
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from cubeyard.tables.options import ReadOptions
from cubeyard.workflow.duties import CACHE_ORIGIN, PUBLISH_DATASET, USE_DATASET
from myapp.data.datasets.fetching import require_table
from myapp.data.datasets.finding import check_dataset_name, require_version
from myapp.data.in_pipelines.models import DatasetReading
from myapp.data.in_pipelines.operations import publish_output, stage_version
from myapp.data.operations.bridging import Order, Outcome, Step, operation_step
from myapp.rest.fields import Text
from myapp.runs.artifacts import staging_key
from myapp.runs.step_arguments import checked, json_object, required, workspace_path

_DATA = "data"
_FILE_NAMES = {"csv": "data.csv", "parquet": "data.parquet", "files": "files"}


class _Use(BaseModel):
    dataset: Text
    format: Literal["auto", "csv", "parquet", "files"] = "auto"


class _Publication(BaseModel):
    name: Text
    description: Text = ""
    kind: Literal["auto", "table", "media"] = "auto"
    options: ReadOptions


def _used(result: Mapping[str, Any]) -> Outcome:
    origin = hashlib.sha256(f"{result['dataset']}/{result['format']}".encode()).hexdigest()
    outputs = {_DATA: result["key"], "version": result["dataset"], CACHE_ORIGIN: origin}
    return Outcome(outputs, f"uses {result['dataset']}")


@operation_step(USE_DATASET, end=_used)
def use_dataset(step: Step) -> Order:
    """`latest` is resolved here, in the transaction that orders the operation, and so only once."""
    wanted = checked(_Use, {**step.given, "dataset": required(step.given, "dataset").strip()})
    version = require_version(step.session, step.project, wanted.dataset)
    form = ("csv" if version.dataset.kind == "table" else "files") if wanted.format == "auto" else wanted.format
    if form != "files":
        require_table(version)
    run, reference = step.run, version.reference
    name = run.display_name or run.name
    step.session.add(DatasetReading(project_id=step.project.id, dataset=reference, run_uid=run.uid, run_name=name))
    key = f"{staging_key(run.artifact_folder, step.node.number)}/{_FILE_NAMES[form]}"
    return Order(stage_version, {"dataset": reference, "format": form, "key": key}, f"Hand {reference} to {name}")


def _published(result: Mapping[str, Any]) -> Outcome:
    return Outcome({"version": result["dataset"], "number": str(result["number"])}, f"published {result['dataset']}")


@operation_step(PUBLISH_DATASET, end=_published)
def publish_dataset(step: Step) -> Order:
    given = {**step.given, "name": required(step.given, "name").strip(), "options": json_object(step.given, "options")}
    wanted = checked(_Publication, given)
    check_dataset_name(wanted.name)
    arguments = wanted.model_dump(mode="json", exclude_none=True)
    if artifact := next(
        (each for each in step.node.details["inputs"].get("artifacts", ()) if each["name"] == _DATA), None
    ):
        arguments["artifact"] = artifact
    else:
        arguments["path"], arguments["private"] = workspace_path(step.given, _DATA)
    title = f"Publish {wanted.name} from {step.run.display_name or step.run.name}"
    return Order(publish_output, arguments, title, f"datasets/{wanted.name}")
