"""Gives the proxy its requests. What a workload answers gets none of the platform's own headers."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from myapp.home import Installation
from myapp.proxy.addresses import PREFIX, Addresses
from myapp.rest.dialects import NATIVE
from myapp.web.failures import answer_exception
from myapp.web.headers import with_security_headers

if TYPE_CHECKING:
    from myapp.proxy.application import Proxy


class WithProxy:
    path = PREFIX + "{workload}/{rest}"
    """As the metrics name it."""

    def __init__(
        self, platform: ASGIApp, installation: Installation, read_session_cookie: Callable[[str], str | None]
    ) -> None:
        self._platform, self._installation, self._read_session_cookie = platform, installation, read_session_cookie
        self._addresses = Addresses(installation.settings)

    @cached_property
    def _proxy(self) -> "Proxy":
        from myapp.proxy.application import Proxy

        return Proxy(self._installation, self._read_session_cookie)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._addresses.is_proxied(scope):
            await self._platform(scope, receive, send)
            return
        scope["route"] = self
        has_begun = False

        async def send_and_note(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            own = await self._proxy.serve(scope, receive, send_and_note)
        except Exception as error:
            if has_begun:
                raise
            own = answer_exception(NATIVE, Request({"method": "GET", **scope, "type": "http"}), error)
        if own:
            await with_security_headers(own)(scope, receive, send)
