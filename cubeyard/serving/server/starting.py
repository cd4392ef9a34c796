"""From the command line to the exit code. What may have to be installed first is imported late."""

import os
import shutil
import signal
import socket
import sys
from typing import NoReturn

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.formats.inspecting import inspect
from cubeyard.serving.server.libraries import provide
from cubeyard.serving.server.options import Options, read_options
from cubeyard.wording import harmless, shortened

_REFUSED = 2
_LONGEST_CAUSE = 2000


def main() -> NoReturn:
    options, temporary, cause = read_options(sys.argv[1:]), None, None
    for number in (signal.SIGTERM, signal.SIGINT):  # until the server takes them over
        signal.signal(number, lambda *_: sys.exit())
    try:
        found = inspect(options.path)
        if found.framework == "other":
            raise ModelError(" ".join(found.remarks) or f"{options.path} is no model that this server can load.")
        entry = options.path / found.entry if options.path.is_dir() else options.path
        listener = _bind(options)
        temporary = provide(found.framework, entry, options)
        from cubeyard.serving.server.running import serve

        serve(entry, found, options, listener)
    except (ModelError, OSError) as error:
        cause = harmless(shortened(" ".join(str(error).split()), _LONGEST_CAUSE))
    except SystemExit:
        pass
    if temporary:
        shutil.rmtree(temporary, ignore_errors=True)
    sys.stdout.flush()
    if cause:
        print(cause, file=sys.stderr, flush=True)
    # A framework's threads could hold up an orderly exit, and its farewells would come after the cause.
    os._exit(_REFUSED if cause else 0)


def _bind(options: Options) -> socket.socket:
    try:
        addresses = socket.getaddrinfo(options.host, options.port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(addresses, key=lambda each: each[0] != socket.AF_INET)
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", error)
        where = f"{options.host}:{options.port}"
        raise OSError(f"The model server cannot listen on {where}: {reason}. Choose another host or port.") from None
    return listener
