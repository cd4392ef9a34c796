"""Carries what containers print to their log files."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from .event_lines import EventLines
from .masking import Masker

MAX_RESULT_BYTES = 256 * 1024
_CHUNK = 64 * 1024


class Capture:
    """Containers get pipes and not the file itself, which `> /dev/stderr` would truncate."""

    def __init__(self, masked: Sequence[bytes]) -> None:
        self._masked = masked
        self._maskers: dict[int, Masker] = {}
        self.pipes: dict[int, tuple[str, bool]] = {}
        """Each reading end's log file, and whether it feeds the result."""
        self._logs: dict[str, int] = {}
        self._tail = bytearray()
        self._event_log, self._events = "", EventLines()

    def relay_events(self, log: str, on_event: Callable[[str], None]) -> None:
        self._event_log, self._on_event = log, on_event

    def open_pipe(self, log: str, *, is_result: bool) -> int:
        """Returns the writing end, which the caller closes."""
        reader, writer = os.pipe()
        self._add_pipe(reader, log, is_result=is_result)
        return writer

    def _add_pipe(self, reader: int, log: str, *, is_result: bool) -> None:
        os.set_blocking(reader, False)
        self.pipes[reader] = (log, is_result)
        if self._masked:
            self._maskers[reader] = Masker(self._masked)

    def pump_all(self, readers: Iterable[int]) -> None:
        for reader in readers:
            self.pump(reader)

    def pump(self, reader: int) -> bool:
        """Move one chunk. Returns whether there was one."""
        try:
            data = os.read(reader, _CHUNK)
        except BlockingIOError:
            return False
        log, is_result = self.pipes[reader]
        if not data:
            self._close_pipe(reader)
            return False
        if is_result:
            self._tail += data
            del self._tail[: -MAX_RESULT_BYTES - 1]
        self._write(log, self._maskers[reader].feed(data) if self._masked else data)
        return True

    def _close_pipe(self, reader: int) -> None:
        log, _ = self.pipes.pop(reader)
        os.close(reader)
        if self._masked:
            self._write(log, self._maskers.pop(reader).finish())

    def _write(self, log: str, data: bytes) -> None:
        if not data:
            return
        with suppress(OSError):  # a full disk costs the log, not the task
            if log not in self._logs:
                self._logs[log] = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
            os.write(self._logs[log], data)
            for text in self._events.feed(data) if log == self._event_log else ():
                self._on_event(text)

    def drain(self) -> None:
        for reader in list(self.pipes):
            for _ in range(16):  # the largest pipe holds 1 MiB, and a writer that survives must not keep us here
                if not self.pump(reader):
                    break

    def result(self) -> str:
        return self._tail.removesuffix(b"\n")[-MAX_RESULT_BYTES:].decode(errors="replace")

    def close(self) -> None:
        self.drain()
        for reader in list(self.pipes):
            self._close_pipe(reader)
        self._close_logs()
        with suppress(OSError):
            for text in self._events.feed(b"", is_last=True):
                self._on_event(text)

    def _close_logs(self) -> None:
        for descriptor in self._logs.values():
            os.close(descriptor)
        self._logs = {}
