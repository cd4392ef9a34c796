"""Requests to the script inside a notebook."""

import asyncio
import json
from http.client import HTTPException
from typing import Any

from myapp.errors import UnavailableError
from myapp.home import Installation
from myapp.workloads.exchanging import exchange
from myapp.workloads.kinds import kind_of
from myapp.workloads.reaching import dial
from myapp.workloads.targets import Target, base_path

_ANSWER_SECONDS = 10
_LONGEST_ANSWER = 4096


def ask(installation: Installation, target: Target, route: str, body: dict[str, Any]) -> Any:
    kind, base = kind_of(target.kind), base_path(target.uid)
    request = kind.upstream_path(base + route, base), kind.credentials(target.token), json.dumps(body).encode()
    asking = exchange(dial(installation, target), *request, seconds=_ANSWER_SECONDS, most_bytes=_LONGEST_ANSWER)
    try:
        return json.loads(asyncio.run(asking)[1])
    except (HTTPException, ValueError):
        raise UnavailableError("The notebook's server gave no valid answer.") from None
