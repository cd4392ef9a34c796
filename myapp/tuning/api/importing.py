"""The route that turns a file into a study's document, for a form to show."""

from typing import Any, Literal

from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import read_documents
from myapp.projects.access import require_project
from myapp.rest import Call, Input, Router, View
from myapp.tuning.api.studies import STUDIES

router = Router("Studies")


class StudyImportInput(Input):
    text: str
    """A study, a Katib Experiment or a search space of NNI's, as YAML or JSON."""


class StudyImport(View):
    format: Literal["study", "katib", "nni"] | None
    document: dict[str, Any] | None
    """As much of a study as could be read. A search space gives only its beginning."""
    problems: list[Problem]
    """Errors and warnings."""


@router.post(STUDIES + "/import")
def import_study(call: Call, project: str, body: StudyImportInput) -> StudyImport:
    """Translate a file to a study's document, and store nothing. For developers."""
    from cubeyard.tuning.reading import read_study_among  # a server without studies never loads the importers

    with call.installation.database.read() as session:  # reading is slow, and must not hold the write lock
        require_project(session, call.actor, project, "developer")
    try:
        read = read_study_among(read_documents(body.text.encode(errors="surrogatepass")))
    except InvalidDocumentError as error:
        return StudyImport(format=None, document=None, problems=error.problems)
    return StudyImport(format=read.format, document=read.document, problems=read.problems)
