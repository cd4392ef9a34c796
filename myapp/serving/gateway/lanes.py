"""A gateway's view of a revision and of its replicas. Both outlive a refresh of the table, and keep their counts."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from myapp.proxy.forwarding import Upstream
from myapp.serving.gateway.meters import Meter
from myapp.serving.models import Replica, Revision
from myapp.serving.reaching import TOKEN_HEADER

if TYPE_CHECKING:
    from myapp.serving.gateway.filling import Filler

REVISION_HEADER = b"x-cubeyard-revision"
_SHADOW_MARK = (b"x-cubeyard-shadow", b"true")  # so that a plain service can leave out a request's effects
_DIAL_SECONDS = 5  # another replica is a better hope than a longer wait
_ASIDE_SECONDS = (0.1, 2.0)
"""After the first refusal, and at most. It doubles."""
_LAST_WORDS_SECONDS = 1
_MOST_IDLE = 256


class Lane:
    """A revision."""

    def __init__(self, revision: Revision, token: bytes | None, filler: "Filler | None" = None) -> None:
        self.filler = filler
        self.id, self.number = revision.id, revision.number
        self.server: str = revision.spec["server"]
        self._credentials = [(TOKEN_HEADER.encode(), token)] if token else []
        self.label = (REVISION_HEADER, b"%d" % revision.number)
        self.meter = Meter()
        self.backends: list[Backend] = []
        """Those that take new requests."""
        self.credit = 0.0
        """Its place in the rotation."""
        self.waiting = 0
        self.is_demanded = False
        """A request has wanted a replica of it since the last report."""
        self.demanded_at = -float("inf")
        self.update(revision, [])

    def update(self, revision: Revision, replicas: list[Replica]) -> None:
        self.role = revision.role
        self.added_headers = self._credentials + [_SHADOW_MARK] * (self.role == "shadow")
        self.percent: float = revision.rollout.get("percent") or 0
        rule = revision.rollout.get("header")
        self.header = (rule["name"].lower().encode(), rule["value"].encode()) if rule else None
        self.cause = revision.cause or next((each.cause for each in replicas if each.cause), None)
        if not self.cause and any(each.phase in ("Pending", "Starting") for each in replicas):
            self.cause = "A replica is still starting."


class Backend:
    """A replica."""

    def __init__(self, lane: Lane, dial: Callable[[], Awaitable[socket.socket]]) -> None:
        self.lane, self.dial = lane, dial
        self.upstream = Upstream(f"A replica of revision {lane.number}", self._dial_briefly, most_idle=_MOST_IDLE)
        self.in_flight = 0
        self.last_turn = 0
        self.aside_until = 0.0
        self.trouble: str | None = None
        """Why it was last set aside."""
        self.patiences: set[asyncio.Timeout] = set()
        """Of the requests that await the beginning of its answer."""
        self.has_ended = False
        self._aside_seconds = 0.0

    async def _dial_briefly(self) -> socket.socket:
        try:
            async with asyncio.timeout(_DIAL_SECONDS):
                connected = await self.dial()
        except TimeoutError:
            raise OSError(f"it took no connection within {_DIAL_SECONDS} s") from None
        self._aside_seconds = self.aside_until = 0
        return connected

    def set_aside(self, trouble: str) -> None:
        now, (least, most) = time.monotonic(), _ASIDE_SECONDS
        if now >= self.aside_until:  # many requests learn of one refusal together
            self._aside_seconds = min(max(2 * self._aside_seconds, least), most)
            self.aside_until = now + self._aside_seconds
        self.trouble = trouble

    def end(self) -> None:
        """A lost machine closes no connection, so its requests would wait out their whole time."""
        self.has_ended = True
        self.upstream.close()
        soon = asyncio.get_running_loop().time() + _LAST_WORDS_SECONDS
        for patience in self.patiences:
            if not patience.expired():
                patience.reschedule(soon)
