"""Routes to the pod of a task on Kubernetes."""

from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from pydantic import Field
from sqlalchemy import select
from starlette.websockets import WebSocket

from myapp.compute.workloads import Stdin
from myapp.errors import NotFoundError
from myapp.home import Installation
from myapp.rest import Call, Input, Router, View
from myapp.rest.sockets import Socket
from myapp.runs.api.conversing import converse
from myapp.runs.api.reading import AttemptQuery
from myapp.runs.kubernetes.logs.containers import container_state, task_containers
from myapp.runs.kubernetes.observing.models import ClusterEvent
from myapp.runs.kubernetes.task_pods import may_enter, pod_of
from myapp.runs.queries import require_run
from myapp.runs.selecting import require_node

if TYPE_CHECKING:
    from myapp.runs.kubernetes.terminals import Terminal

router = Router("Runs")
_MOST_EVENTS = 200
_USUAL_ORDER = ("Scheduled", "Pulling", "Pulled", "Created", "Started")


class PodContainerView(View):
    name: str
    running: bool


class PodEventView(View):
    """In Kubernetes' own words."""

    last_at: datetime
    is_warning: bool
    reason: str
    message: str
    container: str
    """Empty if it is about the whole pod."""
    count: int


class PodView(View):
    name: str
    namespace: str
    host: str | None
    """The Kubernetes node that it was given."""
    phase: str
    deleted_at: datetime | None
    containers: list[PodContainerView]
    """Without Argo's own."""
    events: list[PodEventView]
    """The newest 200, oldest first."""
    may_open_terminal: bool


class TerminalQuery(Input):
    container: str | None = None
    """Without it: `main`, or else the first that runs."""
    command: list[str] = Field(default=[], max_length=1000)
    """A program and its arguments. Without it: bash, or else sh."""
    tty: bool = True
    """If false, the command gets pipes, and stderr is kept apart."""
    stdin: Stdin = "closable"
    """`eof` ends a closable one, but Kubernetes may then cut a large output short. An open one never ends."""


@router.get("/runs/{run}/nodes/{node}/pod")
def read_pod(call: Call, run: str, node: str, query: AttemptQuery) -> PodView:
    """The pod of a task on Kubernetes, and its Events. Both are kept after the pod has gone."""
    found = require_run(call.session, call.actor, run)
    task = require_node(call.session, found, node, query.attempt)
    if (pod := pod_of(call.session, task)) is None:
        raise NotFoundError(f"{task.label} has no pod. Only a task that was started on Kubernetes has one.")
    newest = select(ClusterEvent).filter_by(object_uid=pod.uid).order_by(ClusterEvent.last_at.desc(), ClusterEvent.uid)
    events = sorted(call.session.scalars(newest.limit(_MOST_EVENTS)), key=_order)
    return PodView(
        name=pod.name,
        namespace=pod.namespace,
        host=pod.manifest["spec"].get("nodeName"),
        phase=pod.phase,
        deleted_at=pod.deleted_at,
        containers=[
            PodContainerView(name=name, running=not pod.deleted_at and container_state(pod.manifest, name).running)
            for name in task_containers(pod.manifest)
        ],
        events=[PodEventView.model_validate(each) for each in events],
        may_open_terminal=may_enter(call.session, call.actor, found),
    )


@router.get("/runs/{run}/nodes/{node}/terminal")
def open_task_terminal(call: Call, run: str, node: str, query: TerminalQuery) -> Socket:
    """A WebSocket to a shell or a command in a running task, for the user who started the run and for admins.

    Binary messages to the server are input. Those from it start with a byte: 1 for stdout, 2 for stderr. Text messages
    are JSON with a `type`: `resize` and `eof` to the server; `ready`, `alive`, and at last `exit` or `error` from it.
    """
    from myapp.runs.kubernetes.terminals import TerminalRequest, check_terminal  # loads the cluster's clients

    request = TerminalRequest(run, node, query.container, query.command, query.tty, query.stdin)
    return Socket(partial(_converse, call.installation, check_terminal(call.session, call.actor, request)))


def _order(event: ClusterEvent) -> tuple[datetime, int]:
    """Most Events bear only the second."""
    rank = _USUAL_ORDER.index(event.reason) if event.reason in _USUAL_ORDER else len(_USUAL_ORDER)
    return event.last_at.replace(microsecond=0), rank


async def _converse(installation: Installation, terminal: "Terminal", socket: WebSocket) -> None:
    from myapp.runs.kubernetes.terminals import open_terminal

    async with open_terminal(installation, terminal) as execution:
        await converse(socket, execution, terminal.command.container)
