"""Turns the kubelet's answers, which overlap and break off, into one log. No I/O and no clock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache

from myapp.compute.local.runner.masking import Masker

GAP = "Lines may be missing here: the node had rotated the log before they were read."
_OVERLAP_SECONDS = 2  # stdout and stderr are stamped apart, so a later line may bear an earlier time
_LONGEST_HELD_LINE = 8 * 1024
_NANOSECONDS = 10**9
_STAMP = re.compile(rb"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d) ")
_EXECUTOR_LINE = re.compile(
    rb'time=\S+ level=(?:DEBUG|INFO) msg=.* argo=true\b.*|time="\S+" level=(?:debug|info) msg=.* argo=true\b.*'
    rb'|\{"time":"[^"]+","level":"(?:DEBUG|INFO)","msg":.*"argo":true.*'
)
_EXIT_STATUS = re.compile(rb"Error: exit status \d{1,3}\Z")


class KubeletComplaintError(Exception):
    """Once it has answered 200, the kubelet writes its errors into the log, without a timestamp."""


@dataclass(frozen=True)
class Bookmark:
    """A place between two lines. The fields are stored data."""

    latest: int = 0
    """The highest timestamp so far, in nanoseconds."""
    lines: int = 0
    """How many were read from the first with that timestamp on. With 0, that line is not expected again."""
    size: int = 0
    """Of our log at this place. What it has beyond comes from lines that are read again."""
    restarts: int = 0
    doubtful: str = ""
    """A line in which Argo's executor gives the exit status, unless more follows: then it was the task's own."""
    format: int = 1


class Transcript:
    """Call `begin` before each answer. The other methods give the bytes to append."""

    def __init__(self, bookmark: Bookmark, size: int, secrets: Sequence[bytes], *, under_executor: bool) -> None:
        self.bookmark, self.size = bookmark, size
        self._secrets, self._under_executor = secrets, under_executor
        self._rewind()

    @property
    def latest(self) -> int:
        """The highest timestamp that was read, in nanoseconds."""
        return self._latest

    def begin(self) -> datetime | None:
        """The time from which to ask for lines."""
        self._is_new_answer, latest = True, self.bookmark.latest
        return datetime.fromtimestamp(latest // _NANOSECONDS - _OVERLAP_SECONDS, UTC) if latest else None

    def _rewind(self) -> None:
        mark = self.bookmark
        self._latest, self._lines, self._made, self._doubtful = mark.latest, mark.lines, mark.size, mark.doubtful
        self._masker, self._rest = Masker(self._secrets), b""
        self._seeking, self._to_skip = mark.latest > 0, mark.lines
        self._long_line_is_new: bool | None = None
        """None unless we are inside a line that is too long to wait for its end."""
        self._has_gap = self._is_new_answer = False

    def feed(self, block: bytes) -> bytes:
        if self._is_new_answer and block:  # only now, for what is held of the last answer may be all that we get
            if not block[:1].isdigit():
                _parse(block)
            self._rewind()
        *lines, self._rest = (self._rest + block).split(b"\n")
        kept: list[bytes] = []
        for line in lines:
            if self._long_line_is_new is not None:
                kept.append(line + b"\n" if self._long_line_is_new else b"")
                self._long_line_is_new = None
            elif (text := self._new_text(line)) is not None:
                kept.append(self._without_executors(text) if self._under_executor else text + b"\n")
        made = self._gap_note() + self._unwritten(self._masker.feed(b"".join(kept)))
        if lines and not self._seeking and self._masker.is_idle:
            self.bookmark = replace(
                self.bookmark, latest=self._latest, lines=self._lines, size=self._made, doubtful=self._doubtful
            )
        if self._long_line_is_new is not None or len(self._rest) > 2 * _LONGEST_HELD_LINE:
            made += self._pass_rest()
        return made

    def check_end(self) -> None:
        """The answer has ended. Raises KubeletComplaintError if that was not for lack of lines."""
        if self._rest and self._long_line_is_new is None and not self._is_new_answer:
            _parse(self._rest)

    def flush(self, exit_code: int | None = None) -> bytes:
        """The last answer of a container's run has ended: give what was held back."""
        if self._doubtful.split()[-1:] == [str(exit_code)]:
            self._doubtful = ""
        made = self._pass_rest() if _STAMP.match(self._rest) else b""
        made += self._unwritten(self._masker.feed(self._end_doubt()) + self._masker.finish())
        self.bookmark = replace(self.bookmark, latest=self._latest, lines=0, size=self.size, doubtful="")
        return made

    def restart(self, count: int) -> bytes:
        self.bookmark = replace(self.bookmark, restarts=count, lines=0)
        return self.note("The container was started again.")

    def note(self, words: str) -> bytes:
        """A line of our own. It starts with a break, since the last line may lack one."""
        line = b"%s[cubeyard] %s\n" % (b"\n" if self.size else b"", words.encode())
        self._made = self.size = self.size + len(line)
        self.bookmark = replace(self.bookmark, size=self.size)
        return line

    def _pass_rest(self) -> bytes:
        rest, self._rest = self._rest, b""
        if self._long_line_is_new is None:
            text = self._new_text(rest)
            self._long_line_is_new, rest = text is not None, text or b""
        if not self._long_line_is_new:
            return b""
        return self._gap_note() + self._unwritten(self._masker.feed(self._end_doubt() + rest))

    def _new_text(self, line: bytes) -> bytes | None:
        """None for a line that was read before. Repeats are told by place, since equal lines may share a time."""
        moment, text = _parse(line)
        if self._seeking:
            has_met_bookmark = self._to_skip < self._lines
            if moment <= self._latest and (self._to_skip or not self._lines):
                if self._to_skip and (has_met_bookmark or moment == self._latest):
                    self._to_skip -= 1
                return None
            self._seeking, self._has_gap = False, self._lines > 0 and not has_met_bookmark
        if moment > self._latest:
            self._latest, self._lines = moment, 0
        self._lines += 1
        return text

    def _gap_note(self) -> bytes:
        if not self._has_gap:
            return b""
        self._has_gap, self.bookmark = False, replace(self.bookmark, lines=0)
        return self.note(GAP)

    def _without_executors(self, text: bytes) -> bytes:
        is_short = len(text) <= _LONGEST_HELD_LINE  # how much of a long one is seen at once is chance
        if is_short and b"argo" in text and _EXECUTOR_LINE.fullmatch(text):
            return b""
        earlier = self._end_doubt() if self._doubtful else b""
        if is_short and (found := _EXIT_STATUS.search(text)):
            self._doubtful = found[0].decode()
            return earlier + text[: found.start()]  # the task's last words, if they lacked a break
        return earlier + text + b"\n"

    def _end_doubt(self) -> bytes:
        line, self._doubtful = self._doubtful, ""
        return f"{line}\n".encode() if line else b""

    def _unwritten(self, data: bytes) -> bytes:
        written = max(0, self.size - self._made)
        self._made += len(data)
        self.size = max(self.size, self._made)
        return data[written:]


def _parse(line: bytes) -> tuple[int, bytes]:
    if not (stamp := _STAMP.match(line)):
        raise KubeletComplaintError(line[:300].decode(errors="replace"))
    second, fraction, zone = stamp.groups(b"")
    return _second(second + zone) + int(fraction.ljust(9, b"0")), line[stamp.end() :]


@lru_cache(maxsize=256)
def _second(text: bytes) -> int:
    return int(datetime.fromisoformat(text.decode()).timestamp()) * _NANOSECONDS
