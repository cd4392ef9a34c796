"""`cubeyard lint`: check documents without running them."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cubeyard.dsl.components.linting import read_laxly
from cubeyard.dsl.components.reading import check_component, is_component
from cubeyard.dsl.names import PYTHON_FILE
from cubeyard.kubeflow import translated
from cubeyard.tuning.reading import format_of, read_study
from cubeyard.workflow.library import Library
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import Document, read_file
from cubeyard.workflow.validation import validate

_REFUSED = 2


def lint(
    files: Annotated[list[Path], typer.Argument(help="YAML, JSON or Python files. They may refer to each other.")],
    with_files: Annotated[
        list[Path] | None, typer.Option("--with", help="A file of templates that the others refer to. Repeatable.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the problems as a JSON list.")] = False,
) -> None:
    """Check Argo documents, SDK files, studies, and the files of Kubeflow, Katib and NNI, and report every problem."""
    problems: list[Problem] = []
    supplied = _read_all(with_files or [], problems)
    programs = [file for file in files if PYTHON_FILE.fullmatch(str(file))]
    documents = _read_all([file for file in files if file not in programs], problems)
    problems += [problem for program in programs for problem in _mistakes_in(program)]
    library = Library([*supplied, *documents])
    for document in documents:
        if format_of(document):
            problems += _problems_of_study(document, [*supplied, *documents])
        else:
            problems += check_component(document)[1] if is_component(document) else validate(document, library)
    # A template is checked on its own and again for each file that calls it.
    problems = list(dict.fromkeys(problems))

    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        typer.echo(json.dumps([asdict(problem) for problem in problems], indent=2))
    else:
        for problem in problems:
            typer.echo(str(problem).encode(errors="backslashreplace").decode())  # a file's name may not be Unicode
        summary = f"{_counted(errors, 'error')} and {_counted(len(problems) - errors, 'warning')}."
        typer.echo(
            summary if problems else f"No problems in {_counted(len(documents) + len(programs), 'document')}.", err=True
        )
    if errors:
        raise typer.Exit(_REFUSED)


def _read_all(files: list[Path], problems: list[Problem]) -> list[Document]:
    documents = []
    for file in files:
        try:
            read = read_file(file)
        except InvalidDocumentError as error:
            read, found = read_laxly(file, error)
            problems += found
        try:
            read, warnings, _ = translated(read)
        except InvalidDocumentError as error:
            read, warnings = [], error.problems
        documents += read
        problems += warnings
    return documents


def _problems_of_study(study: Document, documents: list[Document]) -> list[Problem]:
    others = [each for each in documents if not format_of(each)]
    return read_study(study, others, folder=Path(study.file).parent).problems


def _mistakes_in(program: Path) -> list[Problem]:
    from myapp.cli.python_files import compiled

    try:
        compiled(str(program), "default")
    except InvalidDocumentError as error:
        return error.problems
    return []


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
