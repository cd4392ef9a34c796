"""The gateway to the home folder, with or without a server on it."""

import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, closing, contextmanager
from typing import Any

from cubeyard.workflow.reading import read_documents
from myapp.accounts.actors import home_admin
from myapp.cli.runs.gateway import Action, RunFilter, RunRequest, Shell
from myapp.cli.stand_in import StandIn
from myapp.clusters.models import KUBERNETES
from myapp.compute.workloads import Stdin
from myapp.home import open_home
from myapp.leases.status import watch_is_running
from myapp.projects.applying import checked_objects
from myapp.projects.objects import save_object
from myapp.runs import steering
from myapp.runs.artifacts import open_artifact
from myapp.runs.documents import workflow_with_status
from myapp.runs.driving.standing_in import standing_in
from myapp.runs.following import LOG_POLL_SECONDS, RunFollower
from myapp.runs.listing import RunSearch, find_runs
from myapp.runs.models import RunEvent, RunNode
from myapp.runs.preparing import Submission
from myapp.runs.presenting import event_view, node_summary, node_view, run_summary, run_view, submitted_view
from myapp.runs.queries import events_of, require_run
from myapp.runs.queueing.destinations import Destination
from myapp.runs.retention.expiry import explaining_expiry
from myapp.runs.selecting import require_node, select_nodes
from myapp.runs.submitting import Checked, check_submission, submit_run
from myapp.runs.views import (
    Direction,
    EventView,
    NodeSummary,
    NodeView,
    RunSummary,
    RunUpdate,
    RunView,
    StreamQuery,
    SubmittedRun,
)
from myapp.settings import Settings
from myapp.tuning.in_pipelines.standing_in import Attendant
from myapp.wake import CHANGES, DRIVERS, LEADER

_GATHERING_SECONDS = 0.03
"""Changes pile up for this long, so that following takes little from a driver in the same process."""


class HomeGateway:
    def __init__(self, settings: Settings) -> None:
        self._installation = open_home(settings)
        self._read, self._write = self._installation.database.read, self._installation.database.write
        with self._read() as session:
            self._actor = home_admin(session)

    def submit(self, request: RunRequest) -> SubmittedRun:
        documents = read_documents(request.workflow.data, request.workflow.name)
        supplied = [each for file in request.supplied for each in read_documents(file.data, file.name)]
        submission = Submission(documents, supplied, request.parameters)
        destination = Destination(request.cluster, tuple(request.groups), request.priority)
        with self._read() as session:
            checked = check_submission(
                session, self._actor, submission, request.project, destination, request.experiment
            )
        return self._submit(checked, request.idempotency_key)

    def resubmit(self, run: str, parameters: Mapping[str, str], idempotency_key: str | None) -> SubmittedRun:
        from myapp.pipelines.repeating import check_repetition  # slow to import, and only this command needs it

        with self._read() as session:
            checked = check_repetition(session, self._installation.cipher, self._actor, run, parameters)
        return self._submit(checked, idempotency_key)

    def _submit(self, checked: Checked, key: str | None) -> SubmittedRun:
        with self._write() as session:
            made = submit_run(session, self._installation.cipher, self._actor, checked, idempotency_key=key)
            return submitted_view(session, made)

    def steer(self, run: str, action: Action) -> RunView:
        with self._write() as session:
            match action:
                case "stop" | "terminate":
                    changed = steering.stop_run(session, self._actor, run, "Stop" if action == "stop" else "Terminate")
                case "suspend":
                    changed = steering.suspend_run(session, self._actor, run)
                case "retry":
                    changed = steering.retry_run(session, self._actor, run)
            return run_view(session, changed)

    def resume(self, run: str, task: str | None, parameters: Mapping[str, str]) -> RunView:
        with self._write() as session:
            return run_view(session, steering.resume_run(session, self._actor, run, task, parameters))

    def runs(self, wanted: RunFilter, limit: int) -> list[RunSummary]:
        with self._read() as session:
            return [run_summary(run) for run in find_runs(session, self._actor, RunSearch(**vars(wanted)), limit)]

    def run(self, run: str) -> RunView:
        with self._read() as session:
            return run_view(session, require_run(session, self._actor, run))

    def workflow(self, run: str) -> dict[str, Any]:
        with self._read() as session:
            return workflow_with_status(session, require_run(session, self._actor, run))

    def nodes(self, run: str, task: str | None = None, attempt: int | None = None) -> list[NodeSummary]:
        with self._read() as session:
            found = select_nodes(require_run(session, self._actor, run), task, attempt)
            return [node_summary(node) for node in session.scalars(found.order_by(RunNode.number))]

    def node(self, run: str, node: NodeSummary) -> NodeView:
        with self._read() as session:
            found = require_run(session, self._actor, run)
            return node_view(found, require_node(session, found, node.id, node.attempt))

    def events(self, run: str, node_id: str | None) -> Iterator[EventView]:
        with self._read() as session:
            found = events_of(require_run(session, self._actor, run), node_id).order_by(RunEvent.id)
            return iter([event_view(event) for event in session.scalars(found)])

    def follow(self, run: str, query: StreamQuery) -> Generator[RunUpdate, None, None]:
        with ExitStack() as stack:
            changes = stack.enter_context(closing(self._installation.wake.listen(CHANGES)))
            with self._read() as session:
                found = require_run(session, self._actor, run)
                follower = RunFollower(self._installation, session, found, query)
            moving = query.follow and found.finished_at is None
            driver = stack.enter_context(standing_in(self._installation, found)) if moving else None
            studies = stack.enter_context(closing(Attendant(self._installation, found.id if moving else None)))
            steps = StandIn(self._installation)
            while True:
                with self._read() as session:
                    update = follower.advance(session)
                if update:
                    yield update
                if follower.ended:
                    studies.finish()
                    return
                studies.look()
                steps.look()
                if driver and driver.done():
                    driver.result()
                if not follower.behind:
                    time.sleep(_GATHERING_SECONDS)
                    changes.wait(LOG_POLL_SECONDS if "logs" in query.include else 1)

    def is_unattended(self, run: str) -> bool:
        with self._read() as session:
            found, wake = require_run(session, self._actor, run), self._installation.wake
        if found.finished_at or watch_is_running(self._installation):
            return False
        if found.cluster.kind == KUBERNETES:
            return not wake.has_listeners(LEADER)
        return not (found.driver and wake.is_listening(DRIVERS, found.driver))

    @contextmanager
    def artifact(
        self, run: str, node: NodeSummary | None, direction: Direction, name: str
    ) -> Iterator[tuple[str, Iterator[bytes]]]:
        with self._read() as session:
            found = require_run(session, self._actor, run)
            owner = require_node(session, found, node.id, node.attempt) if node else None
            values = owner.details.get(direction) if owner else found.outputs
            with explaining_expiry(session, found):
                download = open_artifact(self._installation.storage, found.project_id, values, name)
        yield download.file_name, download.blocks

    def shell(
        self, run: str, node: NodeSummary, container: str | None, command: Sequence[str], *, tty: bool, stdin: Stdin
    ) -> AbstractAsyncContextManager[Shell]:
        from myapp.runs.kubernetes.terminals import TerminalRequest, check_terminal, open_terminal

        request = TerminalRequest(run, node.id, container, command, tty, stdin)
        with self._read() as session:
            terminal = check_terminal(session, self._actor, request)
        return open_terminal(self._installation, terminal)

    def apply(self, project: str, data: bytes) -> tuple[list[str], list[str]]:
        with self._read() as session:
            documents, warnings = checked_objects(session, self._actor, project, data)
        with self._write() as session:
            saved = [save_object(session, self._installation.cipher, self._actor, project, one) for one in documents]
        return [f"{one.kind}/{one.name}" for one in saved], list(map(str, warnings))

    def close(self) -> None:
        self._installation.close()
