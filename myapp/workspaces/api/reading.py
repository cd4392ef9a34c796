"""The answers that the private and the shared workspace have in common."""

from typing import BinaryIO

from starlette.datastructures import Headers

from myapp.errors import RangeError
from myapp.rest.downloads import SavedFile, ranged_file
from myapp.workspaces.folders import Workspace
from myapp.workspaces.paths import parse_entry_path, parse_path, spell
from myapp.workspaces.previews import FilePreview, preview
from myapp.workspaces.zipping import workspace_members, zipped


def file_download(workspace: Workspace, path: str, headers: Headers) -> SavedFile:
    names = parse_entry_path(path)
    content, facts = workspace.open(names)

    def open_at(offset: int) -> BinaryIO:
        content.seek(offset)
        return content

    version = f"{facts.st_ino:x}-{facts.st_mtime_ns:x}-{facts.st_size:x}"
    try:
        return ranged_file(headers, spell(names[-1]), facts.st_size, version, open_at)
    except RangeError:
        content.close()
        raise


def folder_download(workspace: Workspace, path: str) -> SavedFile:
    names = parse_path(path)
    workspace.children(names)  # a refusal must come before the answer begins
    name = spell(names[-1]) if names else workspace.mount.rpartition("/")[2]
    return SavedFile(f"{name}.zip", zipped(workspace_members(workspace, names, name)))


def file_preview(workspace: Workspace, path: str) -> FilePreview:
    names = parse_entry_path(path)
    content, facts = workspace.open(names)
    with content:
        return preview(content, spell(names[-1]), facts.st_size)
