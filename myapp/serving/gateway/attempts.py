"""One try at one replica."""

import asyncio
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from starlette.types import Message, Send

from myapp.errors import InvalidInputError, RefusedError
from myapp.proxy.forwarding import BadGatewayError, Connection, Exchange, GatewayTimeoutError, Upstream, forward_socket
from myapp.serving.gateway.filling import Filler
from myapp.serving.gateway.lanes import Backend
from myapp.serving.gateway.visits import Visit
from myapp.serving.traffic.loads import Outcome

_JOINED_BYTES = 64 * 1024
_AWAITED_BYTES = 2**20


class UnreachedError(Exception):
    """The replica has seen nothing of the request."""


class BrokenError(BadGatewayError):
    """The replica may have acted on the request. The caller has seen nothing of an answer."""

    was_reused = False


class DeclinedError(Exception):
    """The replica answered 503, and another is to be asked."""

    def __init__(self, instead: Backend) -> None:
        self.instead = instead


class Attempt:
    def __init__(
        self,
        visit: Visit,
        backend: Backend,
        timeout_seconds: float,
        stand_in_for: Callable[[Backend], Backend | None] = lambda _: None,
    ) -> None:
        self._visit, self._backend, self._seconds, self._stand_in_for = visit, backend, timeout_seconds, stand_in_for
        self.outcome: Outcome | None = None
        self.answered_at: float | None = None

    async def ask(self, send: Send, *, can_repeat: bool, probation: float | None = None) -> None:
        """With `probation`, on a new connection that has stayed open for so many seconds."""
        if filler := self._backend.lane.filler:
            await self._fill(filler)
        visit, backend, upstream = self._visit, self._backend, self._backend.upstream
        head = visit.head_for(backend.lane)
        try:
            connection = await (upstream.take(can_repeat=can_repeat) if probation is None else self._prove(probation))
        except RefusedError as error:
            raise self._unreached(error) from None
        with closing(Exchange(upstream, connection, visit.method)) as exchange:
            try:
                await self._await_beginning(exchange, head)
            except GatewayTimeoutError:
                self.outcome = "error"
                raise
            except BadGatewayError as error:
                self.outcome, broken = "error", BrokenError(str(error))
                broken.was_reused = connection.idle_since is not None and not backend.has_ended
                raise broken from None
            answer, self.answered_at = exchange.answer, time.monotonic()
            self.outcome = "error" if answer.status >= 500 else "refused" if answer.status >= 400 else "answered"
            if answer.status == 503 and (other := self._stand_in_for(backend)):
                raise DeclinedError(other)
            headers = visit.answer_headers(backend.lane, answer.headers)
            await send({"type": "http.response.start", "status": answer.status, "headers": headers})
            if not await exchange.relay_body(send, self._seconds):
                self.outcome = "error"

    async def _fill(self, filler: Filler) -> None:
        try:
            self._visit = await filler.fill(self._visit)
        except RefusedError as error:  # a store that is away is no error of the revision, which would roll it back
            self.outcome = "shed" if error.status >= 500 else "refused"
            raise

    async def _prove(self, seconds: float) -> Connection:
        """A dying process takes connections for a moment longer, and so does a tunnel to a dead one."""
        with ExitStack() as unless_open:
            connection = unless_open.enter_context(closing(Connection(await self._backend.upstream.dial())))
            await asyncio.sleep(seconds)
            if not connection.is_quiet():
                raise BadGatewayError(f"{self._backend.upstream.name} closes each connection at once.")
            unless_open.pop_all()
        return connection

    async def _await_beginning(self, exchange: Exchange, head: bytes) -> None:
        """Servers write a head and a body apart, and one that dies between the two has not answered."""
        body, backend, name = self._visit.body, self._backend, self._backend.upstream.name
        try:
            async with asyncio.timeout(self._seconds) as patience:
                with self._awaiting(patience):
                    if len(body) <= _JOINED_BYTES:
                        await exchange.ask(head + body)
                    elif await exchange.ask(head, is_last=False):
                        await exchange.ask(memoryview(body))
                    answer = await exchange.read_head()
                    is_short = backend.lane.server != "plain" and 0 < (answer.length or 0) <= _AWAITED_BYTES
                    while not answer.is_whole and (is_short or not answer.parts):
                        await exchange.read_more()
        except TimeoutError:
            if backend.has_ended:
                raise BadGatewayError(f"{name} ended without an answer.") from None
            advice = "If it needs longer, raise the service's limit timeout_seconds."
            raise GatewayTimeoutError(f"{name} did not answer within {self._seconds:g} s. {advice}") from None

    @contextmanager
    def _awaiting(self, patience: asyncio.Timeout) -> Iterator[None]:
        self._backend.patiences.add(patience)
        try:
            yield
        finally:
            self._backend.patiences.remove(patience)

    async def converse(self) -> None:
        """Over a WebSocket."""
        visit, lane, upstream = self._visit, self._backend.lane, self._backend.upstream

        async def send(message: Message) -> None:
            if message["type"] == "websocket.accept":
                self.outcome, self.answered_at, visit.has_begun = "answered", time.monotonic(), True
                message["headers"] = visit.answer_headers(lane, message["headers"])
            await visit.send(message)

        try:
            connected = await upstream.dial()
        except RefusedError as error:
            raise self._unreached(error) from None

        async def hand_over() -> socket.socket:
            return connected

        once = Upstream(upstream.name, hand_over, self._seconds)
        try:
            await forward_socket(once, visit.target, visit.headers_for(lane), visit.scope, visit.receive, send)
        except InvalidInputError:
            connected.close()
            raise
        except BadGatewayError:
            self.outcome = "refused"  # anyone can cause this, by asking at a path that has no WebSocket
            raise

    def _unreached(self, error: RefusedError) -> UnreachedError:
        self.outcome = "error"
        self._backend.set_aside(str(error))
        return UnreachedError()
