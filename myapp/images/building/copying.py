"""Moves files into a build's workload and out of it, through the image's own `tar`."""

import posixpath
import tarfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO

from cubeyard.contexts import has_wildcards
from myapp.images.building.sandbox import Sandbox
from myapp.images.building.sources import UNREADABLE, Entry, Source, archived_entries, name_matcher
from myapp.images.building.users import Identity
from myapp.images.building.words import Mistake

_BLOCK_BYTES = 256 * 1024
_MAX_MATCHES = 1000
_MAKE_FOLDER = """
make_folder() {
  [ -z "$1" ] || [ -d "$1" ] || { make_folder "${1%/*}" "$2" && mkdir "$1" && chown "$2" "$1"; }
}
"""
# GNU tar would otherwise put a folder in the place of a link to one, such as /bin.
_EXTRACT = f"""{_MAKE_FOLDER}
make_folder "$1" "$2" && cd "$1" || exit
keep=; tar --keep-directory-symlink --version >/dev/null 2>&1 && keep=--keep-directory-symlink
exec tar -xpf - $keep
"""
_CHILDREN = r"""
for folder; do
  for path in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do [ ! -e "$path" ] || printf '%s\0' "$path"; done
done
"""
_RESOLVE = r"""
for path; do
  if [ -d "$path" ]; then printf 'd%s\0%s\0' "$path" "$(cd "$path" && pwd -P)"
  elif [ -f "$path" ]; then printf 'f%s\0%s\0' "$path" "$(readlink -f "$path")"; fi
done
cat /proc/self/mounts
"""


def make_folder(sandbox: Sandbox, path: str, owner: Identity) -> None:
    sandbox.ask(f'{_MAKE_FOLDER}make_folder "$1" "$2"', path, owner.owner)


def put(
    sandbox: Sandbox, sources: Sequence[Source], destination: str, owner: Identity | None, mode: int | None
) -> None:
    """Of a folder, what it holds is put there."""
    folder, name = destination.rstrip("/") or "/", None
    may_be_file = not destination.endswith("/") and not any(each.is_folder for each in sources)
    if may_be_file and not sandbox.ask('[ -d "$1" ] && echo yes; true', destination):
        if len(sources) > 1:
            raise Mistake(f"Several files match, so {destination!r} must be a folder.", f"Write {destination}/.")
        folder, name = posixpath.split(destination)

    def entries() -> Iterator[Entry]:
        for source in sources:
            for entry, content in source.entries():
                placed = tarfile.TarInfo(entry.name if source.is_folder else name or source.name)
                placed.type, placed.size = (tarfile.REGTYPE, entry.size) if content else (entry.type, 0)
                placed.uid, placed.gid = (owner.user, owner.group) if owner else (entry.uid, entry.gid)
                placed.mode = entry.mode if mode is None or entry.issym() else mode
                placed.mtime, placed.linkname = max(0, int(entry.mtime)), entry.linkname
                if content or entry.isdir() or entry.issym() or entry.islnk() or entry.isfifo():
                    yield placed, content

    sandbox.ask(_EXTRACT, folder, (owner or Identity()).owner, feed=_blocks(entries()))


def _blocks(entries: Iterable[Entry]) -> Iterator[bytes]:
    pending = bytearray()
    try:
        for entry, content in entries:
            blocks = iter(partial(content.read, _BLOCK_BYTES), b"") if content else ()
            for block in chain([entry.tobuf(tarfile.GNU_FORMAT)], blocks):
                pending += block
                if len(pending) >= _BLOCK_BYTES:
                    yield bytes(pending)
                    pending.clear()
            pending += bytes(-entry.size % tarfile.BLOCKSIZE)
    except UNREADABLE as error:
        raise Mistake(f"An archive is damaged: {error}.", "Pack it again.") from None
    yield bytes(pending) + bytes(2 * tarfile.BLOCKSIZE)


class Takings:
    """What later stages copy from those that have ended, in one file of the worker."""

    def __init__(self, file: IO[bytes], make_room: Callable[[int], None]) -> None:
        self._file, self._make_room = file, make_room

    def take(self, sandbox: Sandbox, pattern: str) -> list[Source]:
        """Only wildcards may match nothing. What is mounted into the workload is no part of its image."""
        path = posixpath.normpath("/" + pattern.lstrip("/"))
        *said, table = sandbox.ask(_RESOLVE, *_matches(sandbox, path)).split("\0")
        mounted = {line.split()[1].replace("\\040", " ") for line in table.splitlines()} - {"/"}
        found = [(each, real) for each, real in zip(said[::2], said[1::2], strict=True) if not _under(real, mounted)]
        if not found and not has_wildcards(pattern):
            raise Mistake(f"There is no {path!r} to copy.", "Give its path from the root of that stage.")
        if any(real == "/" for _, real in found):
            raise Mistake(f"{pattern!r} is the root of that stage.", "Name folders instead.")
        sources = []
        for marked, real in found:
            start, is_folder = self._file.seek(0, 2), marked.startswith("d")
            folder, name = (real, "") if is_folder else posixpath.split(real)
            sandbox.ask('cd "$1" && exec tar -cf - "./$2"', folder, name, output=self._write)
            entries = partial(self._entries, start, folder, mounted)
            sources.append(Source(posixpath.basename(marked), is_folder, entries))
        return sources

    def _write(self, data: bytes) -> None:
        self._make_room(len(data))
        self._file.write(data)

    def _entries(self, start: int, folder: str, mounted: set[str]) -> Iterator[Entry]:
        self._file.seek(start)
        for entry, content in archived_entries(folder, self._file):
            if not _under(posixpath.join(folder, entry.name), mounted):
                yield entry, content


def _matches(sandbox: Sandbox, pattern: str) -> list[str]:
    """Not by the shell's wildcards, which pass over names that begin with a dot."""
    paths = [""]
    for name in pattern.split("/")[1:]:
        if has_wildcards(name):
            matches, children = name_matcher(name), sandbox.ask(_CHILDREN, *paths).split("\0")[:-1]
            paths = [each for each in children if matches(posixpath.basename(each))]
        else:
            paths = [f"{each}/{name}" for each in paths]
        if len(paths) > _MAX_MATCHES:
            raise Mistake(f"{pattern!r} matches over {_MAX_MATCHES:,} paths.", "Name folders instead.")
    return paths


def _under(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)
