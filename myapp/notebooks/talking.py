"""Requests to the script inside a notebook."""

import asyncio
import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

from myapp.errors import UnavailableError
from myapp.home import Installation
from myapp.workloads.kinds import kind_of
from myapp.workloads.reaching import dial
from myapp.workloads.targets import Target, base_path

_ANSWER_SECONDS = 10
_LONGEST_ANSWER = 4096


def ask(installation: Installation, target: Target, route: str, body: dict[str, Any]) -> Any:
    return asyncio.run(_ask(installation, target, route, body))


async def _ask(installation: Installation, target: Target, route: str, body: dict[str, Any]) -> Any:
    """The loop runs meanwhile, as it may be what carries the connection."""
    kind, base = kind_of(target.kind), base_path(target.uid)

    def exchange() -> Any:
        path, headers = kind.upstream_path(base + route, base), dict(kind.credentials(target.token))
        connection.request("POST", path, json.dumps(body).encode(), headers)
        with connection.getresponse() as answer:
            return json.loads(answer.read(_LONGEST_ANSWER))

    with closing(HTTPConnection("localhost")) as connection:
        connection.sock = await asyncio.wait_for(dial(installation, target), _ANSWER_SECONDS)
        connection.sock.settimeout(_ANSWER_SECONDS)
        try:
            return await asyncio.to_thread(exchange)
        except (HTTPException, ValueError):
            raise UnavailableError("The notebook's server gave no valid answer.") from None
