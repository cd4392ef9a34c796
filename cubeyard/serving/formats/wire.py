"""Walks a Protocol Buffers file by its field numbers. What is not asked for, such as weights, is stepped over."""

import os
from collections.abc import Iterator
from typing import BinaryIO

MOST_FIELDS = 3_000_000  # a few seconds' work, and ten times what the graph of a large language model needs
_LONGEST_TEXT = 4096
_VARINT, _SIZED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class DamageError(Exception):
    """The message is a clause, such as `it ends in the middle of a field`."""


class _Source:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.fields_left = file, MOST_FIELDS

    def read(self, start: int, end: int) -> bytes:
        self.file.seek(start)
        return self.file.read(end - start)


class Message:
    """A stretch of the file, which holds a message or a text."""

    def __init__(self, source: _Source, start: int, end: int) -> None:
        self._source, self._start, self._end = source, start, end

    @classmethod
    def whole(cls, file: BinaryIO) -> "Message":
        return cls(_Source(file), 0, file.seek(0, os.SEEK_END))

    def fields(self) -> Iterator[tuple[int, "int | Message"]]:
        position = self._start
        while position < self._end:
            self._source.fields_left -= 1
            if self._source.fields_left < 0:
                raise DamageError(f"it has more than {MOST_FIELDS:,} fields")
            head = self._source.read(position, min(position + 20, self._end))
            tag, used = _varint(head, 0)
            number, kind, size = tag >> 3, tag & 7, 0
            if number == 0 or kind not in (_VARINT, _SIZED, *_FIXED_SIZES):
                raise DamageError(f"byte {position:,} begins no field")
            if kind in _FIXED_SIZES:
                size = _FIXED_SIZES[kind]
            else:
                value, used = _varint(head, used)
                size = value if kind == _SIZED else 0
            start, position = position + used, position + used + size
            if position > self._end:
                raise DamageError("it ends in the middle of a field")
            if kind == _VARINT:
                yield number, value - 2**64 if value >= 2**63 else value
            elif kind == _SIZED:
                yield number, Message(self._source, start, position)

    def children(self, number: int) -> Iterator["Message"]:
        return (value for found, value in self.fields() if found == number and isinstance(value, Message))

    def child(self, number: int) -> "Message | None":
        return next(self.children(number), None)

    def integer(self, number: int) -> int | None:
        return next((value for found, value in self.fields() if found == number and isinstance(value, int)), None)

    def text_of(self, number: int) -> str:
        return found.text() if (found := self.child(number)) else ""

    def text(self) -> str:
        if self._end - self._start > _LONGEST_TEXT:
            raise DamageError(f"one of its names is longer than {_LONGEST_TEXT:,} bytes")
        return self._source.read(self._start, self._end).decode(errors="replace")

    def entries(self, number: int) -> Iterator[tuple[str, "Message"]]:
        """Of a map from texts to messages."""
        return ((entry.text_of(1), value) for entry in self.children(number) if (value := entry.child(2)))


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value & 2**64 - 1, start + count + 1
    raise DamageError("it ends in the middle of a number")
