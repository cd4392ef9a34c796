"""Stores a new run and wakes whoever will drive it."""

import json
import secrets
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.cipher import Cipher
from myapp.clusters.models import LOCAL_CLUSTER
from myapp.database import notify_after_commit, utc_now
from myapp.engine.state import Phase
from myapp.engine.values import timestamp
from myapp.errors import ConflictError, InvalidInputError
from myapp.projects.access import require_project
from myapp.projects.models import DEFAULT_PROJECT, Project
from myapp.projects.objects import stored_templates
from myapp.runs.documents import stored_document, supplied_secrets
from myapp.runs.experiments import find_or_create_experiment
from myapp.runs.gang_sizes import require_possible_gangs
from myapp.runs.generated_names import LONGEST_PREFIX, generated_name
from myapp.runs.kubernetes.vetting import vet_run
from myapp.runs.labels import STUDY_LABEL, TRIAL_LABEL, index_labels
from myapp.runs.models import DISPLAY_NAME_LENGTH, KEY_LENGTH, Run, RunDocument
from myapp.runs.preparing import Prepared, Submission, prepare
from myapp.runs.queueing.destinations import Candidates, Destination, candidates_for
from myapp.runs.queueing.entering import destination_of, enter
from myapp.runs.queueing.naming import is_name_in_use, is_name_pinned
from myapp.runs.retention.expiry import require_sources
from myapp.runs.timeline import Entry, record
from myapp.wake import DRIVERS

RUN_NAME_ANNOTATION = "pipelines.kubeflow.org/run_name"
DESCRIPTION_ANNOTATION = "workflows.argoproj.io/description"
_SOURCE_RUN_LABEL = "cubeyard/source-run"  # of a part of a pipeline, which is built on `runs` and cannot be imported
_ANYWHERE = Destination()
_ALLOWED_PLACES = "allowed_places"
_GIVEN_BY_THE_SERVER = ("uid", "creationTimestamp", "resourceVersion", "generation", "managedFields")


@dataclass(frozen=True)
class Submitted:
    run: Run
    warnings: list[Problem]
    created: bool
    """False if a request with the same key had made the run already."""


@dataclass(frozen=True)
class Checked:
    """What `submit_run` takes."""

    prepared: Prepared
    project: str
    destination: Destination
    experiment: str | None = None
    """It is made if the project has none of that name."""
    demand: str | None = None
    """What it will ask of a quota, if it goes to Kubernetes."""
    resubmitted_from_id: int | None = None
    uid: str | None = None
    """The run's id, if its parameters had to know it beforehand."""


def remember_rights(session: Session) -> None:
    """For a transaction that checks or submits many runs and changes no role or grant: each is looked up once."""
    session.info[_ALLOWED_PLACES] = {}


def check_submission(
    session: Session,
    actor: Actor,
    submission: Submission,
    project_name: str = DEFAULT_PROJECT,
    destination: Destination = _ANYWHERE,
    experiment: str | None = None,
) -> Checked:
    """The slow half of submitting. It only reads, so it need not hold up writers."""
    project, candidates = _allowed_place(session, actor, project_name, destination)
    prepared = prepare(submission, stored_templates(session, project.id))
    vetted = [
        each for one in candidates.clusters for each in vet_run(session, prepared, project, one, candidates.groups)
    ]
    prepared = replace(prepared, warnings=list(dict.fromkeys([*prepared.warnings, *vetted])))
    if not candidates.groups:
        require_possible_gangs(prepared)
        return Checked(prepared, project_name, destination, experiment)
    from myapp.runs.queueing.estimating import estimate  # an installation without Kubernetes never loads it

    return Checked(
        prepared, project_name, destination, experiment, estimate(prepared.workflow, prepared.library).dump()
    )


def submit_run(
    session: Session, cipher: Cipher, actor: Actor, checked: Checked, *, idempotency_key: str | None = None
) -> Submitted:
    prepared, destination = checked.prepared, checked.destination
    project, candidates = _allowed_place(session, actor, checked.project, destination)
    if idempotency_key is not None and not (0 < len(idempotency_key) <= KEY_LENGTH and idempotency_key.isprintable()):
        raise InvalidInputError(f"An idempotency key must have 1 to {KEY_LENGTH} printable characters.")
    now, uid, metadata = utc_now(), checked.uid or str(uuid.uuid4()), prepared.workflow["metadata"]
    annotations = metadata.get("annotations") or {}
    name = metadata.get("name") or generated_name(metadata.get("generateName") or "workflow-")
    if _SOURCE_RUN_LABEL in (metadata.get("labels") or {}):
        require_sources(session, project.id, prepared.workflow)
    if candidates.groups and (holder := _state_of_namesake(session, project.id, name)):
        taken, name = name, generated_name(f"{name[: LONGEST_PREFIX - 1].rstrip('.-')}-")
        renamed = f"Another run called {taken} is {holder} on Kubernetes, so this one is called {name}."
        prepared = replace(prepared, warnings=[*prepared.warnings, Problem(renamed, severity="warning")])
    shutdown = prepared.shutdown if prepared.shutdown in ("Stop", "Terminate") else None
    digest = cipher.sign(_request_of(checked).encode())  # keyed, because the request may hold Secrets
    # The first run of a name gets Argo's layout of artifact keys, and later ones a folder of their own.
    for artifact_folder in (name, f"{name}.{uid}"):
        run = Run(
            uid=uid,
            trace_id=secrets.token_hex(16),
            name=name,
            display_name=str(annotations.get(RUN_NAME_ANNOTATION) or "")[:DISPLAY_NAME_LENGTH] or None,
            description=str(annotations.get(DESCRIPTION_ANNOTATION) or "") or None,
            project_id=project.id,
            cluster_id=candidates.clusters[0].id,
            creator_id=actor.id,
            resubmitted_from_id=checked.resubmitted_from_id,
            idempotency_key=idempotency_key,
            request_digest=digest,
            artifact_folder=artifact_folder,
            priority=prepared.priority if destination.priority is None else destination.priority,
            parameters=prepared.parameters,
            labels=metadata.get("labels") or {},
            annotations=annotations,
            created_at=now,
            suspended=prepared.suspended,
            shutdown=shutdown,
            shutdown_at=now if shutdown else None,
            phase=str(Phase.PENDING),
            workflow_phase=str(Phase.PENDING),
        )
        try:
            with session.begin_nested():
                session.add(run)
        except IntegrityError:
            if earlier := _made_earlier(session, project.id, idempotency_key, digest):
                return Submitted(earlier, checked.prepared.warnings, created=False)
        else:
            if checked.experiment is not None:
                run.experiment = find_or_create_experiment(session, actor, project.id, checked.experiment)
            _complete(session, cipher, actor, run, prepared, candidates)
            if candidates.groups:
                enter(session, actor, run, destination, candidates, checked.demand)
            return Submitted(run, prepared.warnings, created=True)
    raise ConflictError("The run could not be stored. Submit it again.")


def check_resubmission(
    session: Session,
    cipher: Cipher,
    actor: Actor,
    earlier: Run,
    parameters: Mapping[str, str],
    destination: Destination | None = None,
) -> Checked:
    """Prepares a new run of the same document, with the same templates and supplied objects."""
    stored = stored_document(session, earlier)
    metadata = {key: value for key, value in stored.workflow["metadata"].items() if key not in _GIVEN_BY_THE_SERVER}
    name = metadata.pop("name")
    metadata.setdefault("generateName", f"{name}-")
    if STUDY_LABEL in (labels := metadata.get("labels") or {}):  # a trial's copy is no trial
        metadata["labels"] = {key: value for key, value in labels.items() if key not in (STUDY_LABEL, TRIAL_LABEL)}
    spec = {key: value for key, value in stored.workflow["spec"].items() if key != "shutdown"}
    workflow = Document({**stored.workflow, "metadata": metadata, "spec": spec}, earlier.name)
    supplied = [Document(body) for body in (*stored.library, *supplied_secrets(stored, cipher))]
    submission, experiment = Submission([workflow], supplied, parameters), earlier.experiment
    destination = destination or destination_of(session, earlier)
    checked = check_submission(
        session, actor, submission, earlier.project.name, destination, experiment.name if experiment else None
    )
    return replace(checked, resubmitted_from_id=earlier.id)


def _allowed_place(session: Session, actor: Actor, name: str, destination: Destination) -> tuple[Project, Candidates]:
    known: dict[object, tuple[Project, Candidates]] = session.info.get(_ALLOWED_PLACES, {})
    if (asked := (actor.id, name, destination)) not in known:
        project = require_project(session, actor, name, "developer")
        known[asked] = project, candidates_for(session, project, destination)
    return known[asked]


def _request_of(checked: Checked) -> str:
    """The same as ever for a local run, so that a key from before an upgrade still finds its run."""
    wanted, prepared = checked.destination, checked.prepared
    if wanted.cluster in (None, LOCAL_CLUSTER) and not wanted.groups and wanted.priority in (None, prepared.priority):
        return prepared.digest
    return json.dumps([prepared.digest, wanted.cluster, wanted.groups, wanted.priority])


def _state_of_namesake(session: Session, project_id: int, name: str) -> str | None:
    if is_name_in_use(session, project_id, name):
        return "under way"
    return "pinned" if is_name_pinned(session, project_id, name) else None


def _made_earlier(session: Session, project_id: int, key: str | None, digest: str) -> Run | None:
    earlier = session.scalar(select(Run).filter_by(project_id=project_id, idempotency_key=key)) if key else None
    if earlier and earlier.request_digest != digest:
        raise ConflictError(f"The idempotency key {key!r} was used for another request, which made {earlier.name}.")
    return earlier


def _complete(
    session: Session, cipher: Cipher, actor: Actor, run: Run, prepared: Prepared, candidates: Candidates
) -> None:
    session.flush()
    session.refresh(run)
    index_labels(session, run.id, run.labels)
    metadata: dict[str, Any] = {
        "namespace": run.project.name,
        **{key: value for key, value in prepared.workflow["metadata"].items() if key not in _GIVEN_BY_THE_SERVER},
        "name": run.name,
        "uid": run.uid,
        "creationTimestamp": timestamp(run.created_at),
    }
    encrypted = cipher.encrypt(json.dumps(prepared.secrets).encode()) if prepared.secrets else None
    workflow = {**prepared.workflow, "metadata": metadata}
    session.add(RunDocument(run_id=run.id, workflow=workflow, library=prepared.library, encrypted_secrets=encrypted))
    at = run.created_at
    entries = [
        Entry("saved", at, f"{actor.username} submitted {run.name}."),
        *(Entry("warning", at, f"{each.message} {each.fix}".strip(), "warning") for each in prepared.warnings),
        Entry("queued", at, f"The run is queued {candidates.in_words()}."),
    ]
    record(session, run.id, run.attempt, entries)
    action = "run.resubmit" if run.resubmitted_from_id else "run.submit"
    record_change(session, actor, action, run.name, run.project_id, run=run.uid)
    notify_after_commit(session, DRIVERS)
