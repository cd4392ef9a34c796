"""Routes of the caller's private workspace."""

from myapp.rest import Call, Router, Upload
from myapp.rest.downloads import RANGE_HEADERS, SavedFile
from myapp.workspaces.api.reading import file_download, file_preview, folder_download
from myapp.workspaces.api.requests import FileMoveInput, NewFolderInput, PathQuery, UploadQuery
from myapp.workspaces.browsing import Browser
from myapp.workspaces.listings import FileEntry, FolderListing, FolderQuery
from myapp.workspaces.previews import FilePreview

router = Router("Files")


def _browser(call: Call) -> Browser:
    return Browser(call.installation, call.actor, None)


@router.get("/me/files")
def list_private_files(call: Call, query: FolderQuery) -> FolderListing:
    """A folder of the caller's private workspace: its folders, then its files, by name."""
    return _browser(call).workspace().listing(query)


@router.get("/me/files/content", headers=RANGE_HEADERS)
def download_private_file(call: Call, query: PathQuery) -> SavedFile:
    """A file, or one range of it."""
    return file_download(_browser(call).workspace(), query.path, call.headers)


@router.get("/me/files/archive")
def download_private_folder(call: Call, query: PathQuery) -> SavedFile:
    """A folder as a zip file."""
    return folder_download(_browser(call).workspace(), query.path)


@router.get("/me/files/preview")
def preview_private_file(call: Call, query: PathQuery) -> FilePreview:
    """The start of a file, read as what it seems to be."""
    return file_preview(_browser(call).workspace(), query.path)


@router.put("/me/files/content")
def upload_private_file(call: Call, query: UploadQuery, body: Upload) -> FileEntry:
    """Store the body as a file, whole or not at all. Missing folders are made."""
    return _browser(call).upload(query.path, body, overwrite=query.overwrite)


@router.post("/me/files/folders", status=201)
def create_private_folder(call: Call, body: NewFolderInput) -> FileEntry:
    """Make a folder, and those above it."""
    return _browser(call).make_folder(body.path)


@router.post("/me/files/move")
def move_private_file(call: Call, body: FileMoveInput) -> FileEntry:
    """Rename or move a file or folder. Missing folders are made."""
    return _browser(call).move(body.path, body.to, overwrite=body.overwrite)


@router.delete("/me/files")
def delete_private_file(call: Call, query: PathQuery) -> None:
    """Delete a file, or a folder with all that it holds."""
    _browser(call).delete(query.path)
