"""A thread of the leader that takes a turn whenever it is woken, and now and then."""

import logging
import math
import select
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from sqlalchemy.exc import OperationalError

from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.runs.driving.reserve import spend_reserve

log = logging.getLogger(__name__)

_REMINDER_SECONDS = 2
"""Makes up for a lost wake-up."""
_PAUSE_SECONDS = 0.02
"""Wake-ups come in bursts, and one turn answers them all."""
_FAREWELL_SECONDS = 5


class Turns(ABC):
    def __init__(self, installation: Installation, subject: str, *topics: str) -> None:
        """The installation must be a leader's. `subject` is a plural, and names the thread."""
        self._installation, self._subject, self._topics = installation, subject, topics
        self._stopping, self._again_at = threading.Event(), math.inf
        self._bell, self._button = socket.socketpair()
        self._button.setblocking(False)

    @abstractmethod
    def take_turn(self, woken_by: Collection[str], *, is_thorough: bool) -> None:
        """A thorough turn comes by the clock, for what nobody announces."""

    @abstractmethod
    def close(self) -> None:
        """After the last turn."""

    def poke(self) -> None:
        with suppress(OSError):  # a full buffer holds a poke already
            self._button.send(b"!")

    def come_back_in(self, seconds: float) -> None:
        """From within a turn: the next is taken no later."""
        self._again_at = time.monotonic() + seconds

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._work, name=self._subject, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self.poke()
            thread.join(_FAREWELL_SECONDS)

    def _work(self) -> None:
        wake, thorough_at = self._installation.wake, 0.0
        with closing(self), self._bell, self._button, ExitStack() as held, suppress(DeposedError):
            listeners = {topic: held.enter_context(closing(wake.listen(topic))) for topic in self._topics}
            poll = select.poll()
            for descriptor in (self._bell.fileno(), *(each.fileno() for each in listeners.values())):
                poll.register(descriptor, select.POLLIN)
            while not self._stopping.is_set():
                woken_by = [topic for topic, listener in listeners.items() if listener.drain()]
                with suppress(BlockingIOError):
                    self._bell.recv(1 << 16, socket.MSG_DONTWAIT)
                now, self._again_at = time.monotonic(), math.inf
                if is_thorough := now >= thorough_at:
                    thorough_at = now + _REMINDER_SECONDS
                self._try_turn(woken_by, is_thorough)
                if not self._stopping.wait(_PAUSE_SECONDS):
                    poll.poll(max(min(thorough_at, self._again_at) - time.monotonic(), 0) * 1000)

    def _try_turn(self, woken_by: Collection[str], is_thorough: bool) -> None:
        try:
            self.take_turn(woken_by, is_thorough=is_thorough)
        except DeposedError:
            raise
        except OperationalError as error:
            if not spend_reserve(self._installation.home.reserve):
                log.error("%s wait for the database: %s", self._subject.capitalize(), error.orig)
        except Exception:  # the next turn starts from the database
            log.exception("The %s' turn failed", self._subject)
