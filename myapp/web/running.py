"""Runs an application under gunicorn."""

import gc
import os
import socket
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.asgi import websocket
from starlette.types import ASGIApp

from myapp.home import Installation
from myapp.supervisor.lifeline import die_when_closed
from myapp.web.websocket_protocol import CompleteWebSocket


class _Gunicorn(BaseApplication):
    def __init__(self, application: ASGIApp, options: dict[str, Any]) -> None:
        self._application, self._options = application, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> ASGIApp:
        return self._application


def run_server(
    application: ASGIApp,
    installation: Installation,
    listener: socket.socket,
    drain_seconds: int,
    closing_seconds: int = 0,
) -> None:
    """After the requests have had `drain_seconds`, the application has `closing_seconds` to shut down."""
    websocket.WebSocketProtocol = CompleteWebSocket
    installation.database.close()  # connections must not cross the fork
    gc.freeze()  # or the collector would copy every page that the worker shares with its master
    lifeline, held_by_master = os.pipe()

    def tie_to_master(_arbiter: object, worker: Any) -> None:
        worker.cfg.set("graceful_timeout", drain_seconds)
        # By itself, an orphaned worker would keep the port for seconds.
        os.close(held_by_master)
        die_when_closed(lifeline)

    options = {
        "bind": f"fd://{listener.detach()}",
        "worker_class": "asgi",
        "workers": 1,
        "post_fork": tie_to_master,
        "graceful_timeout": drain_seconds + closing_seconds,
        "keepalive": 75,  # longer than clients and proxies keep an idle connection, so that they close first
        "control_socket_disable": True,
    }
    _Gunicorn(application, options).run()
