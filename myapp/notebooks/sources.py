"""Where a TensorBoard's logs are: in a workspace, or in an artifact."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path
from typing import NotRequired, TypedDict

from myapp.accounts.actors import Actor
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE
from myapp.engine.artifacts import stored_key
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from myapp.home import Installation
from myapp.runs.models import Run, RunNode
from myapp.storage import InvalidKeyError
from myapp.storage.keys import artifact_key
from myapp.workspaces.folders import Workspace
from myapp.workspaces.listings import FolderQuery
from myapp.workspaces.paths import parse_path, spell
from myapp.workspaces.places import private_folder, shared_folder

_BUCKET_SCHEMES = ("minio", "s3", "gs")


class LogSource(TypedDict):
    """A TensorBoard's options, which are stored data. Equal ones are the same source."""

    folder: str
    """As tasks know it."""
    below: str
    """From the workspace's or the artifact's top."""
    workspace: NotRequired[str]
    key: NotRequired[str]
    attempt: NotRequired[int]
    """A retry of the run saves other files under the same key."""


def source_in_workspace(installation: Installation, actor: Actor, project_id: int, folder: str) -> LogSource:
    for mount, top in _tops(installation, project_id, actor.id).items():
        if (below := _below(folder, mount)) is not None:
            _require_folder(top, mount, below)
            return _in_workspace(mount, below)
    raise InvalidInputError(
        f"{excerpt(folder)!r} is in no workspace. Give a folder in {SHARED_WORKSPACE} or {PRIVATE_WORKSPACE}."
    )


def source_of_task(installation: Installation, actor: Actor, run: Run, node: RunNode, folder: str) -> LogSource:
    """`folder` is as the task named it. It may not exist yet."""
    scheme, separator, address = folder.partition("://")
    if separator:
        return _in_storage(installation, run.project_id, folder, scheme, address.partition("/")[2])
    folder = posixpath.normpath(folder)
    for mount, top in _tops(installation, run.project_id, run.creator_id or actor.id).items():
        # Where paths are rewritten, a task knows the real ones.
        belows = (_below(folder, each) for each in (mount, top, os.path.realpath(top)))
        if (below := next((each for each in belows if each is not None), None)) is None:
            continue
        if mount == PRIVATE_WORKSPACE and run.creator_id != actor.id:
            raise ForbiddenError("These logs are in the private workspace of whoever started the run.")
        try:
            _require_folder(top, mount, below)
        except NotFoundError:
            if node.finished_at:
                raise
        return _in_workspace(mount, below)
    return _in_artifact(installation, node, folder)


def _tops(installation: Installation, project_id: int, user_id: int) -> dict[str, str]:
    folders = {SHARED_WORKSPACE: shared_folder(project_id), PRIVATE_WORKSPACE: private_folder(user_id)}
    return {mount: str(installation.home.workspaces / folder) for mount, folder in folders.items()}


def _below(path: str, top: str) -> str | None:
    return path[len(top) :] if f"{path}/".startswith(f"{top}/") else None


def _require_folder(top: str, mount: str, below: str) -> None:
    Workspace(Path(top), mount).listing(FolderQuery(path=below, limit=1))


def _in_workspace(mount: str, below: str) -> LogSource:
    below = spell(*parse_path(below))
    return LogSource(folder=f"{mount}/{below}".rstrip("/"), workspace=mount, below=below)


def _in_storage(installation: Installation, project_id: int, folder: str, scheme: str, key: str) -> LogSource:
    """As for other visualisations, every bucket stands for the project's storage."""
    if scheme.lower() not in _BUCKET_SCHEMES:
        raise InvalidInputError(f"Logs at a {excerpt(scheme, 20)}:// address cannot be opened. Write to a workspace.")
    for candidate in (key.strip("/"), key.strip("/").removeprefix("artifacts/")):
        with suppress(InvalidKeyError):
            if next(installation.storage.list(artifact_key(project_id, candidate)), None):
                return LogSource(folder=folder, key=candidate, below="")
    raise NotFoundError(f"The project's storage has nothing with the key {excerpt(key)!r}.")


def _in_artifact(installation: Installation, node: RunNode, folder: str) -> LogSource:
    if node.finished_at is None:
        raise ConflictError(
            "These logs are inside the task, and open when it has saved them as an output. "
            f"To follow them live, write them to a folder in {SHARED_WORKSPACE}."
        )
    is_rewritten = _below(folder, os.path.realpath(installation.home.scratch)) is not None
    for artifact in node.details.get("outputs", {}).get("artifacts", []):
        if not (key := stored_key(artifact)) or not artifact.get("path"):
            continue
        path = posixpath.normpath(posixpath.join("/", artifact["path"]))
        known = folder[at:] if is_rewritten and (at := f"{folder}/".rfind(f"{path}/")) >= 0 else folder
        if (below := _below(posixpath.join("/", known), path)) is not None:
            return LogSource(folder=known, key=key, below=spell(*parse_path(below)), attempt=node.attempt)
    raise NotFoundError(
        f"These logs went with the task. Write them to a folder in {SHARED_WORKSPACE}, or to an output artifact."
    )
