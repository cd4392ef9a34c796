"""From a study's file, a Katib Experiment or a search space of NNI's to a study, with all its problems at once."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cubeyard.tuning.checking import checked_study
from cubeyard.tuning.checking.parameters import check_parameters
from cubeyard.tuning.checking.trials import TEMPLATE_KINDS
from cubeyard.tuning.including import include
from cubeyard.tuning.katib import is_experiment, translated_experiment
from cubeyard.tuning.nni.spaces import DEFAULT_METRIC, is_search_space, translated_space
from cubeyard.tuning.places import derived
from cubeyard.tuning.shaping import study_body
from cubeyard.tuning.spec import KIND, StudySpec
from cubeyard.workflow.document import Document
from cubeyard.workflow.library import Library
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import read_file
from cubeyard.workflow.validation.report import Origin, Place, Report

Format = Literal["study", "katib", "nni"]


@dataclass(frozen=True)
class ReadStudy:
    spec: StudySpec | None
    """None if there is an error."""
    problems: list[Problem]
    format: Format
    document: dict[str, Any]
    """As much of a study as could be read."""

    def required(self) -> StudySpec:
        if self.spec is not None:
            return self.spec
        if self.format == "nni" and not any(problem.severity == "error" for problem in self.problems):
            fix = "Write a study that names this file as its parameters, and has a trial and a budget."
            raise InvalidDocumentError([Problem("This is only a search space.", fix)])
        raise InvalidDocumentError(self.problems)


def format_of(document: Document) -> Format | None:
    if document.kind:
        return "study" if document.kind == KIND else "katib" if is_experiment(document) else None
    if is_search_space(document.body):
        return "nni"
    return "study" if {"objectives", "trial"} <= document.body.keys() else None  # its kind was forgotten


def read_study(document: Document, others: Sequence[Document] = (), *, folder: Path | None = None) -> ReadStudy:
    """`others` may hold templates, and Katib's ConfigMap. The files that it names are read only from `folder`."""
    report, form = Report(), format_of(document) or "study"
    if form == "nni":
        return _read_space(Origin(report, document))
    if form == "katib":
        origin = translated_experiment(report, document, Library(others))
    else:
        origin = Origin(report, derived(document, study_body(document)))
        include(origin, origin.document.body, folder)
    trial = origin.document.body.get("trial")
    templates = [each.body for each in others if each.kind in TEMPLATE_KINDS]
    if templates and isinstance(trial, dict) and "workflow" in trial and isinstance(trial.get("library", []), list):
        trial["library"] = [*trial.get("library", ()), *templates]
    spec = checked_study(origin)
    problems = report.problems(document.file)
    return ReadStudy(None if any(each.severity == "error" for each in problems) else spec, problems, form, dict(spec))


def read_study_among(documents: Sequence[Document], *, folder: Path | None = None) -> ReadStudy:
    """The one study of a file's documents. Raises InvalidDocumentError if there is none, or several."""
    studies = [each for each in documents if format_of(each)]
    if len(studies) != 1:
        at = studies[1] if studies else documents[0]
        message, fix = "A second study starts here.", "Put each in a file of its own."
        if not studies:
            message = "This is no study, Katib Experiment or search space of NNI's."
            fix = f"A study starts with kind: {KIND}."
        raise InvalidDocumentError([Problem(message, fix, file=at.file, line=at.line_of(()))])
    return read_study(studies[0], [each for each in documents if each is not studies[0]], folder=folder)


def read_study_file(path: str | os.PathLike[str], with_files: Sequence[str | os.PathLike[str]] = ()) -> ReadStudy:
    """Raises InvalidDocumentError for a file that cannot be read."""
    documents = [document for each in (path, *with_files) for document in read_file(each)]
    return read_study_among(documents, folder=Path(path).parent)


def require_study_spec(body: Mapping[str, Any]) -> StudySpec:
    """Raises InvalidDocumentError."""
    return read_study(Document(dict(body))).required()


def _read_space(origin: Origin) -> ReadStudy:
    parameters, nested = translated_space(Place(origin), origin.document.body)
    if parameters:
        check_parameters(Place(origin), parameters)
    begun = {
        "kind": KIND,
        "parameters": parameters,
        "objectives": [{"metric": DEFAULT_METRIC, "direction": "maximize"}],
        "trial": {"nni": True, **({"nniSpace": nested} if nested else {})},
    }
    return ReadStudy(None, origin.report.problems(origin.document.file), "nni", begun)
