"""Stores what has changed in a run: its row, its nodes and its timeline. Both backends write through here."""

from collections.abc import Mapping
from typing import Any, cast

from sqlalchemy import Table, bindparam, update
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import Diagnosis
from myapp.engine.graph import Changes, Graph
from myapp.engine.state import UNSUCCESSFUL, Node, Phase, RunState
from myapp.runs.milestones import announce_tasks
from myapp.runs.models import Run
from myapp.runs.records import insert_nodes, label_of, update_nodes
from myapp.runs.timeline import entry_for, failure_of, record, waiting_sentence

_RUNS = cast(Table, Run.__table__)
_UPDATE_RUN = update(_RUNS).where(_RUNS.c.id == bindparam("of_run"), _RUNS.c.driver == bindparam("of_driver"))


class LostRunError(Exception):
    """The run was deleted, or another driver has it."""


class RunRecorder:
    def __init__(self, run: Run, state: RunState, graph: Graph) -> None:
        self._id, self._name, self._state, self._graph = run.id, run.name, state, graph
        self._driver, self._revision, self._stored_nodes = run.driver, run.revision, run.next_node_number
        self._unchanged = {
            name: getattr(run, name) or {} for name in ("labels", "annotations", "outputs", "parameters")
        }

    def store(
        self,
        session: Session,
        changes: Changes,
        labels: Mapping[str, str],
        annotations: Mapping[str, str],
        *,
        anyway: bool = False,
    ) -> None:
        """`anyway` is for a change of the run's own state that made no transition."""
        if not (anyway or changes.nodes or changes.transitions):
            return
        state, graph = self._state, self._graph
        if state.finished_at and graph.tasks_done < graph.tasks:
            raise RuntimeError(f"it would end while tasks are under way ({state.message})")
        self._revision += 1
        row = {"of_run": self._id, "of_driver": self._driver, **self._summary(labels, annotations)}
        if not session.connection().execute(_UPDATE_RUN, row).rowcount:
            raise LostRunError
        new = [node for node in changes.nodes.values() if node.number >= self._stored_nodes]
        old = [node for node in changes.nodes.values() if node.number < self._stored_nodes]
        insert_nodes(session, self._id, self._revision, state.attempt, new, self.label)
        update_nodes(session, self._id, self._revision, old)
        self._stored_nodes = state.next_number
        announce_tasks(session, self._id, changes.nodes.values())
        culprit = graph[state.culprit_id] if state.culprit_id else None
        entries = (entry_for(transition, state, self.label, culprit) for transition in changes.transitions)
        record(session, self._id, state.attempt, filter(None, entries))

    def label(self, node: Node) -> str:
        return label_of(node, self._graph.__getitem__, self._name)

    def _summary(self, labels: Mapping[str, str], annotations: Mapping[str, str]) -> dict[str, Any]:
        state, graph = self._state, self._graph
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
        present = {"labels": labels, "annotations": annotations, "outputs": state.outputs}
        present["parameters"] = state.parameters
        summary |= {name: value for name, value in present.items() if value != self._unchanged[name]}
        self._unchanged = cast(dict[str, Any], present)
        return summary | ({"driver": None} if state.finished_at else {})

    def _cause(self) -> tuple[Node | None, Diagnosis | None]:
        """Why the run failed, or the oldest wait in it."""
        state, graph = self._state, self._graph
        if state.phase in UNSUCCESSFUL:
            culprit = graph[state.culprit_id] if state.culprit_id else None
            return culprit, failure_of(state, self.label, culprit)
        node = None if state.diagnosis else next(iter(graph.waiting.values()), None)
        if why := node.diagnosis if node else state.diagnosis:
            sentence = waiting_sentence(self.label(node) if node else "The run", why)
            return node, Diagnosis(why.reason, sentence, why.next_step)
        return None, None
