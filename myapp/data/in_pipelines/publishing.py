"""Makes a version of a task's output, or of a path in a workspace."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cubeyard.archives import UnpackLimits
from cubeyard.tables.options import ReadOptions
from myapp.compute.tasks import SHARED_WORKSPACE
from myapp.data.datasets import limits
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.publishing import Publication, publish, published, result_of
from myapp.data.operations.work import Work
from myapp.runs.artifacts import locate_artifact
from myapp.runs.gathering import Gatherer
from myapp.workspaces.browsing import Browser
from myapp.workspaces.paths import parse_entry_path
from myapp.workspaces.trees import packing_of, unpack_archive

_LIMITS = UnpackLimits(size=limits.MOST_BYTES, entries=3 * limits.MOST_FILES)


def publish_from_run(work: Work) -> dict[str, Any]:
    if earlier := published(work):  # its input may have gone since
        return result_of(earlier)
    given = work.arguments
    work.progress("Fetching files")
    (folder := work.scratch / "given").mkdir()
    gatherer, path = Gatherer(folder, limits.check_path, limits.check_amounts), None
    if artifact := given.get("artifact"):
        place = locate_artifact(work.project.id, {"artifacts": [artifact]}, artifact["name"])
        gatherer.add_stored(work.installation.patient_storage, place, artifact["name"])
        folder = _unwrapped(folder, artifact)
    else:
        browser = Browser(work.installation, work.actor, None if given["private"] else work.project.name)
        gatherer.add_workspace(browser.workspace(), parse_entry_path(given["path"]))
        path = None if given["private"] else f"{SHARED_WORKSPACE}/{given['path']}"
    wanted = Publication(
        given["name"],
        DatasetOrigin(kind="run", path=path),
        given["description"],
        kind=None if given["kind"] == "auto" else given["kind"],
        options=ReadOptions.model_validate(given["options"]),
    )
    return result_of(publish(work, wanted, folder))


def _unwrapped(folder: Path, artifact: Mapping[str, Any]) -> Path:
    """Without the archive that the platform put around the output. One that the task made itself is read later."""
    first, *others = folder.iterdir()
    if others or "none" in artifact.get("archive", {}) or not first.is_file() or not (kind := packing_of(first)):
        return folder
    if kind == "zip" and "zip" not in artifact.get("archive", {}):
        return folder
    inner = unpack_archive(first, folder.with_name("unwrapped"), kind, _LIMITS)
    first.unlink()
    return inner
