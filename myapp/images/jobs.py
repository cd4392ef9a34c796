"""One worker's hold on a build: its lease, its progress and its log."""

import asyncio
import codecs
import logging
import threading
from collections.abc import Coroutine, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from myapp.compute.local.runner.masking import Masker
from myapp.compute.masking import spellings
from myapp.database import notify_after_commit, utc_now
from myapp.home import Installation
from myapp.images.builds import NEWS, lock
from myapp.images.crew import LEASE
from myapp.images.models import Build, BuildLog
from myapp.secrets.keeping import secret_values

_log = logging.getLogger(__name__)
Result = TypeVar("Result")

MOST_LOG_CHARACTERS = 4 * 2**20
_TAIL_CHARACTERS = 64 * 1024
_BEAT_SECONDS, _QUIET_BEATS = 0.25, 8


class Interrupted(BaseException):
    """The build has ended, or another worker has it. Like a cancelled task's exception, no handler should stop it."""


class Job:
    """While it is entered, a thread renews the lease and stores what was said."""

    def __init__(self, installation: Installation, build: Build) -> None:
        self.installation, self.build = installation, build
        self._lock, self._storing = threading.Lock(), threading.Lock()
        self._is_over, self._is_lost = threading.Event(), threading.Event()
        self._beating = threading.Thread(target=self._keep_beating, name="build-lease", daemon=True)
        self._progress: tuple[str | None, int | None, int | None] = (build.step, None, None)
        self._hidden: list[bytes] = []
        self._masker = Masker(self._hidden)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unstored = self._tail = ""
        self._room = MOST_LOG_CHARACTERS

    def __enter__(self) -> Self:
        self._beating.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._beating.join()

    def hide_project_secrets(self) -> None:
        with self.installation.database.read() as session:
            self.hide(secret_values(session, self.installation.cipher, self.build.project_id).values())

    def hide(self, values: Iterable[bytes]) -> None:
        """Masks them in the log from now on."""
        with self._lock:
            self._keep(self._masker.finish())
            self._hidden = [*self._hidden, *spellings(values)]
            self._masker = Masker(self._hidden)

    def masked(self, text: str) -> str:
        masker = Masker(self._hidden)
        return (masker.feed(text.encode(errors="replace")) + masker.finish()).decode(errors="replace")

    def say(self, line: str) -> None:
        self.write_log(f"{line}\n".encode(errors="replace"))

    def write_log(self, data: bytes) -> None:
        with self._lock:
            self._keep(self._masker.feed(data))

    def step(self, text: str, done: int | None = None, total: int | None = None) -> None:
        self.check()
        self._progress = (text, done, total)

    def check(self) -> None:
        if self._is_lost.is_set():
            raise Interrupted

    def sleep(self, seconds: float) -> None:
        self._is_lost.wait(seconds)
        self.check()

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        async def watched() -> Result:
            task = asyncio.ensure_future(work)
            while not task.done():  # `asyncio.run` cancels it if this raises
                self.check()
                await asyncio.wait([task], timeout=_BEAT_SECONDS)
            return task.result()

        return asyncio.run(watched())

    def end_log(self) -> None:
        """Of a log that is too long, the end is kept too, since that is where a failure shows."""
        with self._lock:
            self._keep(self._masker.finish())
            if self._tail:
                self._unstored += f"\n[The log is too long. This is its end.]\n{self._tail}"
                self._tail = ""

    @contextmanager
    def write(self) -> Iterator[tuple[Session, Build]]:
        """A transaction that happens only while the build is this worker's. It stores the log and the progress too."""
        with self._storing:
            text = self._unstored
            with self.installation.database.write() as session:
                build = lock(session, self.build.id)
                if build is None or (build.phase, build.attempt) != ("Running", self.build.attempt):
                    self._is_lost.set()
                    raise Interrupted
                step, build.done_bytes, build.total_bytes = self._progress
                build.step = step and self.masked(step)
                if text:
                    session.add(BuildLog(build_id=build.id, text=text))
                if text or session.is_modified(build):
                    notify_after_commit(session, NEWS)
                build.due_at = utc_now() + LEASE
                yield session, build
            with self._lock:
                self._unstored = self._unstored[len(text) :]

    def _keep(self, data: bytes) -> None:
        text = self._decoder.decode(data)
        kept = text[: self._room]
        self._unstored += kept
        self._room -= len(kept)
        self._tail = (self._tail + text[len(kept) :])[-_TAIL_CHARACTERS:]

    def _keep_beating(self) -> None:
        with suppress(Interrupted):
            beats, stored = 0, self._progress
            while not self._is_over.wait(_BEAT_SECONDS):
                beats += 1
                if not self._unstored and self._progress == stored and beats % _QUIET_BEATS:
                    continue
                try:
                    stored = self._progress
                    with self.write():
                        pass
                except SQLAlchemyError as error:  # the lease outlasts a short outage
                    _log.warning("The progress of build %s could not be stored: %s", self.build.id, error)
