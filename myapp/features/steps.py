"""The job templates `training-set` and `materialize-features`."""

from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.duties import MATERIALIZE, TRAINING_SET
from myapp.data.operations.bridging import Order, Outcome, Step, operation_step
from myapp.features import operations
from myapp.features.finding import require_view
from myapp.features.inputs import MaterializationInput, TrainingSetInput
from myapp.features.planning import training_set_order
from myapp.runs.step_arguments import checked, json_object, listed, required


def _made(result: Mapping[str, Any]) -> Outcome:
    outputs = {"version": result["dataset"], "rows": str(result["rows"])}
    return Outcome(outputs, " ".join([f"made the training set {result['dataset']}.", *result["notes"]]).rstrip("."))


@operation_step(TRAINING_SET, end=_made)
def begin_training_set(step: Step) -> Order:
    given = step.given
    fields = {
        **{name: required(given, name) for name in ("name", "rows", "time_column")},
        **{name: given[name] for name in ("timezone", "full_names", "description") if name in given},
        "features": listed(given, "features"),
        "key_columns": json_object(given, "key_columns"),
    }
    return training_set_order(step.session, step.project, checked(TrainingSetInput, fields))


def _materialized(result: Mapping[str, Any]) -> Outcome:
    wrote = f"wrote {result['keys_written']:,} of the {result['keys']:,} keys of {result['view']}."
    outputs = {name: str(result[name]) for name in ("keys", "keys_written")}
    return Outcome(outputs, " ".join([wrote, *result["notes"]]).rstrip("."))


@operation_step(MATERIALIZE, end=_materialized)
def begin_materialization(step: Step) -> Order:
    name = require_view(step.session, step.project, required(step.given, "view")).name
    full = checked(MaterializationInput, {"full": step.given.get("full", False)}).full
    return Order(
        operations.materialization, {"view": name, "full": full}, f"Materialise {name}", f"feature-views/{name}"
    )
