"""Makes runs of the Workflows that clients send, and of stored objects."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.document import Document
from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.normalizing import as_workflow, normalized
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.validation import validate
from myapp.accounts.actors import Actor
from myapp.compat.argo import labels
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.documents import run_options
from myapp.compat.argo.presenting import served, with_warnings, workflow_of
from myapp.errors import AlreadyExistsError
from myapp.pipelines import repeating
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.projects.objects import stored_templates
from myapp.rest import Call
from myapp.runs.models import Run
from myapp.runs.preparing import Submission
from myapp.runs.queries import NOT_DELETED
from myapp.runs.submitting import Checked, check_submission, submit_run


def check_workflow(session: Session, actor: Actor, project: str, submission: Submission) -> Checked:
    options = run_options(submission.documents[0].body)
    return check_submission(session, actor, submission, project, options.destination(), options.experiment)


def lint_workflow(session: Session, actor: Actor, project: str, document: Document) -> list[str]:
    """The warnings. As in Argo, a parameter may still lack its value."""
    stored = stored_templates(session, require_project(session, actor, project, "developer").id)
    if errors := [each for each in validate(document, Library(stored)) if each.severity == "error"]:
        raise InvalidDocumentError(errors)
    spec = effective_spec(normalized(as_workflow(document.body)), Library(map(normalized, stored)))
    stand_ins = {
        each["name"]: next(iter(each.get("enum", ())), "1")
        for each in spec.get("arguments", {}).get("parameters", [])
        if not each.keys() & {"value", "default", "valueFrom"}
    }
    return warnings_of(check_workflow(session, actor, project, Submission([document], (), stand_ins)))


def create_workflow(call: Call, checked: Checked, *, dry_run: bool = False) -> Json:
    workflow = checked.prepared.workflow
    if name := workflow["metadata"].get("name"):
        _require_free_name(call, checked.project, name)
    if dry_run:
        shown = served({**workflow, "metadata": {**workflow["metadata"], "namespace": checked.project}})
        return with_warnings(shown, warnings_of(checked))
    run = submit_run(call.session, call.installation.cipher, call.actor, checked).run
    return with_warnings(workflow_of(call.session, run), warnings_of(checked))


def check_repetition(call: Call, session: Session, earlier: Run, parameters: Mapping[str, str]) -> Checked:
    checked = repeating.check_repetition(session, call.installation.cipher, call.actor, earlier.uid, parameters)
    workflow = checked.prepared.workflow
    marks = {**(workflow["metadata"].get("labels") or {}), labels.RESUBMITTED_FROM: earlier.name[:63].rstrip(".-")}
    marked = {**workflow, "metadata": {**workflow["metadata"], "labels": marks}}
    return replace(checked, prepared=replace(checked.prepared, workflow=marked))


def warnings_of(checked: Checked) -> list[str]:
    return [f"{each.message} {each.fix}".strip() for each in checked.prepared.warnings]


def _require_free_name(call: Call, project: str, name: str) -> None:
    """The project's lock makes the answer hold until the commit."""
    project_id = require_project(call.session, call.actor, project, "developer").id
    call.session.execute(select(Project.id).filter_by(id=project_id).with_for_update(key_share=True))
    # With the project in the query, SQLite would read all of its runs.
    if (
        project_id
        in call.session.scalars(select(Run.project_id).filter_by(name=name).where(NOT_DELETED).distinct()).all()
    ):
        raise AlreadyExistsError(
            f"The workflow {name!r} already exists in project {project!r}. Delete it, or use generateName."
        )
