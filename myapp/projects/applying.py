"""From an uploaded file to objects that a project may keep."""

from typing import Any

from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.validation import validate
from myapp.accounts.actors import Actor
from myapp.projects.access import require_project
from myapp.projects.objects import OBJECT_KINDS, stored_templates


def checked_objects(
    session: Session, actor: Actor, project_name: str, data: bytes, file: str = ""
) -> tuple[list[dict[str, Any]], list[Problem]]:
    """The objects, normalized for `save_object`, and warnings. They may refer to each other and to stored ones."""
    project = require_project(session, actor, project_name, "developer")
    documents = read_documents(data, file)
    bodies = [normalized(document.body) for document in documents]
    library = Library([*stored_templates(session, project.id), *bodies])
    problems: list[Problem] = []
    for document in documents:
        if document.kind in OBJECT_KINDS:
            problems += validate(document, library)
        else:
            message = f"A project cannot keep a document of kind {document.kind!r}."
            fix = f"It keeps these kinds: {', '.join(OBJECT_KINDS)}."
            problems.append(Problem(message, fix, file=file, line=document.line_of(("kind",)), path=("kind",)))
    if any(problem.severity == "error" for problem in problems):
        raise InvalidDocumentError(problems)
    return bodies, problems
