"""Orders the operations on a labelling project, for routes and steps. What can be refused at once, is."""

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.data.datasets.finding import check_dataset_name, require_version
from myapp.data.datasets.uploading import require_whole
from myapp.data.operations.bridging import Order
from myapp.data.operations.models import Operation
from myapp.data.operations.starting import start_operation
from myapp.data.operations.work import Kind
from myapp.errors import InvalidInputError, blaming
from myapp.labelling import operations
from myapp.labelling.finding import ready
from myapp.labelling.inputs import FORMATS, Format, LabelExportInput, LabelImportInput, PrelabelInput
from myapp.labelling.models import LabellingProject
from myapp.names import NAME_LENGTH
from myapp.rest import Input
from myapp.serving.services.finding import require_service


def target_of(labelling: LabellingProject) -> str:
    return f"labelling-projects/{labelling.name}"


def start(session: Session, actor: Actor, labelling: LabellingProject, order: Order) -> Operation:
    return start_operation(
        session, actor, labelling.project, order.kind, order.arguments, title=order.title, target=order.target
    )


def start_listing(session: Session, actor: Actor, labelling: LabellingProject) -> Operation:
    operation = start(session, actor, labelling, _order(operations.list_items, "List the items of", labelling, Input()))
    labelling.listing_uid = operation.uid
    return operation


def export_order(labelling: LabellingProject, given: LabelExportInput) -> Order:
    _check_format(ready(labelling), given.format)
    ending = f"-{given.format}"
    dataset = given.dataset or labelling.name.replace("@", "-")[: NAME_LENGTH - len(ending)] + ending
    with blaming("dataset"):
        check_dataset_name(dataset)
    return _order(operations.export_labels, "Export", labelling, given.model_copy(update={"dataset": dataset}))


def start_import(session: Session, actor: Actor, labelling: LabellingProject, given: LabelImportInput) -> Operation:
    _check_format(ready(labelling), given.format)
    if (given.upload is None) == (given.dataset is None):
        raise InvalidInputError("Give either `upload` or `dataset`, as the place of the labels.")
    with blaming("upload"):
        upload = None if given.upload is None else require_whole(session, actor, labelling.project, given.upload)
    if given.dataset is not None:
        with blaming("dataset"):
            reference = require_version(session, labelling.project, given.dataset).reference
        given = given.model_copy(update={"dataset": reference})
    operation = start(session, actor, labelling, _order(operations.import_labels, "Import into", labelling, given))
    if upload:
        upload.operation = operation
    return operation


def prelabel_order(session: Session, actor: Actor, labelling: LabellingProject, given: PrelabelInput) -> Order:
    with blaming("service"):
        require_service(session, actor, ready(labelling).project.name, given.service, "developer")
    known = {each["name"] for each in labelling.labels}
    if not known:
        raise InvalidInputError(f"{labelling.name} has no labels. Add those that the model gives.")
    if unknown := sorted(set(given.names.values()) - known):
        with blaming("names"):
            raise InvalidInputError(f"{labelling.name} has no label {unknown[0]!r}. Add it, or name another.")
    return _order(operations.prelabel, "Pre-label", labelling, given)


def _order(kind: Kind, verb: str, labelling: LabellingProject, given: Input) -> Order:
    arguments = {"labelling": labelling.id, "given": given.model_dump(mode="json")}
    return Order(kind, arguments, f"{verb} {labelling.name}", target_of(labelling))


def _check_format(labelling: LabellingProject, wanted: Format) -> None:
    if wanted not in (possible := FORMATS[labelling.task]):
        with blaming("format"):
            raise InvalidInputError(f"{wanted} holds no {labelling.task}. Choose {' or '.join(possible)}.")
