"""Stop, terminate, suspend, resume and retry. Each writes what is wanted; the run's driver does the rest."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from cubeyard.workflow.duties import duty_of
from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.normalizing import normalized
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.clusters.access import require_cluster
from myapp.clusters.models import KUBERNETES
from myapp.database import notify_after_commit, utc_now
from myapp.engine.diagnosis import SetupError
from myapp.engine.pods import drops_claims_on_failure
from myapp.engine.reopening import Reopening, reopen
from myapp.engine.state import TASK_TYPES, UNSUCCESSFUL, NodeType, Phase
from myapp.engine.suspension import supply
from myapp.errors import ConflictError, InvalidInputError
from myapp.runs.documents import stored_document
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.metrics.storing import forget_metrics
from myapp.runs.models import Run, RunNode, Shutdown
from myapp.runs.queries import find_nodes, nodes_of, require_not_deleted, require_run
from myapp.runs.queueing.requeueing import requeue
from myapp.runs.records import load_state, update_nodes
from myapp.runs.retention.expiry import forget_expiry, lost_at, require_artifacts
from myapp.runs.timeline import Entry, record
from myapp.wake import DRIVERS


def stop_run(session: Session, actor: Actor, reference: str, strategy: Shutdown = "Stop") -> Run:
    """`Stop` ends the tasks and runs the exit handlers. `Terminate` ends those too."""
    run = _unfinished(session, actor, reference)
    if run.shutdown not in (strategy, "Terminate"):
        run.shutdown, run.shutdown_at = strategy, run.shutdown_at or utc_now()
        kind, verb = ("stopping", "stopped") if strategy == "Stop" else ("terminating", "terminated")
        _announce(session, run, kind, f"{actor.username} {verb} the run.")
        _audit(session, actor, run, strategy.lower())
    return run


def suspend_run(session: Session, actor: Actor, reference: str) -> Run:
    """Running tasks go on to their end, and no other starts."""
    run = _unfinished(session, actor, reference)
    if not run.suspended:
        run.suspended = True
        _announce(session, run, "suspended", f"{actor.username} suspended the run.")
        _audit(session, actor, run, "suspend")
    return run


def resume_run(
    session: Session, actor: Actor, reference: str, node: str | None = None, parameters: Mapping[str, str] | None = None
) -> Run:
    """Resume the named suspend step; or the run if it is suspended; or else every suspend step that waits.

    Lifting a pause of the whole run never approves a step by the way.
    """
    run, parameters = _unfinished(session, actor, reference), parameters or {}
    if run.suspended and node is None and not parameters:
        run.suspended = False
        _announce(session, run, "resumed", f"{actor.username} resumed the run.")
        _audit(session, actor, run, "resume")
        return run
    if not (waiting := waiting_steps(session, run, node)):
        what = f"The run {run.name} is not suspended and has no step" if node is None else f"{node} is no step"
        raise ConflictError(f"{what} that waits to be resumed.")
    _check_completeness(waiting, parameters)
    _check_values(waiting, parameters)
    for step in waiting:
        step.resume_with = {**(step.supplied or {}), **parameters}
        _announce(session, run, "resumed", f"{actor.username} resumed {step.label}.", step.node_id)
        _audit(session, actor, run, "approve", task=step.label)
    return run


def supply_outputs(session: Session, actor: Actor, reference: str, node: str, parameters: Mapping[str, str]) -> Run:
    """The suspend step goes on waiting, and has these values once somebody resumes it."""
    run = _unfinished(session, actor, reference)
    if not (waiting := waiting_steps(session, run, node)):
        raise ConflictError(f"{node} is no step that waits to be resumed.")
    _check_values(waiting, parameters)
    for step in waiting:
        step.supplied = {**(step.supplied or {}), **parameters}
        message = f"{actor.username} gave {step.label} a value for {', '.join(parameters)}."
        _announce(session, run, "supplied", message, step.node_id)
        _audit(session, actor, run, "supply", task=step.label)
    return run


def answer_step(session: Session, step: RunNode, values: Mapping[str, str], message: str | None = None) -> None:
    """Resumes a step that waits for the platform, and not for a person. Its run must be locked."""
    run = session.get_one(Run, step.run_id, populate_existing=True)
    step.resume_with = dict(values)
    run.wanted_revision += 1
    record(
        session, run.id, run.attempt, [Entry("resumed", utc_now(), message, node_id=step.node_id)] if message else []
    )
    notify_after_commit(session, DRIVERS)


def waiting_steps(session: Session, run: Run, node: str | None = None) -> list[RunNode]:
    steps = nodes_of(run).filter_by(type=str(NodeType.SUSPEND))
    candidates = session.scalars(steps).all() if node is None else find_nodes(session, run, node)
    return [each for each in candidates if _awaits_resuming(each) and not duty_of(each.details.get("inputs"))]


def retry_run(session: Session, actor: Actor, reference: str) -> Run:
    """Run again what failed and what it held back. What succeeded is kept."""
    run = locked_run(session, actor, reference)
    require_cluster(session, run.project, run.cluster.name)
    if run.workflow_phase not in UNSUCCESSFUL:
        advice = "Resubmit it to run it anew" if run.finished_at else "Wait for its end, or stop it"
        raise ConflictError(f"The run {run.name} is {run.phase}, and only one that failed can be retried. {advice}.")
    require_artifacts(session, run, "A retry would go on from them, so resubmit the run instead.")
    nodes = load_state(session, run).nodes
    on_kubernetes = run.cluster.kind == KUBERNETES
    reopening = Reopening(replaced=nodes) if on_kubernetes and not _has_status(session, run) else reopen(nodes)
    replaced = set(reopening.replaced)
    run.revision += 1
    update_nodes(session, run.id, run.revision, reopening.changed)
    update_nodes(session, run.id, run.revision, reopening.replaced, replaced=True)
    forget_metrics(session, run.id, {node.number for node in nodes if not node.finished or node in replaced})
    kept = [node for node in nodes if node not in replaced and node.type in TASK_TYPES]
    run.attempt += 1
    run.phase = run.workflow_phase = str(Phase.PENDING)
    run.message, run.suspended, run.task_count, run.ended_task_count = "", False, len(kept), len(kept)
    run.reason = run.cause = run.next_step = run.cause_node_id = None
    run.shutdown = run.shutdown_at = run.finished_at = run.driver = None
    _announce(session, run, "retried", f"{actor.username} retried the run, keeping {len(kept)} of its tasks.")
    _audit(session, actor, run, "retry", attempt=run.attempt)
    if on_kubernetes:
        requeue(session, run)
    if kept and (loss := loss_of_claims(session, run)):
        text = f"{loss}, so what the kept tasks wrote there is gone."
        record(
            session,
            run.id,
            run.attempt,
            [Entry("warning", utc_now(), text, "warning", next_step="Resubmit it if that is needed.")],
        )
    forget_expiry(session, run)
    return run


def _has_status(session: Session, run: Run) -> bool:
    """Argo can go on only from its own last status, which is lost if the Workflow was deleted unseen."""
    stored = session.get(RunWorkflow, run.id)
    return bool(stored and stored.packed_status)


def loss_of_claims(session: Session, run: Run) -> str | None:
    document = stored_document(session, run)
    spec = effective_spec(normalized(document.workflow), Library(map(normalized, document.library)))
    if not spec.get("volumeClaimTemplates"):
        return None
    if drops_claims_on_failure(spec):
        return "Its `volumeClaimGC` removed its claims when it ended"
    if lost_at(session, run.id, "scratch"):
        return "The project's cleanup removed its claims"
    stored = session.get(RunWorkflow, run.id)
    return "Its claims were removed from the cluster with its Workflow" if stored and stored.removed_at else None


def locked_run(session: Session, actor: Actor, reference: str) -> Run:
    run = require_run(session, actor, reference, "developer")
    session.refresh(run, with_for_update={"of": Run})
    require_not_deleted(session, run)
    return run


def _unfinished(session: Session, actor: Actor, reference: str) -> Run:
    run = locked_run(session, actor, reference)
    if run.finished_at:
        raise ConflictError(f"The run {run.name} has already ended as {run.phase}.")
    return run


def _awaits_resuming(node: RunNode) -> bool:
    return node.type == NodeType.SUSPEND and node.phase == Phase.RUNNING and node.resume_with is None


def _check_completeness(steps: list[RunNode], values: Mapping[str, str]) -> None:
    for step in steps:
        try:
            supply(step.details.get("outputs"), {**(step.supplied or {}), **values})
        except SetupError as error:
            why = error.diagnosis
            raise InvalidInputError(f"{step.label} cannot go on: {why.cause}. {why.next_step}") from None


def _check_values(steps: list[RunNode], values: Mapping[str, str]) -> None:
    choices: dict[str, list[str]] = {}
    for step in steps:
        inputs = {each["name"]: each for each in step.details.get("inputs", {}).get("parameters", [])}
        for output in step.details.get("outputs", {}).get("parameters", []):
            choices[output["name"]] = output.get("enum") or inputs.get(output["name"], {}).get("enum", [])
    for name, value in values.items():
        if name not in choices:
            raise InvalidInputError(f"No waiting step takes {name!r}. They take: {', '.join(choices) or 'nothing'}.")
        if choices[name] and value not in choices[name]:
            raise InvalidInputError(f"{name} must be one of: {', '.join(choices[name])}.")


def _audit(session: Session, actor: Actor, run: Run, verb: str, **details: object) -> None:
    record_change(session, actor, f"run.{verb}", run.name, run.project_id, run=run.uid, **details)


def _announce(session: Session, run: Run, kind: str, message: str, node_id: str | None = None) -> None:
    run.wanted_revision += 1
    record(session, run.id, run.attempt, [Entry(kind, utc_now(), message, node_id=node_id)])
    notify_after_commit(session, DRIVERS)
