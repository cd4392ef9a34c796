"""Asks a replica how it describes its model, and keeps that with its revision."""

import asyncio
import json
import logging
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any, NoReturn

from myapp.database import notify_after_commit
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.serving.models import Revision
from myapp.serving.reaching import TOKEN_HEADER, Endpoint, dial
from myapp.serving.revisions import lock_service
from myapp.serving.topics import NEWS

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 30
_LONGEST_ANSWER = 2**20


def learn_served(installation: Installation, revision_id: int, endpoint: Endpoint, metadata_path: str) -> bool:
    """It blocks. A replica that gives no answer may still serve, so that is only logged."""
    with installation.database.read() as session:
        if (revision := session.get(Revision, revision_id)) is None:
            return False
    try:
        is_own = revision.spec["server"] == "cubeyard"
        headers = {TOKEN_HEADER: installation.cipher.decrypt(revision.encrypted_token).decode()} if is_own else {}
        served = asyncio.run(_ask(installation, endpoint, metadata_path, headers))
    except (OSError, HTTPException, ValueError, RecursionError, RefusedError) as error:
        log.warning("The replica %s does not describe its model: %s", endpoint.name, error)
        return False
    if served != revision.served:
        with installation.database.write() as session:
            if lock_service(session, revision.service_id):
                session.get_one(Revision, revision_id).served = served
                notify_after_commit(session, NEWS)
    return True


async def _ask(installation: Installation, endpoint: Endpoint, path: str, headers: dict[str, str]) -> dict[str, Any]:
    """The loop runs meanwhile, as it may be what carries the connection."""

    def exchange() -> dict[str, Any]:
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as answer:
            body = json.loads(answer.read(_LONGEST_ANSWER), parse_constant=_refuse)
        if answer.status != 200 or not isinstance(body, dict):
            raise ValueError(f"its answer, with the status {answer.status}, is no metadata")
        return body

    with closing(HTTPConnection("localhost")) as connection:
        connection.sock = await asyncio.wait_for(dial(installation, endpoint), _ANSWER_SECONDS)
        connection.sock.settimeout(_ANSWER_SECONDS)
        return await asyncio.to_thread(exchange)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")
