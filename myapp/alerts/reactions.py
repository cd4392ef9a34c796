"""Raises the alerts of a run's start and end, in the transaction that stores them."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from myapp.alerts.raising import (
    RUN_FACTS,
    Finding,
    RunFacts,
    pipeline_id_in,
    raise_for_run,
    watched_pipeline,
)
from myapp.engine.state import UNSUCCESSFUL, Phase
from myapp.engine.values import in_words
from myapp.pipelines.naming import SCHEDULE_LABEL
from myapp.runs.labels import STUDY_LABEL
from myapp.runs.milestones import Milestone
from myapp.runs.models import Run
from myapp.tuning.models import Trial

_ONE_RUN = RUN_FACTS.where(Run.id == bindparam("run"))


def react(session: Session, milestone: Milestone) -> None:
    if milestone.step not in ("started", "ended"):
        return
    session.flush()
    run = session.connection().execute(_ONE_RUN, {"run": milestone.run_id}).one()
    if (pipeline_id := pipeline_id_in(run.labels)) is None or (finding := _finding(run, milestone)) is None:
        return
    if STUDY_LABEL in run.labels and _is_routine_of_a_study(session, run, finding):
        return
    pipeline = watched_pipeline(session, pipeline_id, finding.event, is_scheduled=SCHEDULE_LABEL in run.labels)
    if pipeline and pipeline.project_id == run.project_id:
        raise_for_run(session, pipeline, run, finding)


def _finding(run: RunFacts, milestone: Milestone) -> Finding | None:
    if milestone.step == "started":
        return Finding("started", "The run started." if run.attempt == 1 else f"Attempt {run.attempt} started.")
    if run.workflow_phase == Phase.SUCCEEDED:
        took = f" after {in_words(milestone.at - run.started_at)}" if run.started_at else ""
        return Finding("succeeded", f"The run succeeded{took}.")
    if run.reason == "Stopped":  # somebody wanted this
        return None
    return Finding("failed", run.cause or "The run failed.", run.next_step, run.cause_node_id)


def _is_routine_of_a_study(session: Session, run: RunFacts, finding: Finding) -> bool:
    """Of all that its trials do, only the first failure is news."""
    if (study_id := session.scalar(select(Trial.study_id).filter_by(run_id=run.id))) is None:
        return False
    others = select(Run.id).join(Trial).where(Trial.study_id == study_id, Run.id != run.id, Run.shutdown.is_(None))
    failed = others.where(Run.workflow_phase.in_([str(each) for each in UNSUCCESSFUL]))
    return finding.event != "failed" or session.scalar(failed.limit(1)) is not None
