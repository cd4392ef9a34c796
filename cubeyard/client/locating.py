"""Which server a client talks to, and with which token."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from cubeyard.client.errors import InvalidInputError, UnauthenticatedError, UnreachableError
from cubeyard.client.transport import Transport, is_sendable

TOKEN_NAME = "Python client"
_NEW_TOKEN = "`cubeyard token` makes one, and so does your account's page in the studio."


def locate(url: str | None, token: str | None) -> Transport:
    url_name, token_name = "`url`" if url else "CUBEYARD_URL", "`token`" if token else "CUBEYARD_TOKEN"
    url, token = url or os.environ.get("CUBEYARD_URL"), (token or os.environ.get("CUBEYARD_TOKEN", "")).strip()
    if not url:
        home = Path(os.environ.get("CUBEYARD_HOME") or "~/.cubeyard").expanduser().absolute()
        url = _url_of_server_on(home)
        if not token:
            return _as_admin_of(home, url)
    if not _is_address(url):
        raise InvalidInputError(f"{url_name} must be an address such as http://127.0.0.1:8080.")
    if not is_sendable(token):
        raise UnauthenticatedError(f"The server needs a token, in CUBEYARD_TOKEN or as `token`. {_NEW_TOKEN}")
    return Transport(url, token, url_name, token_name)


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_plain = url.isprintable() and not (parts.query or parts.fragment)
        return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _url_of_server_on(home: Path) -> str:
    """A killed server leaves its record behind, and whoever has its port by now must not be sent a token."""
    with suppress(OSError, ValueError, KeyError):
        if any(map(_has_reader, (home / "wake/supervisor").iterdir())):
            return str(json.loads((home / "server.json").read_bytes())["url"])
    raise UnreachableError(
        f"No server is named, and none runs on {home}. Start one with `cubeyard up`, "
        "or set CUBEYARD_URL and CUBEYARD_TOKEN, or call Client(url, token)."
    )


def _has_reader(pipe: Path) -> bool:
    try:
        os.close(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _as_admin_of(home: Path, url: str) -> Transport:
    """Whoever can open the home is its admin, as for the command line. One token is kept there for all clients."""
    kept = home / "keys/client-token"
    with suppress(FileNotFoundError, UnauthenticatedError):
        return _accepted(url, kept.read_text(errors="replace").strip())
    token = _new_token(home)
    transport = _accepted(url, token)
    with tempfile.NamedTemporaryFile("w", dir=kept.parent, delete=False) as draft:  # only its owner can read it
        draft.write(token)
    os.replace(draft.name, kept)
    return transport


def _new_token(home: Path) -> str:
    if not (os.environ.get("CUBEYARD_DATABASE_URL") or (home / "database/cubeyard.db").exists()):
        cause = "its database is elsewhere"
    else:
        command = [sys.executable, "-P", "-m", "myapp", "token", "--name", TOKEN_NAME]
        made = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if made.returncode == 0:
            return made.stdout.strip()
        cause = made.stderr.strip().rpartition("\n")[2].rstrip(".")
    raise UnauthenticatedError(
        f"No token could be made for the server on {home}: {cause}. Set CUBEYARD_TOKEN. {_NEW_TOKEN}"
    )


def _accepted(url: str, token: str) -> Transport:
    if not is_sendable(token):
        raise UnauthenticatedError(f"The home's token is damaged. Set CUBEYARD_TOKEN. {_NEW_TOKEN}")
    transport = Transport(url, token, "CUBEYARD_HOME", "the home's token, so set CUBEYARD_TOKEN")
    transport.json("GET", "/me")
    return transport
