"""Sends a dataset's files in parts, leaving out what the server has. For the client and the command line."""

import hashlib
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from cubeyard.client.errors import InvalidInputError
from cubeyard.client.model_files import files_in
from cubeyard.client.transport import Json
from cubeyard.wording import size_text

OnSent = Callable[[int, int], object]
"""Is given the bytes that the server has, and those that it is to have."""
_MOST_REMOVED = 10_000


class _File(NamedTuple):
    name: str
    place: Path
    size: int
    changed_at: int

    def read(self, start: int, count: int) -> bytes:
        with self.place.open("rb") as stream:
            stream.seek(start)
            content = stream.read(count)
        if (now := self.place.stat()).st_size != self.size or now.st_mtime_ns != self.changed_at:
            raise InvalidInputError(f"{self.place} changed while it was sent. Upload it once it is written.")
        return content

    def is_same_as(self, stored: Mapping[str, Any] | None) -> bool:
        if stored is None or stored["size"] != self.size:
            return False
        with self.place.open("rb") as stream:
            return bool(hashlib.file_digest(stream, "sha256").hexdigest() == stored["sha256"])


class LocalFiles:
    def __init__(self, path: Path) -> None:
        """A file, or all that is in a folder."""
        places = (
            {each.relative_to(path).as_posix(): each for each in files_in(path)} if path.is_dir() else {path.name: path}
        )
        if not places:
            raise InvalidInputError(f"There are no files to upload: {path} is empty.")
        self.files = list[_File]()
        self._name = path.resolve().name.encode(errors="replace").decode() if path.is_dir() else ""
        for name, place in sorted(places.items()):
            facts = place.stat()
            if not place.is_file():
                raise InvalidInputError(f"{place} is a pipe or a device. Save its content as a file.")
            if name != name.encode(errors="replace").decode():
                raise InvalidInputError(f"The name {name!a} is not UTF-8 text. Rename that file.")
            self.files.append(_File(name, place, facts.st_size, facts.st_mtime_ns))

    def leave_out_unchanged(self, latest: Mapping[str, Any], its_files: Iterable[Mapping[str, Any]]) -> Json:
        """Gives the fields with which a new version takes them from `latest` instead."""
        stored = {file["path"]: file for file in its_files}
        # A base's rows come first, so a table keeps its order only by leaving out the files at its start.
        choose = takewhile if latest["kind"] == "table" else filter
        unchanged = {file.name for file in choose(lambda file: file.is_same_as(stored.get(file.name)), self.files)}
        removed = sorted(stored.keys() - {file.name for file in self.files})
        if not unchanged or len(removed) > _MOST_REMOVED:
            return {}
        self.files = [file for file in self.files if file.name not in unchanged]
        return {"base": str(latest["number"]), "remove": removed, "unpack": False}

    @property
    def announcement(self) -> Json:
        """While no file changes, it leads to the same unfinished upload."""
        marks = repr([(str(file.place.absolute()), file.changed_at) for file in self.files])
        return {
            "name": self._name,
            "files": [{"path": file.name, "size": file.size} for file in self.files],
            "fingerprint": hashlib.sha256(marks.encode()).hexdigest(),
        }

    def send(self, upload: Mapping[str, Any], put: Callable[[int, bytes, str], object], on_sent: OnSent) -> None:
        """The parts that the upload lacks. `put` is given each one's number, bytes and SHA-256."""
        step, total = upload["part_size"], upload["size"]
        starts = list(accumulate((file.size for file in self.files), initial=0))
        done = sum(min(step, total - number * step) for number in upload["parts"])
        on_sent(done, total)
        for number in sorted(set(range(upload["part_count"])) - set(upload["parts"])):
            content = b"".join(self._between(starts, number * step, min((number + 1) * step, total)))
            put(number, content, hashlib.sha256(content).hexdigest())
            on_sent(done := done + len(content), total)

    def _between(self, starts: list[int], start: int, end: int) -> Iterator[bytes]:
        while start < end:
            at = bisect_right(starts, start) - 1
            count = min(starts[at + 1], end) - start
            yield self.files[at].read(start - starts[at], count)
            start += count


@contextmanager
def shown_sending(progress: bool | OnSent | None) -> Iterator[OnSent]:
    """On a terminal, one line that is rewritten. Elsewhere, if `progress` is True, a line for each tenth."""
    is_live, told = sys.stderr.isatty(), -1
    if callable(progress) or not (progress or (progress is None and is_live)):
        yield progress if callable(progress) else lambda done, total: None
        return

    def show(done: int, total: int) -> None:
        nonlocal told
        line, tenth = f"Sent {size_text(done)} of {size_text(total)}", done * 10 // max(total, 1)
        if is_live or (done and tenth != told):
            print(f"\r\x1b[K{line}" if is_live else f"{line}\n", end="", file=sys.stderr, flush=True)
        told = tenth

    try:
        yield show
    finally:
        print("\r\x1b[K" * is_live, end="", file=sys.stderr, flush=True)
