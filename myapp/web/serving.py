"""The process `web`."""

import socket

from myapp.home import Installation
from myapp.web.application import Web, declared_endpoints
from myapp.web.running import run_server

_DRAIN_SECONDS = 3  # open streams never end by themselves, and their clients reconnect


def serve(installation: Installation, listener: socket.socket) -> None:
    run_server(Web(installation, declared_endpoints()).asgi, installation, listener, _DRAIN_SECONDS)
