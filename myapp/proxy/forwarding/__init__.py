"""Passes ASGI requests and WebSockets on to another server. It knows nothing of users or workloads."""

from myapp.proxy.forwarding.connections import Connection, Upstream
from myapp.proxy.forwarding.departures import UntilDeparture
from myapp.proxy.forwarding.errors import BadGatewayError, GatewayTimeoutError
from myapp.proxy.forwarding.exchanges import Exchange
from myapp.proxy.forwarding.headers import RawHeaders, end_to_end
from myapp.proxy.forwarding.messages import request_head
from myapp.proxy.forwarding.requests import IDEMPOTENT, forward_request
from myapp.proxy.forwarding.sockets import forward_socket

__all__ = [
    "IDEMPOTENT",
    "BadGatewayError",
    "Connection",
    "Exchange",
    "GatewayTimeoutError",
    "RawHeaders",
    "UntilDeparture",
    "Upstream",
    "end_to_end",
    "forward_request",
    "forward_socket",
    "request_head",
]
