"""One run in the hands of a cluster's watcher: its Workflow as last seen, and the storing of what that says."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any, cast

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.normalizing import normalized
from myapp.compute.kubernetes.causes import explain_message
from myapp.compute.kubernetes.resources import KubeObject
from myapp.compute.kubernetes.workflows.editing import Approvals, awaits_resuming
from myapp.compute.kubernetes.workflows.nodes import ReportedNodes, moment
from myapp.compute.kubernetes.workflows.packing import Status, pack, unpacked_status
from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.graph import Changes, Graph
from myapp.engine.state import ACTIVE, UNSUCCESSFUL, NodeType, Phase
from myapp.runs.documents import stored_document
from myapp.runs.kubernetes import wording
from myapp.runs.kubernetes.gangs.conducting import Conductor
from myapp.runs.kubernetes.launching import as_submitted
from myapp.runs.kubernetes.logs import LogArchiver
from myapp.runs.kubernetes.mirroring import NodeMirror, Sighting, TaskLogs
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.kubernetes.observing import Observer
from myapp.runs.labels import index_labels
from myapp.runs.metrics.storing import note_metrics
from myapp.runs.models import Run, RunNode
from myapp.runs.queueing.models import RunPlacement
from myapp.runs.recorder import RunRecorder
from myapp.runs.records import load_state
from myapp.wake import DRIVERS

_CONTROLLER_PATIENCE = timedelta(seconds=15)
_NOT_THE_USERS = ("cubeyard/", "workflows.argoproj.io/")


class MirroredRun:
    def __init__(self, session: Session, run: Run, stored: RunWorkflow, logs: LogArchiver, gangs: Conductor) -> None:
        self.id, self.uid, self.name = run.id, run.uid, run.name
        self._gangs = gangs
        self.state = load_state(session, run)
        self.launched = stored.uid is not None and stored.attempt == run.attempt
        """Whether this attempt's Workflow is known to have been in the cluster."""
        self.workflow: KubeObject | None = None
        self.status: Status = {"nodes": {}}
        self.trouble: Diagnosis | None = None
        """Why the Workflow cannot be made or steered at present."""
        self.verdict: Diagnosis | None = None
        """Why the run must end without Argo's word."""
        self.left_metrics = False
        self._graph = Graph(run.name, self.state, lambda _: None)
        self._recorder = RunRecorder(run, self.state, self._graph)
        document = stored_document(session, run)
        spec = effective_spec(normalized(document.workflow), Library(map(normalized, document.library)))
        templates = {each["name"]: each for each in spec.get("templates", [])}
        self._mirror = NodeMirror(
            run.name,
            self.state,
            self._graph,
            templates,
            TaskLogs(partial(logs.archived, run.id), logs.tail, logs.events),
        )
        self._sets_own_metadata = "workflowMetadata" in spec
        self._nodes = ReportedNodes({})
        self._answer: KubeObject | None = None
        self._labels: dict[str, str] = {}
        self._ignored_since: datetime | None = None
        self._patience_ends: datetime | None = None
        self._has_old_cause = run.reason is not None
        """An earlier watcher stored a wait, which may be over."""
        self._warned_of_offloading = False
        self.take_wishes(session)

    @property
    def next_look(self) -> datetime | None:
        return min(filter(None, (self._mirror.held_until, self._patience_ends)), default=None)

    def take_wishes(self, session: Session) -> None:
        run, state = session.get_one(Run, self.id), self.state
        self.row, self.wanted_revision = run, run.wanted_revision
        state.suspended, state.shutdown, state.shutdown_at = run.suspended, run.shutdown, run.shutdown_at
        self._parked = session.get_one(RunPlacement, self.id).parked_at is not None
        """It gave its quota back while it waited for a person, and must not go on before the queue says so."""
        waiting = select(RunNode.node_id, RunNode.resume_with).filter_by(run_id=self.id, finished_at=None)
        steps = session.execute(waiting.filter_by(type=str(NodeType.SUSPEND)).where(RunNode.resume_with.is_not(None)))
        self._approvals: Approvals = {node_id: values or {} for node_id, values in steps}

    def unmet_wishes(self) -> dict[str, object]:
        """What the Workflow's spec must still be told. A shutdown is never taken back."""
        state, spec = self.state, (self._answer or self.workflow or {}).get("spec")
        wishes: dict[str, object] = {}
        may_go_on = state.shutdown or not self._parked
        if spec is None or (bool(spec.get("suspend")) != state.paused and (state.paused or may_go_on)):
            wishes["suspend"] = state.paused
        if state.shutdown and (spec or {}).get("shutdown") not in (state.shutdown, "Terminate"):
            wishes["shutdown"] = state.shutdown
        return wishes

    def unmet_approvals(self) -> Approvals:
        if self._parked or not self._approvals:
            return {}
        answered = unpacked_status(self._answer or {})
        known = {"nodes": self.status["nodes"] | answered["nodes"]}
        return {step: values for step, values in self._approvals.items() if awaits_resuming(known, step)}

    def note_answer(self, workflow: KubeObject) -> None:
        """What a request made of the Workflow. It is not repeated while the informer's news of it is on the way."""
        self._answer = workflow

    def see(self, workflow: KubeObject) -> None:
        self.workflow, self.status, self._answer = workflow, unpacked_status(workflow), None
        self._as_submitted: Status = as_submitted(self.status, self.row)
        self._nodes = ReportedNodes(self._as_submitted["nodes"])

    def store(self, session: Session, observer: Observer, outage: Diagnosis | None, now: datetime) -> None:
        state, graph = self.state, self._graph
        before = (state.phase, state.message, state.diagnosis, state.outputs)
        if self.workflow and not self.launched:
            self.launched = True
            uid = self.workflow["metadata"]["uid"]
            self._note(session, uid=uid, attempt=state.attempt, packed_status=None, removed_at=None)
        phase = Phase(self.status.get("phase") or Phase.PENDING)
        if self.workflow:
            self._follow(session, observer, phase, now)
        own_wait = self._own_wait(phase, now)
        if phase not in ACTIVE and self._mirror.held_until is None:
            self._end_as_reported(phase, now)
        elif phase in ACTIVE and (verdict := self.verdict or self._stopped_unanswered(own_wait)):
            self._mirror.end_the_rest(now, verdict)
            graph.end_run(now, Phase.FAILED if verdict.reason == "Stopped" else Phase.ERROR, verdict.cause, verdict)
        else:
            self._explain_wait(outage or self.trouble or own_wait, now)
        changes, graph.changes = graph.changes, Changes()
        moved = self._has_old_cause or before != (state.phase, state.message, state.diagnosis, state.outputs)
        self._has_old_cause = False
        self._recorder.store(session, changes, self._merged("labels"), self._merged("annotations"), anyway=moved)
        self._note_results(session, changes)

    def _follow(self, session: Session, observer: Observer, phase: Phase, now: datetime) -> None:
        state, graph = self.state, self._graph
        if state.phase is Phase.PENDING and (phase is Phase.RUNNING or (phase not in ACTIVE and self._nodes.by_id)):
            state.phase, state.diagnosis = Phase.RUNNING, None
            state.started_at = moment(self.status.get("startedAt"), now, self.row.created_at)
            graph.note("started", state.started_at, None)
        state.message = self.status.get("message", "")
        state.outputs = self._as_submitted.get("outputs") or {}
        if self.status.get("offloadNodeStatusVersion") and not self._warned_of_offloading:
            self._warned_of_offloading = True
            graph.note("warning", now, None, wording.NODES_OFFLOADED)
        seen = Sighting(self._nodes, now, completed=phase not in ACTIVE)
        self._mirror.add_newcomers(seen)
        # The run's start goes on the timeline before the observer writes of its pods.
        if any(each.node is None for each in graph.changes.transitions):
            changes, graph.changes = graph.changes, Changes()
            self._recorder.store(session, changes, self._merged("labels"), self._merged("annotations"))
        unfinished = (node for node in graph if not node.finished and node.type in (NodeType.POD, NodeType.HTTP))
        self._labels = {node.id: self._labels.get(node.id) or self._recorder.label(node) for node in unfinished}
        pods = observer.explain(session, self.row, self._labels, now)
        ended = {
            key: reported.get("message", "")
            for key, reported in ((key, self._nodes.by_id.get(key, {})) for key in pods)
            if seen.completed or reported.get("phase", Phase.PENDING) not in ACTIVE
        }
        seen.pods = pods | self._gangs.follow(session, self.id, pods, ended, now)
        self._mirror.follow(seen)

    def _own_wait(self, phase: Phase, now: datetime) -> Diagnosis | None:
        if self.workflow is None or self.status.get("phase"):
            self._ignored_since = self._patience_ends = None
            message = self.state.message
            return explain_message(phase, message) if phase is Phase.PENDING and message else None
        self._ignored_since = self._ignored_since or now
        end = self._ignored_since + _CONTROLLER_PATIENCE
        self._patience_ends = end if now < end else None
        return None if self._patience_ends else wording.NO_CONTROLLER

    def _stopped_unanswered(self, wait: Diagnosis | None) -> Diagnosis | None:
        """With no controller, nobody else would end it."""
        return wording.stopped(self.state.shutdown) if wait == wording.NO_CONTROLLER and self.state.shutdown else None

    def _explain_wait(self, why: Diagnosis | None, now: datetime) -> None:
        if why and why.reason != (self.state.diagnosis and self.state.diagnosis.reason):
            self._graph.explain(now, None, why)
        self.state.diagnosis = why

    def _end_as_reported(self, phase: Phase, now: datetime) -> None:
        state, graph = self.state, self._graph
        message, why = self.status.get("message", ""), None
        if phase in UNSUCCESSFUL:
            self._mirror.end_the_rest(now, wording.stopped(state.shutdown) if state.shutdown else wording.OUTLIVED)
            root = graph.named(self.name)
            hooks = [part for part in graph.parts(root) if part.hooked] if root else []
            failed = next((node for node in (root, *hooks) if node and node.unsuccessful), None)
            why = wording.failure(phase, message)
            if failed and not (why and why.reason == "Stopped"):
                state.culprit_id, why = failed.culprit_id or failed.id, failed.diagnosis or why
        else:
            self._mirror.end_the_rest(now, None)
        last = max((node.finished_at for node in graph if node.finished_at), default=self.row.created_at)
        graph.end_run(moment(self.status.get("finishedAt"), now, last), phase, message, why)

    def _note_results(self, session: Session, changes: Changes) -> None:
        ended = {each.node for each in changes.transitions if each.node and each.step == "ended"}
        run_moved = any(each.node is None for each in changes.transitions)
        self.left_metrics = note_metrics(session, self.id, ended) or (run_moved and self.state.attempt > 1)
        if self._sets_own_metadata and changes.transitions:
            index_labels(session, self.id, self._merged("labels"))
        if self.state.finished_at:
            if self.state.phase in UNSUCCESSFUL and self.status["nodes"]:
                self._note(session, packed_status=pack(self.status))
            notify_after_commit(session, DRIVERS)  # its share of the quota is free

    def _merged(self, kind: str) -> Mapping[str, str]:
        own = cast(dict[str, str], getattr(self.row, kind))
        if not (self._sets_own_metadata and self.workflow):
            return own
        theirs = self.workflow["metadata"].get(kind) or {}
        return own | {name: value for name, value in theirs.items() if not name.startswith(_NOT_THE_USERS)}

    def _note(self, session: Session, **columns: Any) -> None:
        session.execute(update(RunWorkflow).filter_by(run_id=self.id).values(columns))
