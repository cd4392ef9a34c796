"""Writes what each member prints to its own log, and in whole lines to the gang's."""

import codecs
import time
from collections.abc import Iterable, Sequence

from ..capture import Capture
from ..files import log_path
from .arrivals import Arrivals
from .labelling import label_lines

HELD_SECONDS = 10.0
"""An unended line, such as a progress bar, is shown as it is after so long."""
HELD_BYTES = 256 * 1024


class MemberLines:
    """Each method returns what the gang's log gets."""

    def __init__(self, rank: int, name: str) -> None:
        self._rank, self._name = rank, name
        self._held = b""
        self._held_since = 0.0
        self._was_cut = False

    def feed(self, data: bytes, now: float) -> bytes:
        if self._was_cut:  # the line has had its break
            data, self._was_cut = data.removeprefix(b"\r\n" if data.startswith(b"\r") else b"\n"), False
        whole, ended, rest = data.rpartition(b"\n")
        if ended or not self._held:
            self._held_since = now
        lines, self._held = (self._held + whole + ended, rest) if ended else (b"", self._held + rest)
        # Only a bar's last drawing will be shown.
        self._held = self._held[max(0, self._held.rfind(b"\r", 0, len(self._held.rstrip(b"\r")))) :]
        return label_lines(self._rank, self._name, lines) + (self._cut(now) if len(self._held) > HELD_BYTES else b"")

    def overdue(self, now: float) -> bytes:
        return self._cut(now) if self._held and now - self._held_since >= HELD_SECONDS else b""

    def finish(self) -> bytes:
        line, self._held = self._held, b""
        return label_lines(self._rank, self._name, line)

    def _cut(self, now: float) -> bytes:
        size = codecs.utf_8_decode(self._held, "ignore", False)[1]  # not inside a character
        line, self._held, self._held_since = self._held[:size], self._held[size:], now
        self._was_cut = not self._held
        return label_lines(self._rank, self._name, line)


class GangCapture(Capture):
    def __init__(self, masked: Sequence[bytes], folder: str, names: Sequence[str]) -> None:
        super().__init__(masked)
        self._merged = log_path(folder, "main")
        self._lines = {log_path(folder, name): MemberLines(rank, name) for rank, name in enumerate(names)}
        self._arrivals = Arrivals()

    def _add_pipe(self, reader: int, log: str, *, is_result: bool) -> None:
        super()._add_pipe(reader, log, is_result=is_result)
        self._arrivals.watch(reader)

    def pump_all(self, readers: Iterable[int]) -> None:
        arrived = dict.fromkeys(self._arrivals.take())
        left_over = [reader for reader in readers if reader not in arrived]
        super().pump_all(reader for reader in (*left_over, *arrived) if reader in self.pipes)

    def drain(self) -> None:
        self.pump_all(())
        super().drain()

    def show_overdue(self) -> None:
        now = time.monotonic()
        super()._write(self._merged, b"".join(lines.overdue(now) for lines in self._lines.values()))

    def end_line(self, log: str) -> None:
        super()._write(self._merged, self._lines[log].finish())

    def _write(self, log: str, data: bytes) -> None:
        super()._write(log, data)
        if data and log in self._lines:
            is_alone = len(self._lines) == 1
            super()._write(self._merged, data if is_alone else self._lines[log].feed(data, time.monotonic()))

    def _close_logs(self) -> None:
        for log in self._lines:
            self.end_line(log)
        self._arrivals.close()
        super()._close_logs()
