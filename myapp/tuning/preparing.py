"""Makes the checked submission of a trial. It only reads, so it holds up no writer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.tuning.spec import StudySpec
from cubeyard.workflow.document import Document
from myapp.accounts.actors import Actor
from myapp.errors import InvalidInputError, NotFoundError
from myapp.pipelines.keeping import require_version
from myapp.pipelines.models import Pipeline
from myapp.pipelines.running import RunRequest, prepare_run
from myapp.projects.models import Project
from myapp.runs.labels import STUDY_LABEL, TRIAL_LABEL
from myapp.runs.preparing import Submission
from myapp.runs.queueing.destinations import Destination
from myapp.runs.submitting import RUN_NAME_ANNOTATION, Checked, check_submission
from myapp.storage import Storage
from myapp.tuning.budgets import spec_of
from myapp.tuning.commands import command_workflow
from myapp.tuning.metrics.collecting import FILE_OUTPUT
from myapp.tuning.models import Study


def destination_of(spec: StudySpec) -> Destination:
    return Destination(spec.get("cluster"), tuple(spec.get("groups", ())), spec.get("priority"))


def prepare_trial(
    session: Session, storage: Storage, actor: Actor, study: Study, number: int, texts: Mapping[str, str]
) -> Checked:
    checked = _check(session, storage, actor, study, number, texts)
    return _named(checked, f"{study.name} #{number}", {STUDY_LABEL: str(study.id), TRIAL_LABEL: str(number)})


def prepare_repetition(
    session: Session, storage: Storage, actor: Actor, study: Study, number: int, texts: Mapping[str, str]
) -> Checked:
    """An ordinary run with a trial's values. It does not need the trial's own run, which may be gone."""
    return _named(_check(session, storage, actor, study, number, texts), f"{study.name} #{number} again", {})


def _check(
    session: Session, storage: Storage, actor: Actor, study: Study, number: int, texts: Mapping[str, str]
) -> Checked:
    spec, project = spec_of(study), session.get_one(Project, study.project_id).name
    trial, destination, experiment = spec["trial"], destination_of(spec), spec.get("experiment")
    values = {**trial.get("arguments", {}), **texts}
    if "pipeline" in trial:
        if (pipeline := session.get(Pipeline, study.pipeline_id) if study.pipeline_id else None) is None:
            raise NotFoundError(f"The pipeline {trial['pipeline']!r} has been deleted.")
        version = require_version(session, pipeline, trial["version"])
        request = RunRequest(values, destination=destination, experiment=experiment)
        return prepare_run(session, storage, actor, project, pipeline, version, request)
    workflow, values = (
        command_workflow(spec, texts, study.id, number) if "command" in trial else (trial["workflow"], values)
    )
    if spec.get("metrics", {}).get("source") == "file":
        workflow = _saving(workflow, spec["metrics"]["path"])
    submission = Submission([Document(workflow)], list(map(Document, trial.get("library", ()))), values)
    return check_submission(session, actor, submission, project, destination, experiment)


def _saving(workflow: dict[str, Any], path: str) -> dict[str, Any]:
    templates = workflow["spec"].get("templates", [])
    if len(tasks := [each for each in templates if "container" in each or "script" in each]) != 1:
        raise InvalidInputError(
            f"A metrics file is read from a Workflow's one container, and this one has {len(tasks)}. "
            "Declare the file as an output, and name that in metrics.output."
        )
    outputs = tasks[0].get("outputs") or {}
    artifacts = [*(outputs.get("artifacts") or []), {"name": FILE_OUTPUT, "path": path, "optional": True}]
    saving = {**tasks[0], "outputs": {**outputs, "artifacts": artifacts}}
    templates = [saving if each is tasks[0] else each for each in templates]
    return {**workflow, "spec": {**workflow["spec"], "templates": templates}}


def _named(checked: Checked, title: str, labels: Mapping[str, str]) -> Checked:
    """A Workflow's fixed name becomes a prefix, since many trials run at once."""
    metadata = dict(checked.prepared.workflow["metadata"])
    if name := metadata.pop("name", None):
        metadata.setdefault("generateName", f"{name}-")
    own = {key: value for key, value in (metadata.get("labels") or {}).items() if key not in (STUDY_LABEL, TRIAL_LABEL)}
    metadata["labels"] = {**own, **labels}
    metadata["annotations"] = {**(metadata.get("annotations") or {}), RUN_NAME_ANNOTATION: title}
    workflow = {**checked.prepared.workflow, "metadata": metadata}
    return replace(checked, prepared=replace(checked.prepared, workflow=workflow))
