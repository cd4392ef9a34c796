"""From the arguments of `client.images.build` to the recipe that the server takes."""

import os
import re
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cubeyard.archives import Entry, pack_tar
from cubeyard.client.errors import InvalidInputError
from cubeyard.client.files import Content
from cubeyard.client.records import Project
from cubeyard.client.transport import Json
from cubeyard.contexts import IGNORE_FILE, Ignored, decoded

if TYPE_CHECKING:
    from cubeyard.dsl import TaskFunction

Place = str | os.PathLike[str]

PATIENCE_SECONDS = 1800
"""The server reads a whole context before it answers."""
_IN_WORKSPACE = re.compile(r"/workspaces/(shared|private)(?:/(.*))?", re.DOTALL)
_MAY_TAKE_FILES = re.compile(r"\b(COPY|ADD)\b|--mount", re.IGNORECASE)
_NOT_OF_MODULES = "**/__pycache__\n**/.*"


def packages_recipe(
    project: Project,
    function: "TaskFunction[..., Any] | None",
    base: str | None,
    pip: Sequence[str],
    apt: Sequence[str],
    modules: Sequence[Place],
) -> Json:
    if any(isinstance(each, str | os.PathLike) for each in (pip, apt, modules)):
        raise TypeError("`pip`, `apt` and `modules` are lists.")
    recipe: Json = {"base": base, "pip": list(pip), "apt": list(apt)}
    paths = [Path(os.path.abspath(Path(each).expanduser())) for each in modules]
    if function is not None:
        from cubeyard.dsl import TaskFunction
        from cubeyard.dsl.baking import needs_of

        if not isinstance(function, TaskFunction):
            raise TypeError("`function` is a function with @dsl.task.")
        needs = needs_of(function, base)
        recipe |= {"base": needs.base, "pip": [*needs.packages, *pip], "function": needs.name}
        paths += needs.modules
    elif base is None:
        raise InvalidInputError("Give a base image with its packages, a task's function, or a Dockerfile.")
    if paths:
        recipe["modules"] = _upload(project, (entry for path in dict.fromkeys(paths) for entry in _module(path)))
    return recipe


def dockerfile_recipe(
    project: Project, dockerfile: Place | None, context: Place | None, arguments: Mapping[str, str], target: str | None
) -> Json:
    """`dockerfile` is a path, or a text of several lines. In an archive or a workspace, its path is from there."""
    recipe: Json = {"arguments": dict(arguments), "target": target}
    file = None
    if isinstance(dockerfile, str) and "\n" in dockerfile:
        recipe["text"] = dockerfile
    elif dockerfile is not None:
        file = Path(dockerfile).expanduser()
        recipe["file"] = os.fspath(dockerfile)
    folder = Path(context).expanduser() if context is not None else file.parent if file else None
    if folder is None:
        return recipe
    if context is not None and not folder.is_dir():
        if folder.is_file():
            return recipe | {"context": {"upload": _send(project, folder)}}
        if found := _IN_WORKSPACE.fullmatch(os.fspath(context)):
            return recipe | {"context": {"workspace": found[1], "path": found[2] or ""}}
        raise InvalidInputError(f"The context {folder} is no folder or archive here, and no path in a workspace.")
    if "text" not in recipe:
        recipe["text"] = read_text(file := file or folder / "Dockerfile")
    if _MAY_TAKE_FILES.search(recipe["text"]):
        candidates = [*([Path(f"{file}{IGNORE_FILE}")] if file else []), folder / IGNORE_FILE]
        ignored = next((read_text(each) for each in candidates if each.exists()), "")
        recipe["context"] = {"upload": _upload(project, _entries(folder, "", ignored)), "ignore": ""}
    return recipe


def read_text(file: Path) -> str:
    try:
        return decoded(file.read_bytes())
    except OSError as error:
        raise InvalidInputError(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(f"Line {line} of {file} is not UTF-8. Save the file in that encoding.") from None


def _module(path: Path) -> Iterator[Entry]:
    yield Entry(path.name, os.path.realpath(path), None)
    if path.is_dir():
        yield from _entries(path, f"{path.name}/", _NOT_OF_MODULES)


def _entries(folder: Path, prefix: str, ignore_text: str) -> Iterator[Entry]:
    def children(path: str) -> list[tuple[str, bool]]:
        return [(each.name, stat.S_ISDIR(each.lstat().st_mode)) for each in (folder / path).iterdir()]

    try:
        ignored = Ignored(ignore_text)
    except ValueError as error:
        raise InvalidInputError(f"{IGNORE_FILE} cannot be read: {error}.") from None
    for path in ignored.walk(children):
        place = folder / path
        yield Entry(prefix + path, str(place), os.readlink(place) if place.is_symlink() else None)


def _upload(project: Project, entries: Iterable[Entry]) -> str:
    try:
        listed = list(entries)  # before the archive is made, which may be inside the folder
        with tempfile.NamedTemporaryFile(suffix=".tar.gz") as archive:
            pack_tar(listed, archive.name, level=1)
            return _send(project, Path(archive.name))
    except OSError as error:
        raise InvalidInputError(f"{error.filename or 'The context'} cannot be packed: {error.strerror}.") from None


def _send(project: Project, archive: Path) -> str:
    route, content = project.path("build-contexts"), Content(archive)
    return str(
        project.connection.send("POST", route, repeatable=True, content=content, patience=PATIENCE_SECONDS)["id"]
    )
