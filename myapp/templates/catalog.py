"""Finds the templates that a project can use: the built-in ones, the shared ones and its own."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager

from myapp.errors import NotFoundError
from myapp.templates.builtins import builtin_templates
from myapp.templates.models import JobTemplate, JobTemplateVersion
from myapp.templates.spec import Scope, TemplateRef, TemplateSpec

SHARED_KEY = 0


@dataclass(frozen=True)
class Entry:
    """One version of a template, wherever it is kept."""

    scope: Scope
    name: str
    version: int
    latest_version: int
    spec: TemplateSpec
    archived: bool = False
    component_digest: str | None = None
    author: str | None = None
    created_at: datetime | None = None


def owner_key(scope: Scope, project_id: int) -> int:
    return SHARED_KEY if scope == "shared" else project_id


def spec_of(row: JobTemplateVersion) -> TemplateSpec:
    return TemplateSpec.model_validate(row.document["spec"])


def entry_of(row: JobTemplateVersion) -> Entry:
    template = row.template
    return Entry(
        scope="shared" if template.project_id is None else "project",
        name=template.name,
        version=row.number,
        latest_version=template.latest_version,
        spec=spec_of(row),
        archived=template.archived,
        component_digest=row.component_digest,
        author=row.author.username if row.author else None,
        created_at=row.created_at,
    )


def newest_version(session: Session, template: JobTemplate) -> JobTemplateVersion:
    newest = select(JobTemplateVersion).filter_by(template_id=template.id, number=template.latest_version)
    return session.scalars(newest).one()


def builtin_entries(name: str) -> list[Entry]:
    """Newest first; empty for an unknown name."""
    versions = builtin_templates().get(name, {})
    return [Entry("builtin", name, number, max(versions), versions[number]) for number in sorted(versions)[::-1]]


def newest_entries(session: Session, project_id: int, *, archived: bool = False) -> list[Entry]:
    stored = _versions_in(project_id).where(
        JobTemplateVersion.number == JobTemplate.latest_version, JobTemplate.archived == archived
    )
    shipped = [] if archived else [builtin_entries(name)[0] for name in builtin_templates()]
    return [*shipped, *map(entry_of, session.scalars(stored.order_by(JobTemplate.owner_key, JobTemplate.name)))]


def stored_versions(project_id: int, scope: Scope, name: str) -> Select[JobTemplateVersion]:
    return _versions_in(project_id).where(
        JobTemplate.owner_key == owner_key(scope, project_id), JobTemplate.name == name
    )


def find_entry(session: Session, project_id: int, scope: Scope, name: str, version: int | None = None) -> Entry | None:
    """That version, or else the newest."""
    if scope == "builtin":
        return next((entry for entry in builtin_entries(name) if version in (None, entry.version)), None)
    wanted = JobTemplateVersion.number == (JobTemplate.latest_version if version is None else version)
    row = session.scalar(stored_versions(project_id, scope, name).where(wanted))
    return None if row is None else entry_of(row)


def require_entry(session: Session, project_id: int, scope: Scope, name: str, version: int | None = None) -> Entry:
    newest = find_entry(session, project_id, scope, name)
    if newest is None:
        raise NotFoundError(f"There is no {scope} job template {name!r}.")
    if version in (None, newest.version):
        return newest
    entry = find_entry(session, project_id, scope, name, version) if (version or 0) < newest.version else None
    if entry is None:
        raise NotFoundError(f"The job template {name!r} has no version {version}. Its newest is {newest.version}.")
    return entry


def component_text(session: Session, project_id: int, entry: Entry) -> str:
    """The file that this version was imported from."""
    wanted = stored_versions(project_id, entry.scope, entry.name).where(JobTemplateVersion.number == entry.version)
    text = session.scalars(wanted).one().component if entry.component_digest else None
    if text is None:
        raise NotFoundError(f"Version {entry.version} of {entry.name!r} was not imported from a component.yaml.")
    return text


def find_entries(session: Session, project_id: int, refs: Iterable[TemplateRef]) -> dict[TemplateRef, Entry]:
    """Archived templates are found too. A reference to nothing is left out."""
    possible = (ref for ref in dict.fromkeys(refs) if "\0" not in ref.name)  # PostgreSQL cannot compare a NUL
    return {
        ref: found for ref in possible if (found := find_entry(session, project_id, ref.scope, ref.name, ref.version))
    }


def _versions_in(project_id: int) -> Select[JobTemplateVersion]:
    joined = select(JobTemplateVersion).join(JobTemplate).options(contains_eager(JobTemplateVersion.template))
    return joined.where(JobTemplate.owner_key.in_((SHARED_KEY, project_id)))
