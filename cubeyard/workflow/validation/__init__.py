"""Finds everything that is wrong with a document before it runs."""

from collections.abc import Mapping
from types import MappingProxyType

from cubeyard.workflow.document import Document
from cubeyard.workflow.library import Library
from cubeyard.workflow.problems import Problem
from cubeyard.workflow.shapes import KINDS
from cubeyard.workflow.validation.objects import check_data, check_identity, report_unknown_kind
from cubeyard.workflow.validation.report import Origin, Place, Report
from cubeyard.workflow.validation.schedules import check_schedules
from cubeyard.workflow.validation.structure import checked_body
from cubeyard.workflow.validation.workflows import WorkflowCheck

__all__ = ["validate"]


def validate(
    document: Document,
    library: Library | None = None,
    *,
    submitting: bool = False,
    parameters: Mapping[str, str] = MappingProxyType({}),
) -> list[Problem]:
    """Every problem of the document and of the library's templates that it uses, in order of line.

    With `submitting`, each referenced template must be in the library, and each workflow parameter must have a value,
    its own or one from `parameters`.
    """
    report = Report()
    at = Place(Origin(report, document))
    if document.kind not in KINDS:
        report_unknown_kind(at, document.kind)
        return report.problems(document.file)
    body = checked_body(at.origin)
    check_identity(at, body)
    if document.kind in ("ConfigMap", "Secret"):
        check_data(at, body)
    elif document.kind == "CronWorkflow":
        check_schedules(at / "spec", body["spec"])
        WorkflowCheck(at / "spec" / "workflowSpec", body, library or Library(), parameters, submitting=submitting).run()
    elif document.kind in ("Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate"):
        WorkflowCheck(at / "spec", body, library or Library(), parameters, submitting=submitting).run()
    return report.problems(document.file)
