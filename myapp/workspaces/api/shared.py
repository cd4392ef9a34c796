"""Routes of a project's shared workspace."""

from myapp.rest import Call, Router, Upload
from myapp.rest.downloads import RANGE_HEADERS, SavedFile
from myapp.workspaces.api.reading import file_download, file_preview, folder_download
from myapp.workspaces.api.requests import FileMoveInput, NewFolderInput, PathQuery, UploadQuery
from myapp.workspaces.browsing import Browser
from myapp.workspaces.listings import FileEntry, FolderListing, FolderQuery
from myapp.workspaces.previews import FilePreview

router = Router("Files")


def _browser(call: Call, project: str) -> Browser:
    return Browser(call.installation, call.actor, project)


@router.get("/projects/{project}/files")
def list_shared_files(call: Call, project: str, query: FolderQuery) -> FolderListing:
    """A folder of a project's shared workspace: its folders, then its files, by name."""
    return _browser(call, project).workspace().listing(query)


@router.get("/projects/{project}/files/content", headers=RANGE_HEADERS)
def download_shared_file(call: Call, project: str, query: PathQuery) -> SavedFile:
    """A file, or one range of it."""
    return file_download(_browser(call, project).workspace(), query.path, call.headers)


@router.get("/projects/{project}/files/archive")
def download_shared_folder(call: Call, project: str, query: PathQuery) -> SavedFile:
    """A folder as a zip file."""
    return folder_download(_browser(call, project).workspace(), query.path)


@router.get("/projects/{project}/files/preview")
def preview_shared_file(call: Call, project: str, query: PathQuery) -> FilePreview:
    """The start of a file, read as what it seems to be."""
    return file_preview(_browser(call, project).workspace(), query.path)


@router.put("/projects/{project}/files/content")
def upload_shared_file(call: Call, project: str, query: UploadQuery, body: Upload) -> FileEntry:
    """Store the body as a file, whole or not at all. Missing folders are made. For developers."""
    return _browser(call, project).upload(query.path, body, overwrite=query.overwrite)


@router.post("/projects/{project}/files/folders", status=201)
def create_shared_folder(call: Call, project: str, body: NewFolderInput) -> FileEntry:
    """Make a folder, and those above it. For developers."""
    return _browser(call, project).make_folder(body.path)


@router.post("/projects/{project}/files/move")
def move_shared_file(call: Call, project: str, body: FileMoveInput) -> FileEntry:
    """Rename or move a file or folder. Missing folders are made. For developers."""
    return _browser(call, project).move(body.path, body.to, overwrite=body.overwrite)


@router.delete("/projects/{project}/files")
def delete_shared_file(call: Call, project: str, query: PathQuery) -> None:
    """Delete a file, or a folder with all that it holds. For developers."""
    _browser(call, project).delete(query.path)
