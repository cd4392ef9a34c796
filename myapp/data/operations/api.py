"""Following and cancelling operations. The routes of other subjects start them."""

from pydantic import Field
from sqlalchemy.orm import selectinload

from myapp.audit.recording import record_change
from myapp.data.operations import starting
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.views import OperationSummary, OperationView, operation_summary, operation_view
from myapp.projects.access import require_project
from myapp.rest import Call, Page, PageQuery, Router, paginate
from myapp.rest.fields import Text

router = Router("Operations")


class OperationsQuery(PageQuery):
    kind: Text | None = Field(default=None, max_length=64)
    target: Text | None = Field(default=None, max_length=200)
    unfinished: bool = False


@router.get("/projects/{project}/operations")
def list_operations(call: Call, project: str, query: OperationsQuery) -> Page[OperationSummary]:
    """A project's operations, newest first. Those of the SQL console show only to their creator and to owners."""
    found = starting.visible_operations(call.session, call.actor, require_project(call.session, call.actor, project))
    found = found.filter_by(**query.model_dump(include={"kind", "target"}, exclude_none=True))
    if query.unfinished:
        found = found.where(Operation.phase.in_(UNFINISHED))
    found = found.options(selectinload(Operation.creator))
    return paginate(
        call.session, found, query, Operation.id, lambda each: operation_summary(call.session, each), newest_first=True
    )


@router.get("/projects/{project}/operations/{operation}")
def read_operation(call: Call, project: str, operation: str) -> OperationView:
    """An operation, with its progress, why it waits, and its result or failure."""
    return operation_view(call.session, _find(call, project, operation))


@router.post("/projects/{project}/operations/{operation}/cancel")
def cancel_operation(call: Call, project: str, operation: str) -> OperationView:
    """Cancel an operation. One that has ended stays as it is. For its creator and for developers."""
    found = _find(call, project, operation)
    if found.creator_id != call.actor.id:
        require_project(call.session, call.actor, project, "developer")
    if starting.cancel_operation(call.session, found, f"{call.actor.username} cancelled it."):
        record_change(call.session, call.actor, "operation.cancel", found.uid, found.project_id, kind=found.kind)
    return operation_view(call.session, found)


def _find(call: Call, project: str, uid: str) -> Operation:
    found = require_project(call.session, call.actor, project)
    return starting.require_operation(call.session, call.actor, found, uid)
