"""The job templates `export-labels` and `prelabel`."""

from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.duties import EXPORT_LABELS, PRELABEL
from myapp.data.operations.bridging import Order, Outcome, Step, operation_step
from myapp.labelling.finding import require_labelling
from myapp.labelling.inputs import LabelExportInput, PrelabelInput
from myapp.labelling.starting import export_order, prelabel_order
from myapp.runs.step_arguments import checked, json_object, required


def _exported(result: Mapping[str, Any]) -> Outcome:
    outputs = {"version": result["dataset"], "items": str(result["items"])}
    return Outcome(outputs, f"exported {result['items']:,} items as {result['dataset']}")


@operation_step(EXPORT_LABELS, end=_exported)
def begin_export(step: Step) -> Order:
    labelling = require_labelling(step.session, step.project, required(step.given, "labelling"))
    fields = {name: step.given[name] for name in ("format", "dataset", "include") if name in step.given}
    return export_order(labelling, checked(LabelExportInput, fields))


def _prelabelled(result: Mapping[str, Any]) -> Outcome:
    message = f"pre-labelled {result['items']:,} items with {result['model']}"
    if count := result["problem_count"]:
        message += ". The first of {count:,} problems: {place}: {message}".format(count=count, **result["problems"][0])
    return Outcome({"items": str(result["items"]), "problems": str(count)}, message.rstrip("."))


@operation_step(PRELABEL, end=_prelabelled)
def begin_prelabelling(step: Step) -> Order:
    labelling = require_labelling(step.session, step.project, required(step.given, "labelling"))
    fields = {
        name: step.given[name] for name in ("service", "threshold", "again", "limit", "path") if name in step.given
    }
    given = checked(PrelabelInput, {**fields, "names": json_object(step.given, "names")})
    return prelabel_order(step.session, step.actor, labelling, given)
