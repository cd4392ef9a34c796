"""For frameworks whose members are a coordinator, which runs the command, and servers."""

from __future__ import annotations

import os
import signal
import socket
import sys
from typing import NoReturn

from .place import Address, wait_for


def numeric(address: Address) -> Address:
    """Frameworks hand their addresses on, and a name may resolve in one pod before it does in another."""
    wait_for(address, listening=False)
    return Address(socket.gethostbyname(address.host), address.port)


def is_listening(address: Address) -> bool:
    try:
        socket.create_connection(address, timeout=5).close()
    except OSError:
        return False
    return True


def exit_code(status: int) -> int:
    """As a shell would give it."""
    return status if status >= 0 else 128 - status


def stop_on_sigterm() -> None:
    """The first process of a container ignores the signal unless it has a handler."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def end_without(daemon: str, coordinator: Address) -> NoReturn:
    """A daemon gives up when its coordinator has gone. That must not fail a gang whose outputs are being saved."""
    sys.exit(f"{daemon} ended while the gang still needed it." if is_listening(coordinator) else 0)


def prepend(variable: str, *folders: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [*folders, os.environ.get(variable)]))
