"""Routes that ask for an image from a recipe. Those of `myapp.images` follow and cancel the build."""

import uuid

from myapp.audit.recording import record_change
from myapp.database import utc_now
from myapp.errors import TooLargeError
from myapp.images.building.contexts import LIMITS, format_of
from myapp.images.building.inputs import NewImageBuild, UploadedContext
from myapp.images.building.storing import KEPT_FOR, upload_key
from myapp.images.views import BuildView, build_view
from myapp.projects.access import require_project
from myapp.rest import Call, Router, Upload
from myapp.workspaces.staging import Staging, explaining_full_disk

router = Router("Images")


@router.post("/projects/{project}/image-builds", status=201)
def build_image(call: Call, project: str, body: NewImageBuild) -> BuildView:
    """Build an image from lists of packages or from a Dockerfile. A faulty recipe is refused at once."""
    from myapp.images.building.asking import ask_for_build  # a server that builds nothing never loads it

    return build_view(ask_for_build(call.session, call.installation, call.actor, project, body))


@router.post("/projects/{project}/build-contexts", status=201)
def upload_build_context(call: Call, project: str, body: Upload) -> UploadedContext:
    """Keep a .tar, .tar.gz or .zip archive for an hour, for the caller's builds."""
    installation, upload = call.installation, uuid.uuid4().hex
    with installation.database.read() as session:
        project_id = require_project(session, call.actor, project, "developer").id
    _check_size(body.size or 0)
    with explaining_full_disk("the context"), Staging(installation.home.staging).received(body) as draft:
        _check_size(size := draft.stat().st_size)
        format_of(draft)
        installation.storage.put_file(upload_key(project_id, call.actor.id, upload), draft, final=True)
    record_change(call.session, call.actor, "build_context.upload", upload, project_id, size=size)
    return UploadedContext(id=upload, expires_at=utc_now() + KEPT_FOR)


def _check_size(size: int) -> None:
    if size > LIMITS.size:
        raise TooLargeError(
            f"The context is larger than {LIMITS.size >> 30} GiB. Leave out what the build does not need."
        )
