"""One run in the hands of a driver: its engine, and the news that waits for its next turn."""

from collections.abc import Callable
from datetime import datetime
from typing import cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library
from cubeyard.workflow.models import Workflow
from cubeyard.workflow.normalizing import normalized
from myapp.cipher import Cipher
from myapp.database import utc_now
from myapp.engine.engine import Engine, Turn
from myapp.engine.events import Event, Resumed, Steered
from myapp.engine.graph import Changes
from myapp.engine.pods import claim_volumes
from myapp.engine.state import NodeType
from myapp.projects.made import claim_folder
from myapp.runs.documents import stored_document
from myapp.runs.driving.objects import RunObjects
from myapp.runs.models import Run, RunNode
from myapp.runs.recorder import RunRecorder
from myapp.runs.records import load_state


class DrivenRun:
    def __init__(self, session: Session, cipher: Cipher, run: Run, wake: Callable[["DrivenRun"], None]) -> None:
        self.id, self.uid, self.name, self.trace_id = run.id, run.uid, run.name, run.trace_id
        self.project_id, self.cluster_id, self.priority = run.project_id, run.cluster_id, run.priority
        self.artifact_folder = run.artifact_folder
        self.wanted_revision = run.wanted_revision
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
        self._config_maps = self.objects.config_maps(session)
        self.engine = Engine(workflow, library, self._config_maps, self.state, utc_now())
        for volume in claim_volumes(self.name, self.engine.spec):
            folder = claim_folder(f"run-{self.uid}", volume["name"])
            self.objects.own_claims[volume["persistentVolumeClaim"]["claimName"]] = folder
        self._recorder = RunRecorder(run, self.state, self.engine.graph)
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

    def reread_config_maps(self, session: Session) -> None:
        self._config_maps.clear()
        self._config_maps.update(self.objects.config_maps(session))

    def turn(self, now: datetime) -> Turn:
        events, self._inbox = self._inbox, []
        return self.engine.turn(events, now)

    def store(self, session: Session, changes: Changes) -> None:
        self._recorder.store(session, changes, self.engine.labels, self.engine.annotations)

    def _take_approvals(self, session: Session) -> None:
        if any(node.type is NodeType.SUSPEND for node in self.engine.graph.waiting.values()):
            query = select(RunNode.node_id, RunNode.resume_with).filter_by(run_id=self.id, finished_at=None)
            for node_id, values in session.execute(query.where(RunNode.resume_with.is_not(None))):
                self.tell(Resumed(node_id, values or {}))
