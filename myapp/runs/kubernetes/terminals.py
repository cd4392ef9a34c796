"""A shell or a command in a running task."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.clusters.connecting import connect
from myapp.clusters.models import LOCAL, Cluster
from myapp.compute.kubernetes.client import Endpoint, KubeError
from myapp.compute.kubernetes.executing import Command, Execution, execute
from myapp.compute.kubernetes.gangs.marks import main_container
from myapp.compute.kubernetes.resources import PODS, KubeObject
from myapp.compute.workloads import Stdin
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, ForbiddenError, NotFoundError
from myapp.home import Installation
from myapp.runs.kubernetes.logs.containers import container_state, task_containers
from myapp.runs.kubernetes.task_pods import may_enter, pod_of
from myapp.runs.queries import require_run
from myapp.runs.selecting import require_node

_SHELL = ("sh", "-c", "export TERM=xterm-256color; command -v bash >/dev/null && exec bash; exec sh")
_NOT_FOUND = ("executable file not found", "no such file or directory")


@dataclass(frozen=True)
class TerminalRequest:
    run: str
    task: str
    container: str | None
    command: Sequence[str]
    """Empty for a shell."""
    tty: bool
    stdin: Stdin


@dataclass(frozen=True)
class Terminal:
    """One that may be opened."""

    actor: Actor
    cluster: Cluster
    project_id: int
    run_name: str
    run_uid: str
    task: str
    pod_uid: str
    command: Command


def check_terminal(session: Session, actor: Actor, request: TerminalRequest) -> Terminal:
    run = require_run(session, actor, request.run, "developer")
    if not may_enter(session, actor, run):
        raise ForbiddenError(
            "Only the user who started this run, or an admin, may open a terminal in it, since its tasks have that "
            "user's private files. Clone the run to get your own."
        )
    if run.cluster.kind == LOCAL:
        raise ConflictError(
            f"The run {run.name} is on the local machine. Only tasks on Kubernetes have a terminal. "
            "`cubeyard debug` opens a new shell in a task's environment."
        )
    node = require_node(session, run, request.task, None)
    if node.type not in ("Pod", "Container"):
        raise ConflictError(f"{node.label} is a {node.type} node, which has no container. Name a task inside it.")
    # As with its logs, a gang's members are named in place of containers.
    ranks = {each["name"]: each["rank"] for each in node.details.get("gang", {}).get("members", ())}
    if (pod := pod_of(session, node, ranks.get(request.container, 0))) is None or pod.deleted_at:
        raise _not_running(node.label, has_ended=bool(pod or node.finished_at))
    names = task_containers(pod.manifest)
    running = [name for name in names if container_state(pod.manifest, name).running]
    main = main_container(pod.manifest)
    usual = node.display_name if node.type == "Container" else main if main in running else None
    container = main if request.container in ranks else request.container or usual or [*running, *names][0]
    if container not in names:
        known = excerpt(", ".join(ranks or names), 500)
        raise NotFoundError(f"{node.label} has no container {excerpt(container)!r}. It has: {known}.")
    command = Command(pod.namespace, pod.name, container, request.command or _SHELL, request.tty, request.stdin)
    _require_running(pod.manifest, container, node.label)
    session.expunge(run.cluster)
    return Terminal(actor, run.cluster, run.project_id, run.name, run.uid, node.label, pod.uid, command)


@asynccontextmanager
async def open_terminal(installation: Installation, terminal: Terminal) -> AsyncIterator[Execution]:
    """What goes wrong in the cluster, also inside the block, is raised as a ConflictError."""
    try:
        endpoint = await asyncio.to_thread(_prepare, installation, terminal)
        async with execute(endpoint, terminal.command) as execution:
            yield execution
    except KubeError as error:
        raise ConflictError(_explain(error, terminal)) from None


def _prepare(installation: Installation, terminal: Terminal) -> Endpoint:
    command = terminal.command
    with closing(connect(terminal.cluster, installation.cipher)) as api:
        pod = api.get(PODS, command.namespace, command.pod)
    if pod is None or pod["metadata"]["uid"] != terminal.pod_uid:  # another run's pod may have the name by now
        raise _not_running(terminal.task, has_ended=True)
    _require_running(pod, command.container, terminal.task)
    details = {"id": terminal.run_uid, "task": terminal.task, "container": command.container}
    if command.arguments != _SHELL:
        details["program"] = excerpt(command.arguments[0])  # its arguments may be secret
    with installation.database.write() as session:
        record_change(session, terminal.actor, "run.exec", terminal.run_name, terminal.project_id, **details)
    return api.endpoint


def _require_running(pod: KubeObject, container: str, task: str) -> None:
    if not (state := container_state(pod, container)).running:
        subject = task if len(task_containers(pod)) == 1 else f"The container {container} of {task}"
        raise _not_running(subject, has_ended=state.ended)


def _not_running(subject: str, *, has_ended: bool) -> ConflictError:
    if has_ended:
        return ConflictError(f"{subject} has ended, and a terminal needs it running. Its log is still there.")
    return ConflictError(f"{subject} has not started yet. Open the terminal once it runs.")


def _explain(error: KubeError, terminal: Terminal) -> str:
    command, cluster = terminal.command, terminal.cluster.name
    if error.status and any(words in error.message for words in _NOT_FOUND):
        if command.arguments == _SHELL:
            return (
                f"The image of {terminal.task} has no shell (sh). "
                "Use an image that has one, or run one of its programs with `cubeyard exec RUN TASK -- PROGRAM`."
            )
        return f"The image of {terminal.task} has no program {excerpt(command.arguments[0])!r}."
    if error.status in (401, 403):
        return f"The cluster {cluster} refused the terminal: {error.message}. An admin can grant Cubeyard `pods/exec`."
    return f"The terminal in {terminal.task} on the cluster {cluster} failed: {error.message}."
