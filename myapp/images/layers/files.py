"""A container's files, as it lists them. The container is a user's, so nothing that it says is trusted."""

import hashlib
import re
import stat
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from myapp.errors import ConflictError

MOST_FILES = 2_000_000
MOST_LISTED_BYTES = 512 * 2**20
STAT_FORMAT = "//%f|%u|%g|%s|%i|%h|%Y|%z|%n"
"""A name may hold a line break, but no path holds `//`. So that tells records apart, in BusyBox too."""
END = "//end"

_RECORD = re.compile(
    rb"([0-9a-f]{1,4})\|(\d{1,10})\|(\d{1,10})\|(\d{1,19})\|(\d{1,20})\|(\d{1,10})\|(-?\d{1,19})\|([^|]{1,64})\|(/.*)",
    re.DOTALL,
)
_UNCLEAN = re.compile(rb"\0|/(?:\.\.?)?(?:/|\Z)")
_LONGEST_RECORD = 4096 + 256
_MARK_BYTES = 8

Marks = dict[bytes, bytes]
"""By path, a short digest of all that shows a change."""


class File(NamedTuple):
    path: bytes
    mode: int
    uid: int
    gid: int
    size: int
    inode: int
    links: int
    modified: int
    status_changed: bytes
    """No program can set it, and whatever alters the file moves it on."""

    @property
    def mark(self) -> bytes:
        if stat.S_ISDIR(self.mode):  # an overlay's folders have no lasting inode, and their times follow their files
            return _digest((self.mode, self.uid, self.gid))
        return _digest((self.mode, self.uid, self.gid, self.size, self.inode, self.modified, self.status_changed))

    @property
    def content_size(self) -> int:
        return self.size if stat.S_ISREG(self.mode) else 0

    @property
    def is_timed_finely(self) -> bool:
        return re.search(rb"\.0*[1-9]", self.status_changed) is not None


def read_listing(blocks: Iterable[bytes]) -> Iterator[File]:
    """Without the root itself."""
    rest, count, size = b"\n", 0, 0
    for block in blocks:
        *records, rest = (rest + block).split(b"\n//")
        count, size = count + len(records), size + len(block)
        if count > MOST_FILES or size > MOST_LISTED_BYTES:
            raise ConflictError(f"The container has more than {MOST_FILES:,} files, which is the limit. Delete some.")
        for record in filter(None, records):
            if (file := _parse(record)).path != b"/":
                yield file
        if len(rest) > _LONGEST_RECORD:
            raise _garbled()
    if b"//" + rest != f"{END}\n".encode():
        raise _garbled()


def pack_marks(marks: Marks) -> bytes:
    packer = zlib.compressobj()
    packed = [packer.compress(b"1"), *(packer.compress(mark + path + b"\0") for path, mark in marks.items())]
    return b"".join((*packed, packer.flush()))


def unpack_marks(packed: bytes) -> Marks:
    """The first byte is the format's version."""
    records = re.compile(rb"(.{%d})([^\0]*)\0" % _MARK_BYTES, re.DOTALL).finditer(zlib.decompress(packed), 1)
    return {record[2]: record[1] for record in records}


def ancestors(path: bytes) -> Iterator[bytes]:
    """Nearest first, and without the root."""
    while path := path.rpartition(b"/")[0]:
        yield path


def shown(path: bytes) -> str:
    """On one line."""
    text = path.decode(errors="backslashreplace")
    return text if text.isprintable() else "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _parse(record: bytes) -> File:
    match = _RECORD.fullmatch(record) if len(record) <= _LONGEST_RECORD else None
    if match is None or (match[9] != b"/" and _UNCLEAN.search(match[9])):
        raise _garbled()
    uid, gid, size, inode, links, modified = map(int, match.groups()[1:7])
    return File(match[9], int(match[1], 16), uid, gid, size, inode, links, modified, match[8])


def _digest(facts: tuple[object, ...]) -> bytes:
    return hashlib.blake2b(repr(facts).encode(), digest_size=_MARK_BYTES).digest()


def _garbled() -> ConflictError:
    return ConflictError(
        "The container's list of its files cannot be read. Its `find` and `stat` must be those of BusyBox or GNU."
    )
