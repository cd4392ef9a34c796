"""Uploaded archives, and the contexts of builds that are under way, in the storage."""

import shutil
import uuid
from datetime import datetime, timedelta
from typing import IO

from sqlalchemy import select

from myapp.errors import NotFoundError
from myapp.home import Installation
from myapp.images.models import UNDER_WAY, Build
from myapp.storage.interface import MissingObjectError
from myapp.workspaces.staging import explaining_full_disk

KEPT_FOR = timedelta(hours=1)
"""Unless a build still needs it."""
_PREFIX = "build-contexts"


def upload_key(project_id: int, user_id: int, upload: str) -> str:
    """An upload is its sender's alone."""
    return f"{_PREFIX}/{project_id}/uploads/{user_id}/{upload}"


def new_context_key(project_id: int) -> str:
    return f"{_PREFIX}/{project_id}/builds/{uuid.uuid4().hex}"


def fetch(installation: Installation, key: str, target: IO[bytes]) -> None:
    try:
        with explaining_full_disk("the context"), installation.storage.open(key) as source:
            shutil.copyfileobj(source, target, 2**20)
            target.flush()
    except MissingObjectError:
        raise NotFoundError("The uploaded context is not there. It is kept for an hour, so upload it again.") from None


def sweep(installation: Installation, now: datetime) -> None:
    if not (old := [each.key for each in installation.storage.list(_PREFIX) if each.modified < now - KEPT_FOR]):
        return
    with installation.database.read() as session:
        needed = {
            state.get("context") for state in session.scalars(select(Build.state).where(Build.phase.in_(UNDER_WAY)))
        }
    for key in set(old) - needed:
        installation.storage.delete(key)
