"""From stored rows and evidence to views."""

from datetime import datetime

from sqlalchemy.orm import Session

from cubeyard.workflow.document import Document
from cubeyard.workflow.normalizing import as_workflow
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.pipelines.content import content_of
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.naming import PIPELINE_LABEL
from myapp.projects.objects import stored_templates
from myapp.runs.preparing import sources_of
from myapp.sizing.amounts import CORE, GIB, RESOURCES, Resource, quantity
from myapp.sizing.declared import DeclaredTask, declared_tasks
from myapp.sizing.evidence import Evidence, gather, recent_runs
from myapp.sizing.history import History, history_of
from myapp.sizing.models import SizingChange, SizingPolicy
from myapp.sizing.policies import bounds_of
from myapp.sizing.recommending import DEFAULT_MIN_RUNS, advise, hours_per_run
from myapp.sizing.views import (
    PipelineSizing,
    ResourceAdvice,
    ScheduleSizing,
    SizeBounds,
    SizeChange,
    SizeInForce,
    TaskAdvice,
)


def pipeline_sizing(session: Session, pipeline: Pipeline, version: PipelineVersion) -> PipelineSizing:
    evidence = gather(session, recent_runs(session, pipeline.project_id, PIPELINE_LABEL, pipeline.id))
    # Of a shared library, only what this pipeline has called is of interest.
    tasks = [
        each for each in _tasks_of(session, pipeline, version) if "/" not in each.template or each.template in evidence
    ]
    advice = [_task_advice(task, evidence[task.template]) for task in tasks]
    return PipelineSizing(version=version.number, min_runs=DEFAULT_MIN_RUNS, tasks=advice)


def schedule_sizing(
    session: Session, schedule_id: int, runs: tuple[Pipeline, PipelineVersion] | None, now: datetime
) -> ScheduleSizing:
    """`runs` is what the schedule would run now."""
    if (policy := session.get(SizingPolicy, schedule_id)) is None:
        return ScheduleSizing(enabled=False, cpu=None, memory=None, min_runs=DEFAULT_MIN_RUNS, sizes=[])
    bounds = {
        resource: SizeBounds(min=quantity(resource, each.least), max=quantity(resource, each.most))
        for resource, each in bounds_of(policy).items()
    }
    history = history_of(session, schedule_id)
    sizes = [
        SizeInForce(
            template=task.template,
            title=task.title,
            resource=resource,
            declared=_quantity(resource, standing.declared.request),
            request=_quantity(resource, standing.ask.request),
            rests_until=standing.rests_until(now),
        )
        for task in (_tasks_of(session, *runs) if runs and policy.enabled else ())
        for resource in bounds
        if (standing := history.standing(task, resource)).ask != standing.declared or standing.rests_until(now)
    ]
    cpu, memory = bounds.get("cpu"), bounds.get("memory")
    return ScheduleSizing(enabled=policy.enabled, cpu=cpu, memory=memory, min_runs=policy.min_runs, sizes=sizes)


def change_view(history: History, change: SizingChange) -> SizeChange:
    newest = history.newest.get((change.template, change.resource))
    return SizeChange(
        id=change.id,
        template=change.template,
        title=change.title,
        resource=change.resource,
        before=_quantity(change.resource, change.old_request),
        after=quantity(change.resource, change.new_request),
        reason=change.reason,
        cause=change.cause,
        run=change.run.uid if change.run else None,
        created_at=change.created_at,
        undoable=newest is not None and newest.id == change.id,
        undone_at=change.undone_at,
        undone_by=change.undone_by.username if change.undone_by else None,
    )


def _tasks_of(session: Session, pipeline: Pipeline, version: PipelineVersion) -> list[DeclaredTask]:
    """None of a version that cannot run."""
    content = content_of(version)
    if content.workflow is None:
        return []
    others, stored = list(map(Document, content.library)), stored_templates(session, pipeline.project_id)
    try:
        sources = sources_of(Document(content.workflow), as_workflow(content.workflow), others, stored)
    except InvalidDocumentError:  # its `workflowTemplateRef` has been deleted
        return []
    return list(declared_tasks(sources.workflow, [body for _, body in sources.templates]).values())


def _task_advice(task: DeclaredTask, evidence: Evidence) -> TaskAdvice:
    fitting = Evidence() if task.obstacle == "gang_roles" else evidence  # no one size suits all its members
    cpu, memory = (_resource_advice(task, resource, fitting) for resource in RESOURCES)
    return TaskAdvice(
        template=task.template,
        title=task.title,
        items=max((use.items for use in evidence.uses), default=0),
        is_gang=task.is_gang,
        obstacle=task.obstacle,
        cpu=cpu,
        memory=memory,
    )


def _resource_advice(task: DeclaredTask, resource: Resource, evidence: Evidence) -> ResourceAdvice:
    ask, advice, saving = task.asks[resource], advise(resource, evidence, DEFAULT_MIN_RUNS), None
    if ask.request and advice.amount and (hours := hours_per_run(evidence)):
        saving = (ask.request - advice.amount) / (CORE if resource == "cpu" else GIB) * hours
    unit = CORE if resource == "cpu" else 1
    median, p95, peak = (None if each is None else each / unit for each in (advice.median, advice.p95, advice.peak))
    return ResourceAdvice(
        request=_quantity(resource, ask.request),
        limit=_quantity(resource, ask.limit),
        recommended=_quantity(resource, advice.amount),
        runs=advice.runs,
        median=median,
        p95=p95,
        peak=peak,
        starved_runs=advice.starved_runs,
        saving=saving,
    )


def _quantity(resource: Resource, amount: int | None) -> str | None:
    return None if amount is None else quantity(resource, amount)
