"""Routes that send an artifact as it is stored."""

from typing import Literal

from myapp.compat.argo.dialect import ARGO
from myapp.compat.argo.finding import require_by_uid, require_workflow
from myapp.rest import Call, Router
from myapp.rest.downloads import SavedFile
from myapp.runs.api.content import Attachment
from myapp.runs.artifacts import has_output, open_artifact
from myapp.runs.logs import RunLogs
from myapp.runs.models import Run
from myapp.runs.queries import LATEST
from myapp.runs.retention.expiry import explaining_expiry
from myapp.runs.selecting import require_node
from myapp.runs.views import Direction

router = Router("Argo", ARGO)


@router.get("/artifacts/{project}/{name}/{node}/{artifact}")
def get_output_artifact(call: Call, project: str, name: str, node: str, artifact: str) -> SavedFile:
    return _file(call, require_workflow(call.session, call.actor, project, name), node, "outputs", artifact)


@router.get("/input-artifacts/{project}/{name}/{node}/{artifact}")
def get_input_artifact(call: Call, project: str, name: str, node: str, artifact: str) -> SavedFile:
    return _file(call, require_workflow(call.session, call.actor, project, name), node, "inputs", artifact)


@router.get("/artifacts-by-uid/{uid}/{node}/{artifact}")
def get_output_artifact_by_uid(call: Call, uid: str, node: str, artifact: str) -> SavedFile:
    return _file(call, require_by_uid(call.session, call.actor, uid), node, "outputs", artifact)


@router.get("/input-artifacts-by-uid/{uid}/{node}/{artifact}")
def get_input_artifact_by_uid(call: Call, uid: str, node: str, artifact: str) -> SavedFile:
    return _file(call, require_by_uid(call.session, call.actor, uid), node, "inputs", artifact)


@router.get("/artifact-files/{project}/{among}/{name}/{node}/{direction}/{artifact}")
def get_artifact_file(
    call: Call,
    project: str,
    among: Literal["workflows", "archived-workflows"],
    name: str,
    node: str,
    direction: Direction,
    artifact: str,
) -> SavedFile:
    """An archived Workflow is named by its uid."""
    name, uid = (name, "") if among == "workflows" else (LATEST, name)
    return _file(call, require_workflow(call.session, call.actor, project, name, uid=uid), node, direction, artifact)


def _file(call: Call, run: Run, node_id: str, direction: Direction, name: str) -> SavedFile:
    """Each container's log counts as the output CONTAINER-logs, as where Argo archives logs."""
    node = require_node(call.session, run, node_id, None)
    values = node.details.get(direction)
    if direction == "outputs" and name.endswith("-logs") and not has_output(values, name):
        log = RunLogs(call.installation, run).of(node, name.removesuffix("-logs"))
        return SavedFile(f"{log.container}.log", log.blocks(0, log.size()))
    with explaining_expiry(call.session, run):
        return Attachment(open_artifact(call.installation.storage, run.project_id, values, name))
