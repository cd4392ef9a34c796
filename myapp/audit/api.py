import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.models import AuditEntry
from myapp.database import Database
from myapp.projects.access import require_project
from myapp.projects.models import Member, Project
from myapp.rest import Call, Input, Page, PageQuery, Router, View, paginate
from myapp.rest.spreadsheets import Cell, Spreadsheet

router = Router("Audit")
_EXPORT_BATCH = 1000
_Instant = Annotated[AwareDatetime, Field(gt=datetime(1000, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))]


class AuditFilter(Input):
    user: str | None = None
    """The user name at the time."""
    action: str | None = None
    """An action such as `member.add`, or a subject such as `member`."""
    search: str | None = Field(default=None, max_length=1000)
    """Part of the target, in any case."""
    since: _Instant | None = None
    until: _Instant | None = None


class AuditQuery(AuditFilter, PageQuery):
    pass


class AuditEntryView(View):
    id: int
    at: datetime
    username: str
    """Empty for an attempt to sign in under a name that no user has."""
    project: str | None
    action: str
    target: str
    details: dict[str, Any]


@router.get("/audit")
def list_audit_entries(call: Call, query: AuditQuery) -> Page[AuditEntryView]:
    """What the caller did, and what happened in the projects that they own, newest first. An admin sees all."""
    return _page(call.session, _visible(call.actor), query)


@router.get("/audit.csv")
def export_audit_entries(call: Call, query: AuditFilter) -> Spreadsheet:
    """The same entries as CSV."""
    return _export(call.installation.database, "audit.csv", _visible(call.actor), query)


@router.get("/projects/{project}/audit")
def list_project_audit_entries(call: Call, project: str, query: AuditQuery) -> Page[AuditEntryView]:
    """What happened in a project, newest first. For owners."""
    return _page(call.session, _in_project(call, project), query)


@router.get("/projects/{project}/audit.csv")
def export_project_audit_entries(call: Call, project: str, query: AuditFilter) -> Spreadsheet:
    """A project's entries as CSV. For owners."""
    return _export(call.installation.database, f"{project}-audit.csv", _in_project(call, project), query)


def _visible(actor: Actor) -> Select[AuditEntry]:
    if actor.is_admin:
        return select(AuditEntry)
    owned = select(Member.project_id).filter_by(user_id=actor.id, role="owner")
    return select(AuditEntry).where((AuditEntry.user_id == actor.id) | AuditEntry.project_id.in_(owned))


def _in_project(call: Call, project: str) -> Select[AuditEntry]:
    return select(AuditEntry).filter_by(project_id=require_project(call.session, call.actor, project, "owner").id)


def _page(session: Session, entries: Select[AuditEntry], query: AuditQuery) -> Page[AuditEntryView]:
    if query.user:
        entries = entries.where(AuditEntry.username == query.user)
    if query.action:
        of_subject = AuditEntry.action.startswith(f"{query.action}.", autoescape=True)
        entries = entries.where((AuditEntry.action == query.action) | of_subject)
    if query.search:
        entries = entries.where(AuditEntry.target.icontains(query.search, autoescape=True))
    if query.since:
        entries = entries.where(AuditEntry.at >= query.since)
    if query.until:
        entries = entries.where(AuditEntry.at < query.until)
    projects: dict[int | None, str | None] = {None: None}

    def view(entry: AuditEntry) -> AuditEntryView:
        if entry.project_id not in projects:
            projects[entry.project_id] = session.scalar(select(Project.name).filter_by(id=entry.project_id))
        stored = {name: getattr(entry, name) for name in AuditEntryView.model_fields if name != "project"}
        return AuditEntryView(**stored, project=projects[entry.project_id])

    return paginate(session, entries, query, AuditEntry.id, view, newest_first=True)


def _export(database: Database, file_name: str, entries: Select[AuditEntry], chosen: AuditFilter) -> Spreadsheet:
    def rows() -> Iterator[list[Cell]]:
        query = AuditQuery(**dict(chosen), limit=_EXPORT_BATCH)
        while True:
            with database.read() as session:
                page = _page(session, entries, query)
            for entry in page.items:
                details = json.dumps(entry.details, ensure_ascii=False) if entry.details else ""
                yield [entry.at, entry.username, entry.project, entry.action, entry.target, details]
            if page.next_cursor is None:
                return
            query.cursor = page.next_cursor

    return Spreadsheet(file_name, ["time", "user", "project", "action", "target", "details"], rows())
