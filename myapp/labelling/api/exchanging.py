"""Routes that start operations on a labelling project."""

from myapp.data.operations.views import OperationView, operation_view
from myapp.labelling import starting
from myapp.labelling.api.projects import ONE, record
from myapp.labelling.finding import to_change
from myapp.labelling.inputs import LabelExportInput, LabelImportInput, PrelabelInput
from myapp.rest import Call, Router

router = Router("Labelling")


@router.post(ONE + "/listing", status=202)
def list_items_again(call: Call, project: str, labelling: str) -> OperationView:
    """Go on listing the items, after that operation has failed or was cancelled. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    record(call, found, "list")
    return operation_view(call.session, starting.start_listing(call.session, call.actor, found))


@router.post(ONE + "/prelabels", status=202)
def prelabel_items(call: Call, project: str, labelling: str, body: PrelabelInput) -> OperationView:
    """Have a service's model label the items that no person has. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    order = starting.prelabel_order(call.session, call.actor, found, body)
    record(call, found, "prelabel", service=body.service)
    return operation_view(call.session, starting.start(call.session, call.actor, found, order))


@router.post(ONE + "/imports", status=202)
def import_labels(call: Call, project: str, labelling: str, body: LabelImportInput) -> OperationView:
    """Take labels from an upload or a dataset. The result names what could not be taken. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    record(call, found, "import", format=body.format, overwrite=body.overwrite)
    return operation_view(call.session, starting.start_import(call.session, call.actor, found, body))


@router.post(ONE + "/exports", status=202)
def export_labels(call: Call, project: str, labelling: str, body: LabelExportInput) -> OperationView:
    """Publish the labels and their items as a new dataset version. For developers."""
    found = to_change(call.session, call.actor, project, labelling)
    order = starting.export_order(found, body)
    record(call, found, "export", format=body.format)
    return operation_view(call.session, starting.start(call.session, call.actor, found, order))
