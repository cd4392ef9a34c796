"""A task's journal: one file that is its claim, its supervisor's sign of life, and its history.

Whoever holds the file's lock while it is empty may write the first line, and so owns the task for ever.
The lock lasts as long as the owner attends to the task. The kernel drops it when the owner dies, so
neither a reused process id nor a reboot can pass for a living supervisor.
"""

import fcntl
import json
import os
import signal
import time
from contextlib import suppress
from typing import Literal, NotRequired, TypedDict

from .faults import Fault
from .files import touch
from .meter import Totals
from .plan import EngineKind
from .view import ViewRecord


class Claimed(TypedDict):
    kind: Literal["claimed"]
    at: float
    pid: int
    mark: str


class Staged(TypedDict):
    kind: Literal["staged"]
    at: float
    artifacts: int
    size: int


class Running(TypedDict):
    kind: Literal["running"]
    at: float
    container: str
    role: str
    pid: int


class Probed(TypedDict):
    kind: Literal["ready"]
    at: float


class Waiting(TypedDict):
    """The fields are those of `Diagnosis`."""

    kind: Literal["waiting"]
    at: float
    reason: str
    cause: str
    next_step: str


class Rewritten(TypedDict):
    kind: Literal["rewritten"]
    at: float
    prefixes: list[str]


class Warned(TypedDict):
    kind: Literal["warned"]
    at: float
    text: str


class Reported(TypedDict):
    """A line `::event::` of the task's log."""

    kind: Literal["reported"]
    at: float
    text: str


class Created(TypedDict):
    """Written before the engine is asked, so that no container is unknown."""

    kind: Literal["created"]
    at: float
    container: str
    name: str
    """The engine's for it."""
    engine: EngineKind
    program: str
    image_id: str


class Exited(TypedDict):
    kind: Literal["exited"]
    at: float
    container: str
    role: str
    code: int
    stopped: bool
    exceeded_memory: int | None
    """The limit in bytes, if it was killed for passing it."""
    fault: Fault | None
    """Why it never ran, or was ended for a hook or a probe."""
    view: NotRequired[ViewRecord]
    """What it could see, if it failed."""
    image: NotRequired[str]
    """If it ran in one."""
    usage: NotRequired[Totals]
    """Of a member of a gang."""


class Decided(TypedDict):
    """A gang is over, and its remaining members are stopped."""

    kind: Literal["decided"]
    at: float
    culprit: str | None


class Finished(TypedDict):
    kind: Literal["finished"]
    at: float
    fault: NotRequired[Fault]
    result: NotRequired[str]
    usage: NotRequired[Totals]
    view: NotRequired[ViewRecord]


_News = Staged | Running | Probed | Waiting | Rewritten | Warned | Reported | Created | Exited | Decided
Record = Claimed | _News | Finished


class Journal:
    """The owner's end."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @classmethod
    def acquire(cls, folder: str) -> "Journal | None":
        """Lock the journal of a task that never began. It begins with the first `append`."""
        make_folder(folder)
        descriptor = os.open(f"{folder}/journal", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(descriptor).st_size == 0:
                return cls(descriptor)
        os.close(descriptor)
        return None

    def append(self, record: Record) -> None:
        # The leading newline sets a record apart from one that a dying writer left unfinished.
        line = f"\n{json.dumps(record)}\n".encode()
        while line:
            line = line[os.write(self._descriptor, line) :]

    def close(self) -> None:
        os.close(self._descriptor)


def make_folder(folder: str) -> None:
    os.makedirs(folder, 0o700, exist_ok=True)


def began(folder: str) -> bool:
    try:
        return os.stat(f"{folder}/journal").st_size > 0
    except (FileNotFoundError, NotADirectoryError):
        return False


def is_attended(folder: str) -> bool:
    """Whether the owner of a task that began is still at work on it."""
    try:
        with open(f"{folder}/journal", "rb", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def read(folder: str, offset: int = 0) -> tuple[list[Record], int]:
    """The whole records after an offset, and the offset to go on from."""
    try:
        with open(f"{folder}/journal", "rb", buffering=0) as file:
            file.seek(offset)
            data = file.readall()
    except FileNotFoundError:
        return [], offset
    length = data.rfind(b"\n") + 1
    records = []
    for line in filter(None, data[:length].split(b"\n")):
        with suppress(ValueError):
            records.append(json.loads(line))
    return records, offset + length


def finish_unstarted(folder: str, fault: Fault) -> None:
    """End a task so that nobody can start it, unless somebody was quicker."""
    if journal := Journal.acquire(folder):
        try:
            journal.append(Finished(kind="finished", at=time.time(), fault=fault))
        finally:
            journal.close()


def finish_abandoned(folder: str, record: Finished) -> None:
    with suppress(FileNotFoundError):
        journal = Journal(os.open(f"{folder}/journal", os.O_WRONLY | os.O_APPEND))
        try:
            journal.append(record)
        finally:
            journal.close()


def request_stop(folder: str) -> None:
    """The file is the request, and the signal only a hint to look: a supervisor may have moved on to another task."""
    make_folder(folder)
    touch(f"{folder}/stop")
    records, _ = read(folder)
    if records and records[0]["kind"] == "claimed" and is_attended(folder):
        with suppress(ProcessLookupError):
            os.kill(records[0]["pid"], signal.SIGUSR1)


def stop_requested(folder: str) -> bool:
    return os.access(f"{folder}/stop", os.F_OK)
