"""Serves a declared endpoint as a WebSocket, under the same checks as a request."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from myapp.accounts.actors import Actor
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.rest.routes import Endpoint
from myapp.rest.sockets import OWN_CLOSE_CODES, Socket, is_own_origin, until_one_ends
from myapp.rest.streams import KEEP_ALIVE_SECONDS, RECHECK_SECONDS, recheck_in_thread, wake_ups
from myapp.wake import ACCESS
from myapp.web.dispatch import handle


def socket_route_for(
    endpoint: Endpoint, installation: Installation, authenticate: Callable[[Request], Actor]
) -> WebSocketRoute:
    async def serve(socket: WebSocket) -> None:
        request = Request({**socket.scope, "type": "http", "method": "GET"})

        def check() -> Response:
            return handle(endpoint, installation, authenticate(request), request, b"")

        async def guard() -> None:
            async with aclosing(wake_ups(installation.wake, ACCESS, at_most=0.25, at_least=RECHECK_SECONDS)) as changes:
                async for _ in changes:
                    await recheck_in_thread(check)

        if "authorization" not in socket.headers and not is_own_origin(socket.scope):
            await socket.close()  # before the handshake, which makes it a 403
            return
        await socket.accept()  # also to refuse, since a browser tells a page nothing of a failed handshake
        with suppress(WebSocketDisconnect):
            code = 1000
            try:
                if isinstance(answer := await run_in_threadpool(check), Socket):
                    await until_one_ends(answer.converse(socket), guard(), _keep_alive(socket))
            except RefusedError as error:
                await socket.send_json({"type": "error", "code": error.code, "message": str(error)})
                code = OWN_CLOSE_CODES + error.status
            if socket.client_state == socket.application_state == WebSocketState.CONNECTED:
                await socket.close(code)

    return WebSocketRoute(endpoint.path, serve)


async def _keep_alive(socket: WebSocket) -> None:
    while True:
        await asyncio.sleep(KEEP_ALIVE_SECONDS)
        await socket.send_json({"type": "alive"})
