import math
import os
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from cubeyard.workflow.models import EnvVar
from myapp.clusters.models import LOCAL
from myapp.compute.tasks import PRIVATE_WORKSPACE
from myapp.compute.workloads import Spec, literal
from myapp.database import utc_now
from myapp.errors import NotFoundError, UnavailableError
from myapp.home import Installation
from myapp.notebooks.programs import PROGRAMS, find_program, require_program
from myapp.notebooks.runtime.contract import LOGS_VARIABLE, LOOK, STATE_FOLDER, WARNING
from myapp.notebooks.scripts import template_for
from myapp.notebooks.signing_in import addresses, sign_in, sign_out
from myapp.notebooks.talking import ask
from myapp.workloads.kinds import Kind, Occasion, Plan
from myapp.workloads.models import Workload
from myapp.workloads.targets import Target
from myapp.workloads.timeline import tell
from myapp.workspaces.folders import Workspace
from myapp.workspaces.paths import parse_path
from myapp.workspaces.places import private_folder
from myapp.workspaces.staging import Staging

_ARTIFACT_PATH = "/tmp/tensorboard-logs"


class _Notebook(Kind):
    noun = "notebook"
    judges_activity = True

    def plan(self, occasion: Occasion) -> Plan:
        workload, installed_at = occasion.workload, _installed_at(self, occasion)
        found = addresses(occasion.installation.settings, workload.cluster, workload.options)
        if not found["url"]:
            _tell_signed_out(occasion)
        told = {"CUBEYARD_URL": found["url"], "CUBEYARD_PROJECT": workload.project.name}
        variables = [EnvVar(name=name, value=literal(value)) for name, value in told.items()]
        template = template_for(self, occasion, variables, installed_at=installed_at, public_url=found["public_url"])
        return Plan(Spec(template=template, port=occasion.port), {"CUBEYARD_TOKEN": sign_in(occasion)})

    def active_at(self, installation: Installation, target: Target, now: datetime) -> datetime | None:
        """Also tells it where the server is now. It answers with a span, since its clock may differ from ours."""
        found = addresses(installation.settings, target.cluster, target.options)
        match ask(installation, target, LOOK, found if found["url"] else {}):
            case {"busy": True}:
                return now
            case {"idle_seconds": float(seconds)} if math.isfinite(seconds):
                return utc_now() - timedelta(seconds=min(max(seconds, 0), 10**9))
        raise UnavailableError("The notebook's server gave no valid answer.")

    def warn(self, installation: Installation, target: Target, seconds: float | None) -> None:
        ask(installation, target, WARNING, {"seconds": seconds})

    def ended(self, session: Session, workload: Workload) -> None:
        sign_out(session, workload)

    def deleted(self, installation: Installation, workload_uid: str, owner_id: int | None) -> None:
        """Its own packages and layout go. The home stays."""
        if owner_id is None:
            return
        private = Workspace(installation.home.workspaces / private_folder(owner_id), PRIVATE_WORKSPACE)
        with suppress(NotFoundError), Staging(installation.home.staging).place() as place:
            private.take_out(parse_path(f"{STATE_FOLDER}/notebooks/{workload_uid}"), place)


class JupyterLab(_Notebook):
    name = "jupyterlab"


class VsCode(_Notebook):
    name = "vscode"

    def upstream_path(self, path: str, base_path: str) -> str:
        """code-server has no base path: its pages use relative addresses."""
        return "/" + path.removeprefix(base_path)


class TensorBoard(Kind):
    name = "tensorboard"
    noun = "TensorBoard"
    is_temporary = True

    def plan(self, occasion: Occasion) -> Plan:
        """Its options are a `LogSource`."""
        source = occasion.workload.options
        variables = [EnvVar(name=LOGS_VARIABLE, value=source.get("workspace") or _ARTIFACT_PATH)]
        below = os.fsdecode(b"/".join(parse_path(source["below"])))
        template = template_for(self, occasion, variables, installed_at=_installed_at(self, occasion), below=below)
        if key := source.get("key"):
            template["inputs"] = {"artifacts": [{"name": "logs", "path": _ARTIFACT_PATH, "s3": {"key": key}}]}
        return Plan(Spec(template=template, port=occasion.port, workspaces=not key, project_secrets=False))

    def prepare(self, installation: Installation, target: Target) -> None:
        if target.cluster.kind != LOCAL and "key" in target.options:
            from myapp.workloads.inputs import send_inputs

            send_inputs(installation, target)


def _tell_signed_out(occasion: Occasion) -> None:
    message = "The SDK inside cannot reach the server, whose address is not known."
    advice = "An admin can set CUBEYARD_PUBLIC_URL, or the cluster's option `platform_url`."
    tell(occasion.session, occasion.workload, "warning", message, level="warning", next_step=advice)


def _installed_at(kind: Kind, occasion: Occasion) -> str:
    if occasion.way == "process":
        return require_program(occasion.installation, PROGRAMS[kind.name])
    may_be_process = occasion.way == "container" and occasion.workload.image is None  # if the default image is absent
    return (may_be_process and find_program(occasion.installation, PROGRAMS[kind.name])) or ""


KINDS = (JupyterLab(), VsCode(), TensorBoard())
