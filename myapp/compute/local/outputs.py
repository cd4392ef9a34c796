"""Reads a finished task's parameters and saves its artifacts and logs. Blocks, and may be repeated."""

import io
import os
import posixpath
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import cast

from cubeyard import archives
from cubeyard.workflow.models import ARTIFACT_LOCATIONS, Artifact, Parameter
from myapp.compute.local.inputs import archive_format
from myapp.compute.local.planning import output_path
from myapp.compute.local.runner.faults import Fault, TaskError, machine_fault
from myapp.compute.local.runner.files import is_within, log_path
from myapp.compute.local.runner.view import View
from myapp.compute.tasks import Task
from myapp.engine.artifacts import foreign_store, stored_key
from myapp.storage import Storage
from myapp.storage.keys import artifact_key, log_key

MAX_PARAMETER_BYTES = 1024 * 1024
_DEFAULT_COMPRESSION = 6


class Collector:
    """One output's fault does not keep the others from being saved."""

    def __init__(self, task: Task, storage: Storage, folder: str) -> None:
        self._task = task
        self._storage = storage
        self._folder = folder
        self.parameters: list[Parameter] = []
        self.artifacts: list[Artifact] = []
        self.faults: list[Fault] = []

    def archive_logs(self, sizes: Mapping[str, int]) -> dict[str, int]:
        task, archived = self._task, {}
        for container, size in sizes.items():
            try:
                key = log_key(task.project_id, task.run_id, task.id, container)
                self._storage.put_file(key, Path(log_path(self._folder, container)), final=True)
                archived[container] = size
            except OSError as error:
                self.faults.append(machine_fault(f"archive the log of `{container}`", error).fault)
        return archived

    def save_log_artifact(self, container: str) -> None:
        log, key = Path(log_path(self._folder, container)), self._default_key(f"{container}.log")
        try:
            if log.exists():
                self._storage.put_file(artifact_key(self._task.project_id, key), log, final=True)
            else:
                self._storage.put_stream(artifact_key(self._task.project_id, key), io.BytesIO())
            self.artifacts.append({"name": f"{container}-logs", "s3": {"key": key}})
        except OSError as error:
            self.faults.append(_unsaved(f"{container}-logs", error).fault)

    def collect(self, view: View) -> None:
        outputs = self._task.template.get("outputs", {})
        for parameter in outputs.get("parameters", []):
            try:
                self.parameters.append(self._read_parameter(view, parameter))
            except TaskError as error:
                self.faults.append(error.fault)
        for artifact in outputs.get("artifacts", []):
            try:
                self._save_artifact(view, artifact)
            except TaskError as error:
                self.faults.append(error.fault)
            except (OSError, UnicodeError) as error:
                self.faults.append(_unsaved(artifact["name"], error).fault)

    def _read_parameter(self, view: View, parameter: Parameter) -> Parameter:
        name, origin = parameter["name"], parameter.get("valueFrom", {})
        if not (path := origin.get("path")):
            return parameter.copy()
        try:
            found = view.find(self._path(view, path))
            if found is None or not os.path.isfile(view.locate(found)):
                raise OSError(0, "no such file or directory" if found is None else "not a regular file")
            with open(view.locate(found), "rb") as file:
                content = file.read(MAX_PARAMETER_BYTES + 1)
        except OSError as error:
            if "default" not in origin:
                raise TaskError(
                    "OutputNotFound",
                    f"its output parameter `{name}` could not be read from {path}: {error.strerror}",
                    "Write that file in the task, or give the parameter a `valueFrom.default`.",
                    message=f"open {path}: {error.strerror}",
                ) from None
            return {**parameter, "value": origin["default"].removesuffix("\n")}
        if len(content) > MAX_PARAMETER_BYTES:
            raise TaskError(
                "OutputTooLarge",
                f"its output parameter `{name}` is larger than the limit of {MAX_PARAMETER_BYTES:,} bytes",
                "Pass it as an artifact.",
            )
        return {**parameter, "value": view.restore(content.decode(errors="replace")).removesuffix("\n")}

    def _save_artifact(self, view: View, artifact: Artifact) -> None:
        if not artifact.get("path"):
            return
        name, path = artifact["name"], self._path(view, artifact["path"])
        if kind := foreign_store(artifact) or next((kind for kind in ("http", "git", "raw") if kind in artifact), None):
            raise OSError(f"local runs cannot write to its `{kind}` location")
        if (found := view.find(path)) is None:
            if artifact.get("optional"):
                return
            raise TaskError(
                "OutputNotFound",
                f"it did not write its output artifact `{name}` at {artifact['path']}",
                "Write that path in the task, or mark the artifact `optional`.",
                message=f"stat {artifact['path']}: no such file or directory",
            )
        if not os.path.isfile(view.locate(found)) and not os.path.isdir(view.locate(found)):
            raise OSError("it is neither a file nor a folder")
        top, packing = posixpath.basename(path) or name, archive_format(artifact, "tar")
        file_name = {"none": top, "tar": f"{name}.tgz", "zip": f"{name}.zip"}[packing]
        key = stored_key(artifact) or self._default_key(file_name)
        if packing == "none":
            self._save_unpacked(view, found, key)
        else:
            self._save_packed(artifact, _entries(view, found, top), key)
        described = {field: value for field, value in artifact.items() if field not in ARTIFACT_LOCATIONS}
        self.artifacts.append(cast(Artifact, {**described, "s3": {"key": key}}))

    def _save_unpacked(self, view: View, found: str, key: str) -> None:
        """As in a bucket, only files are kept. A link to one is stored as its content."""
        for entry in _entries(view, found, key):
            target = view.find(posixpath.join(found, entry.name.removeprefix(key).lstrip("/")))
            if target and os.path.isfile(view.locate(target)):
                self._storage.put_file(artifact_key(self._task.project_id, entry.name), Path(view.locate(target)))

    def _save_packed(self, artifact: Artifact, entries: Iterator[archives.Entry], key: str) -> None:
        descriptor, packed = tempfile.mkstemp(prefix="packed-", dir=self._folder)
        os.fchmod(descriptor, 0o644)
        os.close(descriptor)
        try:
            if archive_format(artifact, "tar") == "zip":
                archives.pack_zip(entries, packed)
            else:
                level = artifact.get("archive", {}).get("tar", {}).get("compressionLevel", -1)
                archives.pack_tar(entries, packed, level if 0 <= level <= 9 else _DEFAULT_COMPRESSION)
            self._storage.put_file(artifact_key(self._task.project_id, key), Path(packed), final=True)
        finally:
            os.unlink(packed)

    def _path(self, view: View, path: str) -> str:
        return output_path(self._task.template, path, view.record.get("working_dir", "/"))

    def _default_key(self, file_name: str) -> str:
        own_folder = stored_key(self._task.template.get("archiveLocation", {}))
        return posixpath.join(own_folder or posixpath.join(self._task.artifact_folder, self._task.pod_name), file_name)


def _entries(view: View, found: str, top: str) -> Iterator[archives.Entry]:
    yield archives.Entry(top, view.locate(found), None)
    for path in view.walk(found) if os.path.isdir(view.locate(found)) else ():
        place = view.locate(path)
        link = view.restore(os.readlink(place)) if os.path.islink(place) else None
        if link and view.record["originals"] and is_within(posixpath.normpath(link), found) and link.startswith("/"):
            link = posixpath.relpath(link, posixpath.dirname(path))  # a consumer's rewriting does not reach links
        yield archives.Entry(top + path.removeprefix(found.rstrip("/")), place, link)


def _unsaved(name: str, error: Exception) -> TaskError:
    return TaskError(
        "OutputNotSaved",
        f"its output artifact `{name}` could not be saved: {error}",
        "Check the artifact's key, the permissions of its files and the free disk space.",
    )
