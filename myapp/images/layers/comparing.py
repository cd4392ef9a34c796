"""Finds what a layer must hold to turn the files as they were into the files as they are."""

import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from myapp.images.layers.files import File, Marks, ancestors
from myapp.images.layers.omissions import Below, is_private, library_of

_SAVED_TYPES = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK, stat.S_IFIFO)
_Listed = tuple[bytes, Literal["added", "changed", "deleted"], int]


@dataclass
class Changes:
    written: dict[bytes, File] = field(default_factory=dict)
    added: set[bytes] = field(default_factory=set)
    """Those of the written that are new."""
    gone: set[bytes] = field(default_factory=set)
    whiteouts: list[bytes] = field(default_factory=list)
    """Those of the gone whose folder is still there."""
    folders: dict[bytes, File] = field(default_factory=dict)
    """Around all of these. Left out, they would get a runtime's default owner and mode."""
    left_out: list[bytes] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.written or self.whiteouts)

    @property
    def size(self) -> int:
        return sum(file.content_size for file in self.written.values())

    def listed(self) -> list[_Listed]:
        rows: list[_Listed] = [(path, "deleted", 0) for path in self.whiteouts]
        for path, file in self.written.items():
            rows.append((path, "added" if path in self.added else "changed", file.content_size))
        return sorted(rows)

    def differences_from(self, other: "Changes") -> list[bytes]:
        ours, theirs = ({(path, file.mark) for path, file in each.written.items()} for each in (self, other))
        return sorted({path for path, _ in ours ^ theirs} | (self.gone ^ other.gone))

    def applied_to(self, marks: Marks) -> Marks:
        """What was left out still counts as changed afterwards, so a later save can hold it."""
        kept = {path: mark for path, mark in marks.items() if path not in self.gone}
        kept.update((path, file.mark) for path, file in self.written.items())
        return kept


def marks_of(files: Iterable[File]) -> Marks:
    return {file.path: file.mark for file in files if stat.S_IFMT(file.mode) in _SAVED_TYPES}


def compare(before: Marks, files: Iterable[File], unseen: Sequence[bytes], excluded: Sequence[bytes] = ()) -> Changes:
    changes, missing, folders = Changes(), set(before), {}
    mounted, unwanted = Below(unseen), Below(excluded)
    # `ldconfig` links to the libraries of a GPU's driver, which are mounted and differ from node to node.
    injected = set(filter(None, map(library_of, unseen)))
    for file in files:
        path = file.path
        if stat.S_IFMT(file.mode) not in _SAVED_TYPES:
            continue
        missing.discard(path)
        if stat.S_ISDIR(file.mode):
            folders[path] = file
        if before.get(path) == file.mark or path in mounted:
            continue
        if is_private(path) or (stat.S_ISLNK(file.mode) and library_of(path) in injected):
            changes.left_out.append(path)
        elif path not in unwanted:
            changes.written[path] = file
    changes.left_out.sort()
    changes.written = {path: file for path, file in changes.written.items() if _is_rooted(path, folders)}
    changes.added = changes.written.keys() - before.keys()
    missing = {path for path in missing if path not in mounted}
    changes.whiteouts = sorted(path for path in missing if path not in unwanted and _is_rooted(path, folders))
    replaced = {*changes.whiteouts, *(path for path in changes.written if path not in folders)}
    changes.gone = {path for path in missing if path in replaced or not replaced.isdisjoint(ancestors(path))}
    around = {folder for path in (*changes.written, *changes.whiteouts) for folder in ancestors(path)}
    changes.folders = {path: folders[path] for path in around}
    return changes


def _is_rooted(path: bytes, folders: dict[bytes, File]) -> bool:
    """No entry may lie below a link, through which an unpacker would write elsewhere."""
    return all(each in folders for each in ancestors(path))
