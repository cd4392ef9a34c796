"""A folder as a zip file that is sent while it is made."""

import io
import stat
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, BinaryIO, NamedTuple

from myapp.errors import RefusedError
from myapp.rest.downloads import read_blocks
from myapp.workspaces.folders import Workspace, modified_at
from myapp.workspaces.paths import MAX_PATH_BYTES, Names, spell

_EARLIEST, _LATEST = (1980, 1, 1, 0, 0, 0), (2107, 12, 31, 23, 59, 58)
_OMISSIONS = "LEFT-OUT.txt"


class Member(NamedTuple):
    name: str
    content: BinaryIO | None = None
    """None for a folder."""
    size: int = 0
    modified: datetime | None = None
    mode: int = 0o644


class _Outlet(io.RawIOBase):
    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> Iterator[bytes]:
        if self._written:
            yield bytes(self._written)
            self._written.clear()


def zipped(members: Iterable[Member]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for member in members:
            name = member.name.replace("\\", "_")  # Windows would take it for a separator
            moment = member.modified.timetuple()[:6] if member.modified else _EARLIEST
            info = zipfile.ZipInfo(name if member.content else f"{name}/", min(max(moment, _EARLIEST), _LATEST))
            if member.content is None:
                info.external_attr = (stat.S_IFDIR | 0o755) << 16 | 0x10
                archive.writestr(info, b"")
                continue
            info.external_attr = (stat.S_IFREG | member.mode & 0o777) << 16
            info.file_size, info.compress_type = member.size, zipfile.ZIP_DEFLATED
            info._compresslevel = 1  # type: ignore[attr-defined]  # public only from Python 3.13
            with archive.open(info, "w") as target:
                for block in read_blocks(member.content, member.size):
                    target.write(block)
                    yield from outlet.take()
            yield from outlet.take()
    yield from outlet.take()


def workspace_members(workspace: Workspace, top: Names, name: str) -> Iterator[Member]:
    """A link to a file of the workspace comes as that file. What cannot be read is named in a note at the end."""
    pending: list[tuple[Names, bool]] = [((), True)]
    omitted = []
    while pending:
        below, is_folder = pending.pop()
        path = f"{name}/{spell(*below)}".rstrip("/")
        try:
            if len(b"/".join(below)) > MAX_PATH_BYTES:
                omitted.append(path)
            elif is_folder:
                pending += [((*below, child), folder) for child, folder in reversed(workspace.children(top + below))]
                yield Member(path)
            else:
                content, facts = workspace.open(top + below)
                yield Member(path, content, facts.st_size, modified_at(facts), facts.st_mode)
        except RefusedError:
            omitted.append(path)
    if omitted:
        lines = ["These are pipes, devices, links that lead to no file of the workspace, or unreadable:", *omitted, ""]
        note = "\n".join(lines).encode()
        yield Member(_OMISSIONS, io.BytesIO(note), len(note))
