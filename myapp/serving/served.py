"""Asks a replica how it describes its model, and keeps that with its revision."""

import asyncio
import json
import logging
from http.client import HTTPException
from typing import Any, NoReturn

from myapp.database import notify_after_commit
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.serving.models import Revision
from myapp.serving.reaching import TOKEN_HEADER, Endpoint, dial
from myapp.serving.revisions import lock_service
from myapp.serving.topics import NEWS
from myapp.workloads.exchanging import exchange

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
        served = _ask(installation, endpoint, metadata_path, headers)
    except (OSError, HTTPException, ValueError, RecursionError, RefusedError) as error:
        log.warning("The replica %s does not describe its model: %s", endpoint.name, error)
        return False
    if served != revision.served:
        with installation.database.write() as session:
            if lock_service(session, revision.service_id):
                session.get_one(Revision, revision_id).served = served
                notify_after_commit(session, NEWS)
    return True


def _ask(installation: Installation, endpoint: Endpoint, path: str, headers: dict[str, str]) -> dict[str, Any]:
    asking = exchange(dial(installation, endpoint), path, headers, seconds=_ANSWER_SECONDS, most_bytes=_LONGEST_ANSWER)
    status, body = asyncio.run(asking)
    if status != 200 or not isinstance(served := json.loads(body, parse_constant=_refuse), dict):
        raise ValueError(f"its answer, with the status {status}, is no metadata")
    return served


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")
