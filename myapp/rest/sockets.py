"""WebSockets. The handler of a GET checks access as any other does, then returns a Socket.

While the socket is open the handler is called again now and then, to see whether it would still agree.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Scope
from starlette.websockets import WebSocket

OWN_CLOSE_CODES = 4000
"""Plus a refusal's status."""


class Socket(Response):
    """`converse` runs on the event loop once the handler's session has ended.

    It must read, or it does not learn that the client has gone. A RefusedError from it reaches the client.
    """

    def __init__(self, converse: Callable[[WebSocket], Coroutine[Any, Any, None]]) -> None:
        super().__init__()
        self.converse = converse


def is_secure(scope: Scope) -> bool:
    return scope.get("scheme") in ("https", "wss") or Headers(scope=scope).get("x-forwarded-proto") == "https"


def is_own_origin(scope: Scope) -> bool:
    """A browser sends our cookie with the handshake of another site's page too, and asks nobody first."""
    headers = Headers(scope=scope)
    try:
        origin = urlsplit(headers.get("origin", ""))
    except ValueError:
        return False
    schemes = ("https",) if is_secure(scope) else ("http", "https")
    return origin.scheme in schemes and origin.netloc.lower() == headers.get("host", "?").lower()


async def until_one_ends(*jobs: Coroutine[Any, Any, None]) -> None:
    """Cancel the others then, and raise what that one raised."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
