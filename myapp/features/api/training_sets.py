"""The route that makes a training set."""

from myapp.audit.recording import record_change
from myapp.data.operations.starting import start_operation
from myapp.data.operations.views import OperationView, operation_view
from myapp.features.inputs import TrainingSetInput
from myapp.features.planning import training_set_order
from myapp.projects.access import require_project
from myapp.rest import Call, Router

router = Router("Features")


@router.post("/projects/{project}/training-sets", status=202)
def create_training_set(call: Call, project: str, body: TrainingSetInput) -> OperationView:
    """Give each row of a dataset the features that were known at its time, as a new version of a dataset.

    The result has `dataset`, as NAME@NUMBER, `rows` and `notes`. For developers.
    """
    found = require_project(call.session, call.actor, project, "developer")
    order = training_set_order(call.session, found, body)
    record_change(call.session, call.actor, "training_set.create", body.name, found.id, rows=order.arguments["rows"])
    started = start_operation(
        call.session, call.actor, found, order.kind, order.arguments, title=order.title, target=order.target
    )
    return operation_view(call.session, started)
