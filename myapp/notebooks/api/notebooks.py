"""The route that makes a notebook. All else about one is a workload's."""

import re
from typing import Literal

from myapp.notebooks.signing_in import STUDIO_URL
from myapp.projects.access import require_project
from myapp.rest import Call, Router
from myapp.workloads.idling import with_idle_limit
from myapp.workloads.keeping import create_workload
from myapp.workloads.setups import Setup
from myapp.workloads.views import WorkloadView, view_of

router = Router("Notebooks")
_ORIGIN = re.compile(r"https?://[\w.:\[\]-]{1,260}", re.ASCII)


class NotebookInput(Setup):
    kind: Literal["jupyterlab", "vscode"] = "jupyterlab"
    name: str | None = None
    start: bool = True


@router.post("/projects/{project}/notebooks", status=201)
def create_notebook(call: Call, project: str, body: NotebookInput) -> WorkloadView:
    """Make a JupyterLab or a VS Code. Without `idle_seconds` it gets the server's default, and with null no limit."""
    found, settings = require_project(call.session, call.actor, project, "developer"), call.installation.settings
    origin = call.headers.get("origin", "")
    options = {STUDIO_URL: origin} if _ORIGIN.fullmatch(origin) and origin != settings.public_url else {}
    setup = with_idle_limit(settings, body, settings.notebook_idle_seconds)
    workload = create_workload(call.session, call.actor, found, body.kind, body.name, setup, options, start=body.start)
    return view_of(call.installation, call.actor, workload)
