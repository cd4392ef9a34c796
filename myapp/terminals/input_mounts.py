"""Makes each input's path writable in a pod, whoever the image's user is, by mounting an empty file or folder there."""

import posixpath
import tarfile
import zlib

from cubeyard.workflow.models import Artifact, Template, UserContainer, VolumeMount
from myapp.compute.local.inputs import archive_format
from myapp.compute.local.runner.files import is_within
from myapp.engine.artifacts import stored_key
from myapp.storage import Storage
from myapp.storage.keys import artifact_key
from myapp.terminals.scenes import Shape, main_of
from myapp.terminals.shell import VOLUME

_LARGEST_SKIPPED = 16 * 2**20
_AT = "/cubeyard-debug"
_MAKE_FILES = 'umask 0; for file do : >>"$file"; done'


def shape_of(storage: Storage, project_id: int, artifact: Artifact) -> Shape | None:
    """What it will unpack to. None if it is absent, or only unpacking would tell."""
    kind, key = archive_format(artifact, "detect"), stored_key(artifact)
    if artifact.get("subPath") or kind == "zip":
        return None
    if "raw" in artifact:
        return "file"
    if key is None or (first := next(storage.list(whole := artifact_key(project_id, key)), None)) is None:
        return None
    if first.key != whole:
        return "folder"
    if kind == "none":
        return "file"
    try:
        with storage.open(whole) as source, tarfile.open(fileobj=source, mode="r|gz") as archive:
            return _shape_inside(archive)
    except (tarfile.TarError, zlib.error, EOFError):
        return "file"


def mount_inputs(template: Template, shapes: dict[str, Shape]) -> None:
    """One that lies on a volume of the task's own is written there, as Argo does."""
    main, files = main_of(template), []
    taken = [mount["mountPath"].rstrip("/") for mount in main.get("volumeMounts", [])]
    for index, artifact in enumerate(template.get("inputs", {}).get("artifacts", [])):
        shape, path = shapes.get(artifact["name"]), artifact["path"].rstrip("/")
        if shape and path.startswith("/") and not any(is_within(path, mount) for mount in taken):
            mount = VolumeMount(name=VOLUME["name"], mountPath=path, subPath=f"input-{index}")
            main["volumeMounts"] = [*main.get("volumeMounts", []), mount]
            files += [f"{_AT}/input-{index}"] if shape == "file" else []
    if files:  # what is missing, the kubelet makes as a folder
        maker = UserContainer(name="cubeyard-inputs", command=["/bin/sh", "-c", _MAKE_FILES, "sh", *files])
        maker["volumeMounts"] = [{"name": VOLUME["name"], "mountPath": _AT}]
        for field in ("image", "imagePullPolicy", "resources", "securityContext"):
            if field in main:
                maker[field] = main[field]
        template["initContainers"] = [maker, *template.get("initContainers", [])]


def _shape_inside(archive: tarfile.TarFile) -> Shape:
    first = archive.next()
    if first is None or not first.isfile() or "/" in posixpath.normpath(first.name):
        return "folder"
    # A task's output is one entry, so a large one is not read to its end to make sure.
    return "file" if first.size > _LARGEST_SKIPPED or archive.next() is None else "folder"
