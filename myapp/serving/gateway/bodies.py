"""Requests' bodies are held whole, so that they can be sent again and copied. This bounds them."""

import asyncio

from myapp.errors import TooLargeError
from myapp.serving.gateway.refusals import OverloadedError, SlowCallerError
from myapp.serving.gateway.routes import Route
from myapp.serving.gateway.visits import Visit

SERVICE_BYTES = 128 * 2**20
GATEWAY_BYTES = 512 * 2**20
_SILENT_SECONDS = 20  # after 30, gunicorn reports that the caller has left


class Bodies:
    """A body that is alone may exceed both bounds, up to its service's own limit."""

    def __init__(self) -> None:
        self._held = 0

    async def read(self, visit: Visit, route: Route) -> bool:
        """False if the caller left. Call `release` in any case."""
        _check_size(route, visit.length or 0)
        while visit.has_unread_body:
            try:
                async with asyncio.timeout(_SILENT_SECONDS):
                    part = await visit.next_part()
            except TimeoutError:
                raise SlowCallerError(f"No more of the request's body came for {_SILENT_SECONDS} s.") from None
            if part is None:
                return False
            size = len(visit.body) + len(part)
            _check_size(route, size)
            fits_service = route.body_bytes + len(part) <= max(SERVICE_BYTES, size)
            if not (fits_service and self._held + len(part) <= max(GATEWAY_BYTES, size + SERVICE_BYTES)):
                route.meter.count("shed")
                raise OverloadedError("The gateway holds too many large requests. Try again shortly.")
            visit.body += part
            self._held += len(part)
            route.body_bytes += len(part)
        return True

    def release(self, route: Route, visit: Visit) -> None:
        self._held -= len(visit.body)
        route.body_bytes -= len(visit.body)
        if visit.has_unread_body:  # it was refused, and the rest may take seconds to discard
            visit.body.clear()


def _check_size(route: Route, size: int) -> None:
    if size > (most := route.limits.max_body_bytes):
        raise TooLargeError(
            f"The request is larger than the {most:,} bytes that the service {route.name!r} takes. "
            "Send less at a time, or raise its limit max_body_bytes."
        )
