"""Reads what a container's `tar` prints, as a stream and in bounded memory."""

import tarfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple, cast

_BLOCK = 2**20
_MOST_HEADER_BYTES = 64 * 1024
"""With the zeros between two archives. `tarfile` would read a header of any size into memory."""


class Member(NamedTuple):
    path: bytes
    header: tarfile.TarInfo
    blocks: Iterator[bytes]


class _Source:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._held = blocks, memoryview(b"")
        self.allowance = _MOST_HEADER_BYTES

    def read(self, size: int) -> bytes:
        while not self._held and (block := next(self._blocks, None)) is not None:
            self._held = memoryview(block)
        data, self._held = self._held[:size], self._held[size:]
        self.allowance -= len(data)
        if self.allowance < 0:
            raise tarfile.ReadError("a header is too long")
        return bytes(data)


def read_archives(blocks: Iterator[bytes]) -> Iterator[Member]:
    """It ends early where the stream is damaged, so the caller must check that it got all that it wanted."""
    source = _Source(blocks)
    with (
        suppress(tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError),
        tarfile.open(fileobj=cast(IO[bytes], source), mode="r|", ignore_zeros=True, encoding="utf-8") as archive,
    ):
        while (header := archive.next()) is not None and not header.issparse():
            archive.members.clear()  # type: ignore[attr-defined]
            source.allowance = header.size + _MOST_HEADER_BYTES
            yield Member(b"/" + encoded(header.name).removeprefix(b"./"), header, _contents(archive, header))
            source.allowance = _MOST_HEADER_BYTES


def encoded(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def _contents(archive: tarfile.TarFile, header: tarfile.TarInfo) -> Iterator[bytes]:
    content = archive.extractfile(header)
    with suppress(tarfile.TarError):
        while content and (block := content.read(_BLOCK)):
            yield block
