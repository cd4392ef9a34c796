"""Creates templates and their versions, and archives them. A `project_id` of None stands for the shared ones."""

from typing import Literal, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.workflow.problems import InvalidDocumentError, Problem
from myapp.accounts.actors import Actor, require_admin
from myapp.audit.recording import record_change
from myapp.errors import ConflictError, ForbiddenError, NotFoundError
from myapp.projects.access import require_project
from myapp.templates.catalog import SHARED_KEY, Entry, entry_of, newest_version, spec_of
from myapp.templates.checking import spec_problems
from myapp.templates.limits import MAX_TEMPLATES
from myapp.templates.models import JobTemplate, JobTemplateVersion
from myapp.templates.spec import SPEC_FORMAT, Scope, TemplateSpec

Outcome = Literal["created", "new_version", "unchanged"]


class ComponentSource(NamedTuple):
    text: str
    digest: str


def require_author(session: Session, actor: Actor, project: str, scope: Scope) -> int | None:
    """The `project_id` for the functions below, if the actor may change templates of this scope."""
    found = require_project(session, actor, project, "developer")
    if scope == "builtin":
        raise ForbiddenError("A built-in template cannot be changed. Copy it into the project, and change the copy.")
    if scope == "shared":
        require_admin(actor, "change the templates that all projects share")
    return found.id if scope == "project" else None


def create_template(
    session: Session, actor: Actor, project_id: int | None, spec: TemplateSpec, source: ComponentSource | None = None
) -> Entry:
    _require_sound(spec)
    _require_room(session, project_id)
    template = JobTemplate(project_id=project_id, owner_key=project_id or SHARED_KEY, name=spec.name, latest_version=0)
    try:
        with session.begin_nested():
            session.add(template)
    except IntegrityError:
        message = f"A template named {spec.name!r} exists already, in use or archived."
        problem = Problem(message, "Choose another name, or add a version to that one.", path=("name",))
        raise ConflictError(f"{problem.message} {problem.fix}", [problem]) from None
    return _append(session, actor, template, spec, source)


def add_version(
    session: Session,
    actor: Actor,
    project_id: int | None,
    name: str,
    spec: TemplateSpec,
    base_version: int | None,
    source: ComponentSource | None = None,
) -> Entry:
    """Gives the newest version as it is if the spec is the same."""
    template = _require_locked(session, project_id, name)
    if spec.name != name:
        problem = Problem(f"This template is named {name!r}.", "To rename it, save a copy.", path=("name",))
        raise InvalidDocumentError([problem])
    _require_sound(spec)
    _require_in_use(template)
    newest = newest_version(session, template)
    if spec_of(newest) == spec:
        return entry_of(newest)
    if base_version not in (None, newest.number):
        author = newest.author.username if newest.author else "Someone"
        raise ConflictError(
            f"{author} saved version {newest.number} of {name!r}, and your changes start from version {base_version}. "
            "Look at that version before you save again."
        )
    return _append(session, actor, template, spec, source)


def save_template(
    session: Session, actor: Actor, project_id: int | None, spec: TemplateSpec, source: ComponentSource | None = None
) -> tuple[Outcome, Entry]:
    """Makes the template of this name, or its next version."""
    outcome, _ = outcome_of(session, project_id, spec)
    if outcome == "created":
        return outcome, create_template(session, actor, project_id, spec, source)
    return outcome, add_version(session, actor, project_id, spec.name, spec, None, source)


def outcome_of(session: Session, project_id: int | None, spec: TemplateSpec) -> tuple[Outcome, int]:
    """What saving this spec under its name would do, and the version that would then be the newest."""
    template = session.scalar(select(JobTemplate).filter_by(owner_key=project_id or SHARED_KEY, name=spec.name))
    if template is None:
        return "created", 1
    _require_in_use(template)
    if spec_of(newest_version(session, template)) == spec:
        return "unchanged", template.latest_version
    return "new_version", template.latest_version + 1


def set_archived(session: Session, actor: Actor, project_id: int | None, name: str, archived: bool) -> Entry:
    template = _require_locked(session, project_id, name)
    if template.archived != archived:
        if not archived:
            _require_room(session, project_id)
        template.archived = archived
        record_change(session, actor, "template.archive" if archived else "template.restore", name, project_id)
    return entry_of(newest_version(session, template))


def _append(
    session: Session, actor: Actor, template: JobTemplate, spec: TemplateSpec, source: ComponentSource | None
) -> Entry:
    template.latest_version += 1
    row = JobTemplateVersion(
        template=template,
        number=template.latest_version,
        document={"format": SPEC_FORMAT, "spec": spec.model_dump()},
        component=source.text if source else None,
        component_digest=source.digest if source else None,
        author_id=actor.id,
    )
    session.add(row)
    action = "template.import" if source else "template.save" if row.number > 1 else "template.create"
    record_change(session, actor, action, template.name, template.project_id, version=row.number)
    session.flush()
    return entry_of(row)


def _require_locked(session: Session, project_id: int | None, name: str) -> JobTemplate:
    """Two saves of one template take turns, so the second sees the version that the first made."""
    wanted = select(JobTemplate).filter_by(owner_key=project_id or SHARED_KEY, name=name)
    template = session.scalar(wanted.with_for_update().execution_options(populate_existing=True))
    if template is None:
        raise NotFoundError(f"There is no {'project' if project_id else 'shared'} job template {name!r}.")
    return template


def _require_sound(spec: TemplateSpec) -> None:
    if errors := [problem for problem in spec_problems(spec) if problem.severity == "error"]:
        raise InvalidDocumentError(errors)


def _require_in_use(template: JobTemplate) -> None:
    if template.archived:
        raise ConflictError(f"The template {template.name!r} is archived. Restore it first, or choose another name.")


def _require_room(session: Session, project_id: int | None) -> None:
    in_use = select(func.count(JobTemplate.id)).filter_by(owner_key=project_id or SHARED_KEY, archived=False)
    if session.scalars(in_use).one() >= MAX_TEMPLATES:
        raise ConflictError(f"{MAX_TEMPLATES} templates are in use here, which is the limit. Archive some.")
