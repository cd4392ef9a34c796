"""Starts TensorBoard, which has no authentication of its own, behind the gate."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterable
from typing import Any

from tensorboard import default, main_lib, program

from .contract import LOGS_VARIABLE, READY, Start
from .gate import REFUSAL, Gate


def serve_tensorboard(start: Start, gate: Gate) -> None:
    def make_server(application: Callable[..., Iterable[bytes]], flags: Any) -> Any:
        def guarded(environ: dict[str, Any], respond: Callable[..., object]) -> Iterable[bytes]:
            is_probe = environ.get("PATH_INFO") == start["base_path"] + READY
            if not is_probe and gate.admits(environ.get("HTTP_AUTHORIZATION")):
                return application(environ, respond)
            respond("200 OK" if is_probe else "403 Forbidden", [("Content-Type", "text/plain")])
            return [b"" if is_probe else REFUSAL]

        return program.WerkzeugServer(guarded, flags)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # a pod's first process has no default for it
    options = {
        "logdir": os.path.normpath(os.path.join(os.environ[LOGS_VARIABLE], start["below"])),
        "host": start["host"],
        "port": start["port"],
        "path_prefix": start["base_path"].rstrip("/"),
        "load_fast": "false",  # the fast loader is a second server, which asks for no token
        "reload_multifile": "true",  # or of the files that several workers write, only the last is followed
    }
    main_lib.global_init()
    board = program.TensorBoard(plugins=default.get_plugins(), server_class=make_server)
    board.configure(["tensorboard", *(f"--{name}={value}" for name, value in options.items())])
    sys.exit(board.main())
