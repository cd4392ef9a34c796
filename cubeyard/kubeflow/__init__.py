"""Translates a pipeline that kfp 2.x compiled to a plain Argo Workflow. Internal."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cubeyard.kubeflow.parameters import checked_texts, parameter_texts, parameter_values
from cubeyard.kubeflow.reading import is_pipeline_spec, is_platform_spec, read_source
from cubeyard.kubeflow.translation import TooLargeError, Translation
from cubeyard.workflow.document import Document, SourceList, SourceMap
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.validation.report import Report

__all__ = ["checked_texts", "is_pipeline_spec", "parameter_texts", "parameter_values", "translate", "translated"]


class Translated(NamedTuple):
    documents: list[Document]
    warnings: list[Problem]
    pipeline_spec: dict[str, Any] | None = None
    """What was translated, in the form that Kubeflow's API has it."""


def translate(documents: Sequence[Document]) -> dict[str, Any]:
    """The Workflow for a pipeline's document and its platform's. Raises InvalidDocumentError with every problem."""
    return _translate(documents).documents[0].body


def translated(documents: Sequence[Document]) -> Translated:
    """A file's documents, with a Workflow in the place of a KFP 2 pipeline. Raises InvalidDocumentError."""
    if not any(is_pipeline_spec(each.body) for each in documents):
        return Translated(list(documents), [])
    own = [each for each in documents if is_pipeline_spec(each.body) or is_platform_spec(each.body)]
    done = _translate(own)
    return done._replace(documents=[*done.documents, *(each for each in documents if each not in own)])


def _translate(documents: Sequence[Document]) -> Translated:
    from cubeyard.kubeflow.workflows import write_workflow  # most files are Argo's, and need not wait for it

    report, file = Report(), documents[0].file
    translation = Translation(read_source(documents, report))
    _warnings(report, file)  # the rest relies on the shape
    try:
        workflow = write_workflow(translation)
    except (TooLargeError, RecursionError):
        message = "The pipeline's values and commands are too large, or are made of each other too deeply."
        raise InvalidDocumentError([Problem(message, "Pass large data as artifacts.", file=file)]) from None
    lines = [at.place.origin.document.line_of(at.place.path) for _, at in translation.templates.values()]
    document = Document(workflow, file, _lines_of_templates(lines) if all(lines) else None)
    return Translated([document], _warnings(report, file), translation.source.as_sent())


def _warnings(report: Report, file: str) -> list[Problem]:
    """Raises InvalidDocumentError if there is an error."""
    problems = report.problems(file)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InvalidDocumentError(errors)
    return problems


def _lines_of_templates(lines: Sequence[int | None]) -> SourceMap:
    """So that what a later check says of a template points at its task."""
    whole, spec, templates = SourceMap(1), SourceMap(1), SourceList(1)
    templates.extend(lines)
    templates.lines = [line or 1 for line in lines]
    whole["spec"], spec["templates"] = spec, templates
    whole.lines["spec"] = spec.lines["templates"] = 1
    return whole
