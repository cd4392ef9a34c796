"""Routes of sources. None holds a transaction while it waits for a source's server."""

from sqlalchemy import select

from myapp.audit.recording import record_change
from myapp.data.operations.starting import start_operation
from myapp.data.operations.views import OperationView, operation_view
from myapp.data.sources import browsing, keeping, operations
from myapp.data.sources.connections.opening import Login, login_of
from myapp.data.sources.finding import require_source
from myapp.data.sources.inputs import (
    NewSource,
    SourceChange,
    SourceCopy,
    SourceQuery,
    SourceTableNotes,
    SourceTableQuery,
    SourceTablesQuery,
    SourceTrial,
)
from myapp.data.sources.models import Source
from myapp.data.sources.ordering import order_copy
from myapp.data.sources.statements import parse_statement
from myapp.data.sources.views import SourceCheck, SourceTables, SourceTableView, SourceView, source_view
from myapp.errors import blaming
from myapp.projects.access import require_project
from myapp.projects.models import Project, ProjectRole
from myapp.rest import Call, Page, PageQuery, Router, paginate

router = Router("Sources")


@router.get("/projects/{project}/sources")
def list_sources(call: Call, project: str, query: PageQuery) -> Page[SourceView]:
    """A project's sources, oldest first. Passwords are never returned."""
    found = select(Source).filter_by(project_id=require_project(call.session, call.actor, project).id)
    return paginate(call.session, found, query, Source.id, source_view)


@router.post("/projects/{project}/sources", status=201)
def add_source(call: Call, project: str, body: NewSource) -> SourceView:
    """Add a source. It need not answer now. For developers."""
    found = require_project(call.session, call.actor, project, "developer")
    return source_view(keeping.add_source(call.session, call.installation, call.actor, found.id, body))


@router.post("/projects/{project}/source-checks")
def check_source_address(call: Call, project: str, body: SourceTrial) -> SourceCheck:
    """Try to connect to an address, and store nothing. For developers."""
    with call.installation.database.read() as session:
        found, password = require_project(session, call.actor, project, "developer"), body.password
        if password is None and body.source is not None:
            keeping.require_same_address(source := require_source(session, found.id, body.source), body.address)
            password = login_of(call.installation, source).password
    return browsing.check_login(call.installation, Login(found.id, body.address, password or ""))


@router.get("/projects/{project}/sources/{source}")
def read_source(call: Call, project: str, source: str) -> SourceView:
    """One source."""
    return source_view(_read(call, project, source))


@router.patch("/projects/{project}/sources/{source}")
def change_source(call: Call, project: str, source: str, body: SourceChange) -> SourceView:
    """Change the fields that are given. For developers."""
    _, found = _to_change(call, project, source)
    keeping.change_source(call.session, call.installation, call.actor, found, body)
    return source_view(found)


@router.delete("/projects/{project}/sources/{source}")
def delete_source(call: Call, project: str, source: str) -> None:
    """Forget a source and its password, unless a feature view reads it. For developers."""
    keeping.delete_source(call.session, call.actor, _to_change(call, project, source)[1])


@router.post("/projects/{project}/sources/{source}/check")
def check_source(call: Call, project: str, source: str) -> SourceCheck:
    """Try to connect. For developers."""
    login = login_of(call.installation, _read(call, project, source, "developer"))
    return browsing.check_login(call.installation, login)


@router.get("/projects/{project}/sources/{source}/tables")
def list_source_tables(call: Call, project: str, source: str, query: SourceTablesQuery) -> SourceTables:
    """The tables and views that the source's account may read, or a bucket's table files."""
    return browsing.list_tables(call.installation, _read(call, project, source), query.search)


@router.get("/projects/{project}/sources/{source}/table")
def read_source_table(call: Call, project: str, source: str, query: SourceTableQuery) -> SourceTableView:
    """A table with its columns."""
    return browsing.read_table(call.installation, _read(call, project, source), query.table)


@router.patch("/projects/{project}/sources/{source}/table")
def describe_source_table(call: Call, project: str, source: str, body: SourceTableNotes) -> SourceTableView:
    """Write a table's owner and descriptions. They are kept here, and the source is not changed. For developers."""
    return browsing.describe_table(call.installation, call.actor, _read(call, project, source, "developer"), body)


@router.post("/projects/{project}/sources/{source}/queries", status=202)
def query_source(call: Call, project: str, source: str, body: SourceQuery) -> OperationView:
    """Run one read-only query. Its result has `columns`, `rows`, `is_complete` and `notes`. For developers."""
    within, found = _to_change(call, project, source)
    with blaming("sql"):
        parse_statement(body.sql, found.kind, body.parameters)
    arguments = {"source_id": found.id, "query": body.model_dump(mode="json")}
    kind, title, target = operations.query_source, f"Query {found.name}", f"sources/{found.name}"
    started = start_operation(call.session, call.actor, within, kind, arguments, title=title, target=target)
    record_change(call.session, call.actor, "source.query", found.name, within.id, operation=started.uid)
    return operation_view(call.session, started)


@router.post("/projects/{project}/sources/{source}/copies", status=202)
def copy_from_source(call: Call, project: str, source: str, body: SourceCopy) -> OperationView:
    """Save a whole table or query as a dataset's new version, which the result's `dataset` names. For developers."""
    within, found = _to_change(call, project, source)
    order = order_copy(call.session, within, found, body)
    started = start_operation(
        call.session, call.actor, within, order.kind, order.arguments, title=order.title, target=order.target
    )
    record_change(call.session, call.actor, "source.copy", found.name, within.id, dataset=body.dataset)
    return operation_view(call.session, started)


def _read(call: Call, project: str, name: str, role: ProjectRole = "viewer") -> Source:
    with call.installation.database.read() as session:
        return require_source(session, require_project(session, call.actor, project, role).id, name)


def _to_change(call: Call, project: str, name: str) -> tuple[Project, Source]:
    found = require_project(call.session, call.actor, project, "developer")
    return found, require_source(call.session, found.id, name)
