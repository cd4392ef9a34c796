"""Server-sent events. A handler checks access as any other does, then returns an EventStream.

While the stream is open the handler is called again now and then, to see whether it would still agree.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar
from pydantic import BaseModel
from sqlalchemy.orm import Session
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from myapp.database import Database
from myapp.errors import RefusedError
from myapp.rest.sockets import until_one_ends
from myapp.wake import ACCESS, Wake

Result = TypeVar("Result")
KEEP_ALIVE_SECONDS = 15  # proxies commonly cut a connection that is silent for 30 or 60
RECHECK_SECONDS = 30  # for rights that end with nobody's doing, such as a token's


@dataclass(frozen=True)
class Event:
    name: str
    data: BaseModel | dict[str, object]
    """Sent as one line of JSON, so no text in it can forge an event."""
    id: int | str | None = None
    """A client that reconnects sends the last one it saw as the header `Last-Event-ID`."""

    def encode(self) -> bytes:
        data = self.data.model_dump_json(by_alias=True) if isinstance(self.data, BaseModel) else json.dumps(self.data)
        identity = "" if self.id is None else f"id: {self.id}\n"
        return f"event: {self.name}\n{identity}data: {data}\n\n".encode()


class EventStream(Response):
    """The generator runs on the event loop once the handler's session has ended, and is closed if the client goes.

    A text that it yields is sent as it is.
    """

    media_type = "text/event-stream"
    filler = b":\n\n"
    """Keeps the connection alive, and means nothing to the client."""

    def __init__(
        self, events: AsyncGenerator[Event | str, None], last_word: Callable[[], Event | None] | None = None
    ) -> None:
        """`last_word` is asked, in a thread, when the handler no longer agrees: a deletion also makes it refuse."""
        self._events, self._last_word = events, last_word
        self.status_code = 200
        self.init_headers({"X-Accel-Buffering": "no"})
        self._guard: tuple[Wake, Callable[[], object]] | None = None

    def guard(self, wake: Wake, check: Callable[[], object]) -> None:
        """End the stream once `check` refuses. It runs in a thread whenever someone may have lost a right."""
        self._guard = wake, check

    async def _await_refusal(self) -> None:
        if self._guard is None:
            return await asyncio.Future[None]()
        wake, check = self._guard
        with suppress(RefusedError):
            async with aclosing(wake_ups(wake, ACCESS, at_most=0.25, at_least=RECHECK_SECONDS)) as changes:
                async for _ in changes:
                    await recheck_in_thread(check)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(chunk: bytes) -> None:
            await send({"type": "http.response.body", "body": chunk, "more_body": bool(chunk)})

        async def relay() -> None:
            async with aclosing(self._events):
                async for event in self._events:
                    await write(event.encode())
                    await asyncio.sleep(0)  # a fast client must not keep other requests waiting

        async def keep_alive() -> None:
            while True:
                await write(self.filler)
                await asyncio.sleep(KEEP_ALIVE_SECONDS)

        async def await_refusal() -> None:
            await self._await_refusal()
            refused.set()

        async def await_departure() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            departed.set()

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        if scope["method"] == "HEAD":
            await write(b"")
            return
        departed, refused = asyncio.Event(), asyncio.Event()
        await until_one_ends(await_departure(), keep_alive(), relay(), await_refusal())
        if not departed.is_set():
            if refused.is_set() and self._last_word and (last := await recheck_in_thread(self._last_word)):
                await write(last.encode())
            await write(b"")


class _Threads:
    """One wake-up sets all streams to work. They get a few threads of their own, so no request queues behind them."""

    def __init__(self, name: str, count: int) -> None:
        self._count, self._limiter = count, RunVar[CapacityLimiter](name)

    async def __call__(self, work: Callable[[], Result]) -> Result:
        if (limiter := self._limiter.get(None)) is None:
            self._limiter.set(limiter := CapacityLimiter(self._count))
        return await to_thread.run_sync(work, limiter=limiter)


recheck_in_thread = _Threads("rechecks", 2)
_in_reading_thread = _Threads("stream reads", 8)  # more, since some readers wait for the storage


async def read_in_thread(database: Database, reader: Callable[[Session], Result]) -> Result:
    """Query without holding up the event loop."""

    def read() -> Result:
        with database.read() as session:
            return reader(session)

    return await _in_reading_thread(read)


class _SharedListener:
    """One listener for all of a process's streams, so that notifying costs the same however many are open."""

    def __init__(self, wake: Wake, topic: str) -> None:
        self.waiters: set[asyncio.Event] = set()
        self._listener = wake.listen(topic)
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._listener.fileno(), self._pass_on)

    def _pass_on(self) -> None:
        self._listener.drain()
        for waiter in self.waiters:
            waiter.set()

    def close(self) -> None:
        self._loop.remove_reader(self._listener.fileno())
        self._listener.close()


_shared: dict[tuple[Wake, str], _SharedListener] = {}


async def wake_ups(wake: Wake, topic: str, *, at_most: float = 0.05, at_least: float = 5) -> AsyncGenerator[None, None]:
    """Yield at once, then after wake-ups: at most every `at_most` seconds, and at least every `at_least`."""
    if (wake, topic) not in _shared:
        _shared[wake, topic] = _SharedListener(wake, topic)
    shared, woken = _shared[wake, topic], asyncio.Event()
    shared.waiters.add(woken)
    try:
        while True:
            woken.clear()
            yield
            await asyncio.sleep(at_most)
            with suppress(TimeoutError):
                async with asyncio.timeout(at_least - at_most):
                    await woken.wait()
    finally:
        shared.waiters.remove(woken)
        if not shared.waiters:
            _shared.pop((wake, topic)).close()
