"""`cubeyard study run` and `wait`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from cubeyard.tuning.reading import read_study_among
from cubeyard.workflow.reading import read_documents
from myapp.cli.calling import Routes, checked, routes
from myapp.cli.runs.arguments import ListJson, Project, as_name, as_text, read_input
from myapp.cli.runs.text import print_json, remark
from myapp.cli.studies.common import StudyName, find_study, remark_if_unattended
from myapp.cli.studies.following import conclude, follow
from myapp.tuning.api import studies
from myapp.tuning.views import StudyView


def run(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A study or a Katib Experiment, or - for standard input.")
    ],
    supplied: Annotated[
        list[str] | None, typer.Option("--with", metavar="FILE", help="Templates, or Katib's ConfigMap of them.")
    ] = None,
    project: Project = "default",
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", callback=as_name, help="Rename it.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="NAME", callback=as_text, help="Where its trials run.")] = None,
    groups: Annotated[
        list[str] | None, typer.Option("--group", metavar="NAME", help="A resource group for them. Repeatable.")
    ] = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Print the study's id and do not wait.")] = False,
    as_json: ListJson = False,
) -> None:
    """Run a study to its end. Progress goes to standard error, and Ctrl-C stops it."""
    with routes() as opened:
        files = [read_input(each) for each in (file, *(supplied or ()))]
        documents = [document for each in files for document in read_documents(each.data, each.name)]
        read = read_study_among(documents, folder=Path(file).parent)
        spec: dict[str, Any] = {**read.required(), **({"name": name} if name else {})}
        if cluster or groups:
            spec |= {"cluster": cluster, "groups": [as_name(each) for each in groups or ()]}
        remark(*map(str, read.problems))
        study = opened.call(studies.create_study, project, checked(studies.StudyInput, study=spec, file=files[0].name))
        remark(f"Study {study.name} ({study.id}) was started.")
        if detach and not as_json:
            print(study.id, flush=True)
        see_through(opened, study, detach=detach, as_json=as_json)


def wait(study: StudyName, project: Project = "default", as_json: ListJson = False) -> None:
    """Wait for a study to end, and exit with 0 if it succeeded. Ctrl-C does not stop it."""
    with routes() as opened:
        conclude(follow(opened, find_study(opened, project, study)), as_json=as_json)


def see_through(opened: Routes, study: StudyView, *, detach: bool, as_json: bool) -> None:
    if not detach:
        conclude(follow(opened, study, stops_on_signal=True), as_json=as_json)
        return
    if as_json:
        print_json(study.model_dump(mode="json"))
    remark_if_unattended(opened, study)
