"""Routes that open a debug terminal, and reach the console of any workload."""

from functools import partial

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.projects.access import require_project
from myapp.rest import Call, Router
from myapp.rest.sockets import Socket
from myapp.terminals.attaching import attend
from myapp.terminals.requests import TerminalInput
from myapp.workloads.finding import require_running
from myapp.workloads.keeping import create_workload
from myapp.workloads.targets import Target, target_of
from myapp.workloads.timeline import subject_of
from myapp.workloads.views import WorkloadView, view_of

router = Router("Terminals")


@router.post("/projects/{project}/terminals", status=201)
def create_terminal(call: Call, project: str, body: TerminalInput) -> WorkloadView:
    """Start a shell in the environment of a run's task, or of a task in a graph. For developers.

    It has the caller's own private workspace.
    """
    from myapp.terminals.drafting import draft_terminal  # loads the engine

    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        draft = draft_terminal(session, call.installation, call.actor, project, body)
    found = require_project(call.session, call.actor, project, "developer")
    workload = create_workload(call.session, call.actor, found, "terminal", body.name, draft.setup, draft.options)
    workload.state = {"scene": draft.scene, "resources": draft.setup.resources}
    return view_of(call.installation, call.actor, workload)


@router.get("/workloads/{workload}/terminal")
def open_workload_terminal(call: Call, workload: str) -> Socket:
    """A WebSocket to the console of a running terminal or image shell, for its owner alone.

    It speaks as a task's terminal does, and begins with the recent screen. Leaving does not end the shell.
    """
    target = console_of(call.session, call.installation, call.actor, workload)
    return Socket(partial(attend, call.installation, target))


def console_of(session: Session, installation: Installation, actor: Actor, uid: str) -> Target:
    workload = require_running(session, actor, uid)
    if not (workload.spec or {}).get("console"):
        raise ConflictError(f"{subject_of(workload)} has no console. Only terminals and image shells have one.")
    return target_of(session, installation.cipher, workload)
