"""What a console has shown of late. It is kept in memory only."""

import re

KEPT_BYTES = 1024 * 1024
REPLAYED_BYTES = 128 * 1024
_QUERIES = re.compile(
    rb"\x1b\[[?>=]?[\d;]*(?:[cn]|\$p)"  # the terminal's type, the cursor's place, a mode
    rb"|\x1b\[(?:>0?q|1[3-9]t)"  # its version, its size
    rb"|\x1b\][\d;]+\?(?:\x07|\x1b\\)"  # a colour
    rb"|\x1bP[$+]q[^\x1b]*\x1b\\"  # a setting
)


def replayable(output: bytes) -> bytes:
    """Without the questions that programs put to the terminal: it would type its answers into whatever runs now."""
    return _QUERIES.sub(b"", output)


class Screen:
    """Positions count from the first byte ever shown."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self.end = 0

    def add(self, output: bytes) -> None:
        self._kept += output
        del self._kept[:-KEPT_BYTES]
        self.end += len(output)

    def recent(self) -> bytes:
        recent = bytes(self._kept[-REPLAYED_BYTES:])
        if len(recent) < self.end:  # the cut may have split a character or an escape sequence
            recent = recent[recent.find(b"\n") + 1 :]
        return replayable(recent)

    def read(self, position: int, most: int) -> tuple[bytes, int]:
        """Also returns the position to go on from. A reader that has fallen behind skips to the recent screen."""
        if (behind := self.end - position) > len(self._kept):
            return b"\r\n[Output came faster than it was read, so some is left out.]\r\n" + self.recent(), self.end
        start = len(self._kept) - behind
        output = bytes(self._kept[start : start + most])
        return output, position + len(output)
