"""One run in the hands of a driver: its engine, and the storing of what the engine changes."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, cast

from sqlalchemy import Table, bindparam, select, update
from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library
from cubeyard.workflow.models import Workflow
from cubeyard.workflow.normalizing import normalized
from myapp.cipher import Cipher
from myapp.database import utc_now
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.engine import Engine, Turn
from myapp.engine.events import Event, Resumed, Steered
from myapp.engine.graph import Changes
from myapp.engine.pods import claim_volumes
from myapp.engine.state import UNSUCCESSFUL, Node, NodeType, Phase
from myapp.runs.documents import stored_document
from myapp.runs.driving.objects import RunObjects, claim_folder
from myapp.runs.models import Run, RunNode
from myapp.runs.records import insert_nodes, label_of, load_state, update_nodes
from myapp.runs.timeline import entry_for, failure_of, record, waiting_sentence

_RUNS = cast(Table, Run.__table__)
_UPDATE_RUN = update(_RUNS).where(_RUNS.c.id == bindparam("of_run"), _RUNS.c.driver == bindparam("of_driver"))


class LostRunError(Exception):
    """The run was deleted, or another driver has it."""


class DrivenRun:
    def __init__(self, session: Session, cipher: Cipher, run: Run, wake: Callable[["DrivenRun"], None]) -> None:
        self.id, self.uid, self.name, self.trace_id = run.id, run.uid, run.name, run.trace_id
        self.project_id, self.cluster_id, self.priority = run.project_id, run.cluster_id, run.priority
        self.artifact_folder = run.artifact_folder
        self.wanted_revision = run.wanted_revision
        self._driver, self._revision, self._stored_nodes = run.driver, run.revision, run.next_node_number
        self._wake = wake
        self._inbox: list[Event] = []
        document = stored_document(session, run)
        workflow = cast(Workflow, normalized(document.workflow))
        self.namespace = workflow["metadata"]["namespace"]
        self.objects = RunObjects(document, run.project_id, run.creator_id, cipher)
        self.state = load_state(session, run)
        self.begun = {node.task_id for node in self.state.nodes if node.task_id and not node.finished}
        """The tasks that an earlier driver may have started."""
        library = Library(map(normalized, document.library))
        self.engine = Engine(workflow, library, self.objects.config_maps(session), self.state, utc_now())
        for volume in claim_volumes(self.name, self.engine.spec):
            folder = claim_folder(f"run-{self.uid}", volume["name"])
            self.objects.own_claims[volume["persistentVolumeClaim"]["claimName"]] = folder
        self._unchanged = {
            name: getattr(run, name) or {} for name in ("labels", "annotations", "outputs", "parameters")
        }
        self._take_approvals(session)

    def tell(self, event: Event, *, wake: bool = True) -> None:
        self._inbox.append(event)
        if wake:
            self._wake(self)

    def take_wishes(self, session: Session) -> None:
        run = session.get_one(Run, self.id)
        self.wanted_revision = run.wanted_revision
        self.tell(Steered(run.suspended, run.shutdown, run.shutdown_at))
        self._take_approvals(session)

    def turn(self, now: datetime) -> Turn:
        events, self._inbox = self._inbox, []
        return self.engine.turn(events, now)

    def store(self, session: Session, changes: Changes) -> None:
        if not changes.nodes and not changes.transitions:
            return
        state, graph = self.state, self.engine.graph
        if state.finished_at and graph.tasks_done < graph.tasks:
            raise RuntimeError(f"it would end while tasks are under way ({state.message})")
        self._revision += 1
        row = {"of_run": self.id, "of_driver": self._driver, **self._summary()}
        if not session.connection().execute(_UPDATE_RUN, row).rowcount:
            raise LostRunError
        new = [node for node in changes.nodes.values() if node.number >= self._stored_nodes]
        old = [node for node in changes.nodes.values() if node.number < self._stored_nodes]
        insert_nodes(session, self.id, self._revision, state.attempt, new, self.label)
        update_nodes(session, self.id, self._revision, old)
        self._stored_nodes = state.next_number
        culprit = graph[state.culprit_id] if state.culprit_id else None
        entries = (entry_for(transition, state, self.label, culprit) for transition in changes.transitions)
        record(session, self.id, state.attempt, filter(None, entries))

    def label(self, node: Node) -> str:
        return label_of(node, self.engine.graph.__getitem__, self.name)

    def _summary(self) -> dict[str, Any]:
        state, graph = self.state, self.engine.graph
        node, why = self._cause()
        stuck = state.phase is Phase.RUNNING and node is not None and node.phase is Phase.PENDING and not graph.running
        summary: dict[str, Any] = {
            "revision": self._revision,
            "phase": str(Phase.PENDING if stuck else state.phase),
            "workflow_phase": str(state.phase),
            "message": state.message,
            "reason": why and why.reason,
            "cause": why and why.cause,
            "next_step": why and why.next_step,
            "cause_node_id": node and node.id,
            "task_count": graph.tasks,
            "ended_task_count": graph.tasks_done,
            "next_node_number": state.next_number,
            "started_at": state.started_at,
            "finished_at": state.finished_at,
        }
        present = {"labels": self.engine.labels, "annotations": self.engine.annotations, "outputs": state.outputs}
        present["parameters"] = state.parameters
        summary |= {name: value for name, value in present.items() if value != self._unchanged[name]}
        self._unchanged = cast(dict[str, Any], present)
        return summary | ({"driver": None} if state.finished_at else {})

    def _cause(self) -> tuple[Node | None, Diagnosis | None]:
        """Why the run failed, or the oldest wait in it."""
        state, graph = self.state, self.engine.graph
        if state.phase in UNSUCCESSFUL:
            culprit = graph[state.culprit_id] if state.culprit_id else None
            return culprit, failure_of(state, self.label, culprit)
        node = next(iter(graph.waiting.values()), None)
        if why := node.diagnosis if node else state.diagnosis:
            sentence = waiting_sentence(self.label(node) if node else "The run", why)
            return node, Diagnosis(why.reason, sentence, why.next_step)
        return None, None

    def _take_approvals(self, session: Session) -> None:
        if any(node.type is NodeType.SUSPEND for node in self.engine.graph.waiting.values()):
            query = select(RunNode.node_id, RunNode.resume_with).filter_by(run_id=self.id, finished_at=None)
            for node_id, values in session.execute(query.where(RunNode.resume_with.is_not(None))):
                self.tell(Resumed(node_id, values or {}))
