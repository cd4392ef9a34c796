"""The files of an image, read from its layers. So COPY --from can name an image that has no shell."""

import io
import posixpath
import tarfile
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO

from myapp.images.building.sources import UNREADABLE, Context, archived_entries, decompressed
from myapp.images.building.words import Mistake
from myapp.rest import Upload

MAX_IMAGE_BYTES = 512 * 2**20
"""Compressed. A larger image is run instead, since the node may have it already."""
_MAX_ENTRIES = 250_000
_MAX_DEPTH = 200
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"


def flattened(
    name: str, layers: Iterable[Iterator[bytes]], file: IO[bytes], make_room: Callable[[int], None]
) -> Context:
    """`file` is empty, and takes all the layers' entries, one after the other."""
    starts = []
    with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for blocks in layers:
            starts.append(archive.offset)
            stream = Upload(partial(next, filter(None, blocks), b""), None)
            try:
                for entry, content in archived_entries(name, decompressed(io.BufferedReader(stream))):
                    if len(archive.getmembers()) >= _MAX_ENTRIES or entry.name.count("/") > _MAX_DEPTH:
                        raise Mistake(f"{name} has too many files or folders.", "Make it a stage that has a RUN.")
                    entry.type, entry.size = (tarfile.REGTYPE, entry.size) if content else (entry.type, 0)
                    make_room(entry.size)
                    archive.addfile(entry, content)
            except UNREADABLE as error:
                raise Mistake(f"A layer of {name} cannot be read: {error}.") from None
            for _ in blocks:  # its digest is checked at its end
                pass
    return _Layered(name, file, starts)


class _Layered(Context):
    def __init__(self, name: str, file: IO[bytes], starts: Sequence[int]) -> None:
        self._name, self._starts = name, starts
        super().__init__(file)

    def _lack_of(self, pattern: str) -> Mistake:
        return Mistake(f"{self._name} has no {pattern!r}.", "Give its path from the root of that image.")

    def _add(self, entry: tarfile.TarInfo) -> None:
        """A whiteout hides only what lower layers have."""
        parent, name = posixpath.split(entry.name)
        start = self._starts[bisect_right(self._starts, entry.offset) - 1]
        if name.startswith(_WHITEOUT):
            hidden = list(self._children.get(parent, ())) if name == _OPAQUE else [name.removeprefix(_WHITEOUT)]
            self._hide([posixpath.join(parent, each) for each in hidden], start)
            return
        if entry.islnk():  # it becomes a copy, since its original may not be among what is taken
            folder, own = posixpath.split(entry.linkname)
            if (original := self._children.get(folder, {}).get(own)) is None or not original.isfile():
                return
            entry.type, entry.size, entry.offset_data = original.type, original.size, original.offset_data
        if not entry.isdir():
            self._hide([entry.name], entry.offset)
        super()._add(entry)

    def _hide(self, paths: list[str], before: int) -> None:
        while paths:
            parent, name = posixpath.split(path := paths.pop())
            paths += [f"{path}/{each}" for each in self._children.get(path, ())]
            siblings = self._children.get(parent)
            if siblings is None or (name in siblings and siblings[name].offset < before):
                self._children.pop(path, None)
                (siblings or {}).pop(name, None)
