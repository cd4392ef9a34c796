"""Prepares the run of a version: checks the form, and takes a partial run's inputs from an earlier one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor
from myapp.errors import ConflictError, InvalidInputError
from myapp.pipelines.checking import has_errors
from myapp.pipelines.content import Content, content_of
from myapp.pipelines.earlier_runs import SOURCE_FIELD, EarlierRuns
from myapp.pipelines.exporting import named_workflow
from myapp.pipelines.macros import Macros
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.naming import PART_LABEL, PIPELINE_LABEL, SOURCE_RUN_LABEL, VERSION_LABEL
from myapp.pipelines.parameters import form_refusal, parameter_problems, still_valid
from myapp.pipelines.partial import Mode, Part
from myapp.pipelines.presenting import runs_of
from myapp.runs.models import Run
from myapp.runs.preparing import Submission
from myapp.runs.queries import require_run
from myapp.runs.queueing.destinations import Destination
from myapp.runs.submitting import Checked, check_submission
from myapp.storage import Storage

RUNS_SEARCHED = 100
RUNS_OFFERED = 20
_LABEL_WORD = r"[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?"
_LABEL_NAME = re.compile(rf"(?:[a-z0-9](?:[-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_LABEL_WORD}", re.ASCII)
_LABEL_VALUE = re.compile(f"(?:{_LABEL_WORD})?", re.ASCII)


@dataclass(frozen=True)
class PartRequest:
    task: str
    mode: Mode
    source_run: str | None = None


@dataclass(frozen=True)
class RunRequest:
    parameters: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    part: PartRequest | None = None
    destination: Destination = field(default_factory=Destination)
    experiment: str | None = None
    annotations: Mapping[str, str] = field(default_factory=dict)
    service_account: str | None = None
    macros: Macros | None = None
    """Given for Kubeflow's clients. As there, the values of an uploaded pipeline then need not fit its form."""

    def values_for(self, content: Content) -> dict[str, str]:
        return self.macros.expand(content.parameters, self.parameters) if self.macros else dict(self.parameters)


def prepare_run(
    session: Session,
    storage: Storage,
    actor: Actor,
    project_name: str,
    pipeline: Pipeline,
    version: PipelineVersion,
    request: RunRequest,
) -> Checked:
    """The slow half of starting a run, which only reads. Give the result to `submit_run`."""
    content = content_of(version)
    workflow, values = content.require_workflow(), request.values_for(content)
    labels = {**request.labels, PIPELINE_LABEL: str(pipeline.id), VERSION_LABEL: str(version.number)}
    if asked := request.part:
        part = Part(content, asked.task, asked.mode)
        source = _source_run(session, actor, pipeline, part, asked.source_run)
        workflow = part.workflow(EarlierRuns(session, storage, part).outputs(source) if source else {})
        labels[PART_LABEL] = asked.mode
        if source:
            labels[SOURCE_RUN_LABEL] = source.uid
            values = dict(still_valid(content, source.parameters)) | values
    if problems := [*_value_problems(content, values, request), *_label_problems(request.labels)]:
        raise form_refusal(problems)
    if content.graph is not None:
        workflow = named_workflow(pipeline.name, workflow)
    request = replace(request, parameters=values, labels=labels)
    return _check(session, actor, project_name, workflow, content, request)


def prepare_unsaved_run(
    session: Session, actor: Actor, project_name: str, content: Content, request: RunRequest
) -> Checked:
    """The same for content that is no version in this project."""
    values = request.values_for(content)
    if problems := _value_problems(content, values, request):
        raise form_refusal(problems)
    request = replace(request, parameters=values)
    return _check(session, actor, project_name, content.require_workflow(), content, request)


def prepare_lone_task(
    session: Session,
    storage: Storage,
    actor: Actor,
    project_name: str,
    pipeline: Pipeline | None,
    content: Content,
    asked: PartRequest,
    request: RunRequest,
) -> tuple[Checked, Run | None]:
    """One task of a graph that need not be saved, and the run that gives its inputs: the newest that can, if none is
    named. Only its own errors and the graph's count, since the other tasks may be unfinished.
    """
    problems = [each for each in content.problems if each.task in (None, asked.task)]
    content = content.model_copy(update={"problems": problems, "workflow": None if has_errors(problems) else {}})
    part, reference = Part(content, asked.task, "only"), asked.source_run
    if reference is None and part.needs:
        suitable = _suitable(session, storage, pipeline, part) if pipeline else ()
        if (reference := next((run.uid for run in suitable), None)) is None:
            needed = ", ".join(map(part.describe, part.needs[:5]))
            raise ConflictError(f"No earlier run can give {needed}. Run the tasks before this one first.")
    source = _source_run(session, actor, pipeline, part, reference) if pipeline else None
    workflow = part.workflow(EarlierRuns(session, storage, part).outputs(source) if source else {})
    values = (dict(still_valid(content, source.parameters)) if source else {}) | request.values_for(content)
    alone = content.graph and content.graph.model_copy(update={"tasks": [part.tasks[asked.task]]})
    named = named_workflow(pipeline.name if pipeline else "", workflow)
    content = content.model_copy(update={"graph": alone, "workflow": named})
    return prepare_unsaved_run(session, actor, project_name, content, replace(request, parameters=values)), source


def with_service_account(document: Mapping[str, Any], account: str) -> dict[str, Any]:
    spec = document["spec"]
    if document["kind"] == "CronWorkflow":
        return {**document, "spec": {**spec, "workflowSpec": {**spec["workflowSpec"], "serviceAccountName": account}}}
    return {**document, "spec": {**spec, "serviceAccountName": account}}


def suitable_runs(session: Session, storage: Storage, pipeline: Pipeline, part: Part) -> list[Run]:
    return list(islice(_suitable(session, storage, pipeline, part), RUNS_OFFERED))


def _suitable(session: Session, storage: Storage, pipeline: Pipeline, part: Part) -> Iterator[Run]:
    runs = session.scalars(runs_of(pipeline).limit(RUNS_SEARCHED)).all()
    return filter(EarlierRuns(session, storage, part).suits, runs)


def _check(
    session: Session, actor: Actor, project: str, workflow: Mapping[str, Any], content: Content, request: RunRequest
) -> Checked:
    if request.service_account:
        workflow = with_service_account(workflow, request.service_account)
    main, library = Document(_marked(workflow, request)), list(map(Document, content.library))
    submission = Submission([main], library, request.parameters)
    checked = check_submission(session, actor, submission, project, request.destination, request.experiment)
    return replace(checked, uid=request.macros.run_uid) if request.macros else checked


def _value_problems(content: Content, values: Mapping[str, str], request: RunRequest) -> list[Problem]:
    unchecked = {each.name for each in content.parameters} if request.macros and content.graph is None else set()
    return [each for each in parameter_problems(content, values) if each.path[-1] not in unchecked]


def _source_run(session: Session, actor: Actor, pipeline: Pipeline, part: Part, reference: str | None) -> Run | None:
    if reference is None and not part.needs:
        return None
    if reference is None:
        message = f"An earlier run must give {', '.join(map(part.describe, part.needs[:5]))}."
    else:
        run = require_run(session, actor, reference)
        if run.project_id == pipeline.project_id and run.labels.get(PIPELINE_LABEL) == str(pipeline.id):
            return run
        message = f"{run.name} is not a run of {pipeline.name!r}."
    raise InvalidInputError(message, [Problem(message, "Choose one of this pipeline's runs.", path=SOURCE_FIELD)])


def _label_problems(labels: Mapping[str, str]) -> Iterator[Problem]:
    for name, value in labels.items():
        if name.startswith(("cubeyard/", "workflows.argoproj.io/")):
            yield Problem("The platform sets this label.", "Choose another name.", path=("body", "labels", name))
        elif not _LABEL_NAME.fullmatch(name) or not _LABEL_VALUE.fullmatch(value):
            fix = "Use up to 63 ASCII letters, digits, -, _ and . in its name and value."
            yield Problem("Kubernetes would refuse this label.", fix, path=("body", "labels", name))


def _marked(document: Mapping[str, Any], request: RunRequest) -> dict[str, Any]:
    """In the document, so that they count when a repeated request is told from another."""

    def added(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
        own = (metadata or {}).get("labels") or {}
        kept = {name: value for name, value in own.items() if name not in (PART_LABEL, SOURCE_RUN_LABEL)}
        marked = {**(metadata or {}), "labels": {**kept, **request.labels}}
        if request.annotations:
            marked["annotations"] = {**(marked.get("annotations") or {}), **request.annotations}
        return marked

    if document["kind"] == "CronWorkflow":
        spec = document["spec"]
        return {**document, "spec": {**spec, "workflowMetadata": added(spec.get("workflowMetadata"))}}
    return {**document, "metadata": added(document.get("metadata"))}
