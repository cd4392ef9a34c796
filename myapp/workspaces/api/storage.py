"""Routes of a project's artifacts and archived logs."""

from functools import partial

from myapp.audit.recording import record_change
from myapp.projects.access import require_project
from myapp.projects.models import ProjectRole
from myapp.rest import Call, Router, Upload
from myapp.rest.downloads import RANGE_HEADERS, SavedFile, ranged_file
from myapp.workspaces.api.requests import PathQuery, UploadQuery
from myapp.workspaces.listings import FileEntry, FolderListing, FolderQuery
from myapp.workspaces.objects import ProjectStorage
from myapp.workspaces.paths import parse_entry_path, spell
from myapp.workspaces.previews import FilePreview, preview
from myapp.workspaces.staging import Staging, explaining_full_disk
from myapp.workspaces.zipping import zipped

router = Router("Files")


def _open(call: Call, project: str, role: ProjectRole = "viewer") -> tuple[ProjectStorage, int]:
    """In a session of its own, so that no lock is held while the storage works."""
    with call.installation.database.read() as session:
        project_id = require_project(session, call.actor, project, role).id
    return ProjectStorage(call.installation.storage, project_id), project_id


@router.get("/projects/{project}/storage")
def list_stored_objects(call: Call, project: str, query: FolderQuery) -> FolderListing:
    """One level of the project's `artifacts` or `logs`, in the order of their keys."""
    return _open(call, project)[0].listing(query)


@router.get("/projects/{project}/storage/content", headers=RANGE_HEADERS)
def download_stored_object(call: Call, project: str, query: PathQuery) -> SavedFile:
    """An object, or one range of it."""
    storage, _ = _open(call, project)
    stored = storage.find(query.path)
    name, version = stored.key.rpartition("/")[2], f"{stored.modified.timestamp()}-{stored.size}"
    return ranged_file(call.headers, name, stored.size, version, partial(storage.open, stored))


@router.get("/projects/{project}/storage/archive")
def download_stored_folder(call: Call, project: str, query: PathQuery) -> SavedFile:
    """Every object below a path, as a zip file."""
    members = _open(call, project)[0].members(query.path)
    return SavedFile(f"{spell(parse_entry_path(query.path)[-1])}.zip", zipped(members))


@router.get("/projects/{project}/storage/preview")
def preview_stored_object(call: Call, project: str, query: PathQuery) -> FilePreview:
    """The start of an object, read as what it seems to be."""
    storage, _ = _open(call, project)
    stored = storage.find(query.path)
    with storage.open(stored) as content:
        return preview(content, stored.key.rpartition("/")[2], stored.size)


@router.put("/projects/{project}/storage/content")
def upload_stored_object(call: Call, project: str, query: UploadQuery, body: Upload) -> FileEntry:
    """Store the body below `artifacts`, whole or not at all. For developers."""
    storage, project_id = _open(call, project, "developer")
    storage.check_free(query.path, overwrite=query.overwrite)
    with explaining_full_disk(query.path), Staging(call.installation.home.staging).received(body) as draft:
        _open(call, project, "developer")  # an upload may have outlasted the actor's role
        entry = storage.store(draft, query.path, overwrite=query.overwrite)
    record_change(call.session, call.actor, "artifact.upload", entry.path, project_id, size=entry.size)
    return entry


@router.delete("/projects/{project}/storage")
def delete_stored_objects(call: Call, project: str, query: PathQuery) -> None:
    """Delete an object below `artifacts`, or all below a path there. For developers."""
    storage, project_id = _open(call, project, "developer")
    storage.delete(query.path)
    record_change(call.session, call.actor, "artifact.delete", query.path, project_id)
