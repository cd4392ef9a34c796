"""Makes and deletes studies."""

import secrets
from contextlib import suppress
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.tuning.spec import MAX_SEED, StudySpec
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit, utc_now
from myapp.errors import AlreadyExistsError, ConflictError, NotFoundError
from myapp.names import check_name
from myapp.pipelines.keeping import latest_version
from myapp.pipelines.models import Pipeline
from myapp.projects.access import require_project
from myapp.runs.deleting import delete_run
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import NOT_DELETED
from myapp.runs.retention.models import RunHold
from myapp.tuning.changing import call_tuner, holder_of, stop_run_of, touch, trials_under_way
from myapp.tuning.finding import locked_study
from myapp.tuning.models import Study, Trial
from myapp.tuning.topics import CHANGED, ENDED, NEWS

AWAITING_TUNER = "awaiting_tuner"


def draft_study(session: Session, actor: Actor, project_name: str, spec: StudySpec) -> Study:
    """Not stored. What the document leaves open is settled, so that all its trials are alike."""
    project, pipeline_id = require_project(session, actor, project_name, "developer"), None
    settled: dict[str, Any] = {**spec, "parallelism": spec.get("parallelism", 1)}
    settled["sampler"] = {"name": "tpe", "seed": secrets.randbelow(MAX_SEED + 1), **spec.get("sampler", {})}
    if name := spec["trial"].get("pipeline"):
        if (pipeline := session.scalar(select(Pipeline).filter_by(project_id=project.id, name=name))) is None:
            raise NotFoundError(f"The project {project_name!r} has no pipeline {name!r}.")
        pipeline_id = pipeline.id
        settled["trial"] = {"version": latest_version(session, pipeline).number, **spec["trial"]}
    return Study(id=0, project_id=project.id, name=spec["name"], spec=settled, pipeline_id=pipeline_id)


def create_study(
    session: Session, actor: Actor, project: str, spec: StudySpec, *, node: RunNode | None = None, outside: bool = False
) -> Study:
    """Call `check_study` first, unless it is `outside`. Such a study needs only a name and objectives."""
    check_name("study", spec["name"])
    draft = None if outside else draft_study(session, actor, project, spec)
    now = utc_now()
    study = Study(
        project_id=require_project(session, actor, project, "developer").id,
        name=spec["name"],
        spec=draft.spec if draft else dict(spec),
        pipeline_id=draft.pipeline_id if draft else None,
        creator_id=actor.id,
        runner_id=actor.id,
        outside=outside,
        run_id=node.run_id if node else None,
        node_number=node.number if node else None,
        state="running",
        created_at=now,
        resumed_at=now,
    )
    try:
        with session.begin_nested():
            session.add(study)
    except IntegrityError:
        raise AlreadyExistsError("The task has a study already.") from None
    touch(session, study)
    if not outside:
        await_tuner(session, study)
    record_change(session, actor, "study.create", study.name, study.project_id, study=study.id)
    return study


def await_tuner(session: Session, study: Study) -> None:
    study.reason, study.cause = AWAITING_TUNER, "It waits for the worker to choose its next trials."
    study.next_step = "If this lasts, `cubeyard doctor` says whether the worker runs."
    call_tuner(session, study)


def delete_study(session: Session, actor: Actor, study_id: int, *, with_runs: bool = False) -> None:
    """Trials that are under way are stopped. A run that is pinned, or held by anything else, always stays."""
    study, now = locked_study(session, actor, study_id), utc_now()
    if study.run_id and study.finished_at is None:
        raise ConflictError(f"The study {study.name} is a task of a run that waits for it. Stop that run first.")
    for trial in trials_under_way(session, study):
        stop_run_of(session, trial, f"{actor.username} deleted the study {study.name}, which stopped the run.", now)
    own = select(Trial.run_id).filter_by(study_id=study.id)
    session.execute(delete(RunHold).where(RunHold.run_id.in_(own), RunHold.holder == holder_of(study)))
    for uid in session.scalars(select(Run.uid).where(Run.id.in_(own), NOT_DELETED)).all() if with_runs else ():
        with suppress(ConflictError, NotFoundError):
            delete_run(session, actor, uid)
    record_change(session, actor, "study.delete", study.name, study.project_id, study=study.id, runs=with_runs)
    session.delete(study)
    notify_after_commit(session, CHANGED, ENDED, NEWS)
