"""Passes ASGI requests and WebSockets on to another server. It knows nothing of users or workloads."""

from myapp.proxy.forwarding.connections import Upstream
from myapp.proxy.forwarding.errors import BadGatewayError
from myapp.proxy.forwarding.headers import RawHeaders, end_to_end
from myapp.proxy.forwarding.requests import forward_request
from myapp.proxy.forwarding.sockets import forward_socket

__all__ = ["BadGatewayError", "RawHeaders", "Upstream", "end_to_end", "forward_request", "forward_socket"]
