"""Gives the gateway its requests. It is loaded with the first, and its answers get none of the platform's headers."""

from typing import TYPE_CHECKING

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from myapp.home import Installation
from myapp.serving.addresses import PREFIX

if TYPE_CHECKING:
    from myapp.serving.gateway.application import Gateway


class WithGateway:
    path = PREFIX + "{project}/{service}/{rest}"
    """As the metrics name it."""

    def __init__(self, others: ASGIApp, installation: Installation) -> None:
        self._others, self._installation = others, installation
        self.gateway: Gateway | None = None

    def load(self) -> "Gateway":
        if self.gateway is None:
            from myapp.serving.gateway.application import Gateway

            self.gateway = Gateway(self._installation)
        return self.gateway

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_and_close() -> Message:
            message = await receive()
            if message["type"] == "lifespan.shutdown" and self.gateway:
                await self.gateway.close()
            return message

        if scope["type"] == "lifespan":
            await self._others(scope, receive_and_close, send)
        elif scope["path"].startswith(PREFIX):
            scope["route"] = self
            await self.load()(scope, receive, send)
        else:
            await self._others(scope, receive, send)
