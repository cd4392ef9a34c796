"""Gets input artifacts ready in a staging folder, from which the task's supervisor moves them into place.

Each attempt to start a task stages into a folder of its own, so a second attempt cannot disturb the first.
"""

import os
import threading

from cubeyard import archives
from cubeyard.workflow.models import Artifact
from myapp.compute.local.runner.faults import TaskError, stopped_before_start
from myapp.compute.local.runner.files import is_real_folder, is_within
from myapp.compute.local.runner.journal import make_folder
from myapp.compute.tasks import Task
from myapp.engine.artifacts import foreign_store, stored_key
from myapp.storage import MissingObjectError, Storage
from myapp.storage.keys import artifact_key

_CHUNK = 1024 * 1024


def staged_path(staging: str, index: int) -> str:
    return f"{staging}/{index}"


def is_downloaded(artifact: Artifact) -> bool:
    return "http" in artifact or "git" in artifact


def stage_inputs(task: Task, storage: Storage, staging: str, cancelled: threading.Event) -> None:
    """Stage all but the downloads, which are the task's own work. Blocks."""
    make_folder(os.path.dirname(staging))
    os.mkdir(staging)
    for index, artifact in enumerate(task.template.get("inputs", {}).get("artifacts", [])):
        if not artifact.get("path") or is_downloaded(artifact):
            continue
        try:
            _stage(task, artifact, storage, staged_path(staging, index), cancelled)
        except (MissingObjectError, FileNotFoundError) as error:
            if not artifact.get("optional"):
                raise missing_input(artifact["name"], str(error)) from None
        except OSError as error:
            raise unreadable_input(artifact["name"], str(error)) from None


def _stage(task: Task, artifact: Artifact, storage: Storage, target: str, cancelled: threading.Event) -> None:
    fetched = f"{target}.fetched"
    if kind := foreign_store(artifact):
        raise OSError(f"local runs cannot reach its `{kind}` location")
    if "raw" in artifact:
        with open(fetched, "wb") as file:
            file.write(artifact["raw"].get("data", "").encode(errors="replace"))
        finish_input(artifact, fetched, target)
        return
    if not (key := stored_key(artifact)):
        raise FileNotFoundError("it was not supplied")
    prefix, is_empty = artifact_key(task.project_id, key), True
    for stored in storage.list(prefix):
        place, is_empty = fetched + stored.key.removeprefix(prefix), False
        os.makedirs(os.path.dirname(place), exist_ok=True)
        with storage.open(stored.key) as source, open(place, "wb") as file:
            while chunk := source.read(_CHUNK):
                if cancelled.is_set():
                    raise stopped_before_start()
                file.write(chunk)
    if is_empty:
        raise MissingObjectError(key)
    finish_input(artifact, fetched, target)


def finish_input(artifact: Artifact, fetched: str, target: str) -> None:
    """Unpack what was fetched, take its `subPath` and set its mode."""
    whole = f"{target}.whole"
    archives.unpack(fetched, whole, "none" if os.path.isdir(fetched) else archive_format(artifact, "detect"))
    part = whole
    if sub_path := artifact.get("subPath", "").strip("/"):
        part = os.path.realpath(f"{whole}/{sub_path}")
        if not is_within(part, whole) or not os.path.exists(part):
            raise FileNotFoundError(f"it holds no {sub_path!r}")
    os.rename(part, target)
    if "mode" in artifact:
        _set_mode(target, artifact["mode"] & 0o777, recurse=artifact.get("recurseMode", False))


def archive_format(artifact: Artifact, default: archives.Format) -> archives.Format:
    kinds: tuple[archives.Format, ...] = ("none", "tar", "zip")
    return next((kind for kind in kinds if kind in artifact.get("archive", {})), default)


def _set_mode(path: str, mode: int, *, recurse: bool) -> None:
    if not is_real_folder(path):
        if not os.path.islink(path):
            os.chmod(path, mode)
        return
    for name in os.listdir(path) if recurse else ():
        _set_mode(f"{path}/{name}", mode, recurse=True)
    os.chmod(path, mode | 0o700)  # in an image the user is mostly root, whom a folder's mode does not stop


def missing_input(name: str, detail: str, advice: str = "") -> TaskError:
    return TaskError(
        "InputNotFound",
        f"its input artifact `{name}` is missing: {detail}",
        advice or "Check its location and that its producer wrote it, or mark it `optional`.",
        message=f"artifact {name} failed to load: {detail}",
    )


def unreadable_input(name: str, detail: str, advice: str = "") -> TaskError:
    return TaskError(
        "InputUnreadable",
        f"its input artifact `{name}` could not be loaded: {detail}",
        advice or "Check its location and its `archive` setting; `archive: {none: {}}` delivers a file unopened.",
        message=f"artifact {name} failed to load: {detail}",
    )
