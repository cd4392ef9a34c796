"""Stops the work for a client that has left."""

import asyncio
from types import TracebackType

from starlette.types import Receive

_UNWATCHED_SECONDS = 0.05


async def departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class UntilDeparture:
    """The block ends quietly when the client leaves. Nothing in it may call `receive`.

    Watching takes a task, so it begins only when the block has lasted longer than most do.
    """

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._scope = asyncio.timeout(None)
        self._watching: asyncio.TimerHandle | asyncio.Task[None]

    async def __aenter__(self) -> None:
        await self._scope.__aenter__()
        self._watching = asyncio.get_running_loop().call_later(_UNWATCHED_SECONDS, self._begin_watching)

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        self._watching.cancel()
        try:
            await self._scope.__aexit__(kind, error, trace)
        except TimeoutError:
            return True
        return False

    def _begin_watching(self) -> None:
        self._watching = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        await departure(self._receive)
        self._scope.reschedule(0)
