"""Routes of uploads in parts. All are for developers, and each sees only their own."""

from pydantic import Field

from myapp.data.datasets import uploading
from myapp.data.datasets.inputs import UploadInput
from myapp.data.datasets.models import DatasetUpload
from myapp.data.datasets.views import UploadView, upload_view
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.rest import Call, Input, Page, PageQuery, Router, Upload, paginate

router = Router("Datasets")
_UPLOADS = "/projects/{project}/uploads"


class UploadPartQuery(Input):
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    """If it is given, a part with another digest is refused."""


@router.post(_UPLOADS, status=201)
def begin_upload(call: Call, project: str, body: UploadInput) -> UploadView:
    """Begin an upload of files, or go on with the one that has this fingerprint. Then send the parts that it lacks."""
    return upload_view(call.session, uploading.begin_upload(call.session, call.actor, _project(call, project), body))


@router.get(_UPLOADS)
def list_uploads(call: Call, project: str, query: PageQuery) -> Page[UploadView]:
    """Your uploads that are not imported yet, newest first."""
    found = uploading.own_uploads(call.actor, _project(call, project))
    return paginate(
        call.session, found, query, DatasetUpload.id, lambda each: upload_view(call.session, each), newest_first=True
    )


@router.get(f"{_UPLOADS}/{{upload}}")
def read_upload(call: Call, project: str, upload: str) -> UploadView:
    """An upload, with the parts that have come."""
    return upload_view(call.session, _find(call, project, upload))


@router.put(f"{_UPLOADS}/{{upload}}/parts/{{part}}")
def send_upload_part(call: Call, project: str, upload: str, part: int, query: UploadPartQuery, body: Upload) -> None:
    """Store the body as one part, counted from 0. Parts may come in any order, at once, and again."""
    uploading.receive_part(call.installation, call.actor, project, upload, part, body, query.sha256)


@router.delete(f"{_UPLOADS}/{{upload}}")
def discard_upload(call: Call, project: str, upload: str) -> None:
    """Discard an upload, and cancel the operation that reads it."""
    found = _find(call, project, upload, lock=True)
    uploading.discard_upload(call.session, call.actor, found)


def _project(call: Call, name: str) -> Project:
    return require_project(call.session, call.actor, name, "developer")


def _find(call: Call, project: str, upload: str, *, lock: bool = False) -> DatasetUpload:
    own = require_project(call.session, call.actor, project)
    return uploading.require_upload(call.session, call.actor, own, upload, lock=lock)
