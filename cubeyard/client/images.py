"""A project's catalogue of images, and the builds that add to it."""

import json
import math
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from cubeyard.client import notebook
from cubeyard.client.errors import BuildFailedError, ConflictError, InvalidInputError, NotFoundError, WaitTimeoutError
from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.transport import Json
from cubeyard.wording import harmless

if TYPE_CHECKING:
    from cubeyard.dsl import TaskFunction


class BuildOptions(TypedDict, total=False):
    """The recipe is `base` with packages, a `function`, or a `dockerfile` or `context`."""

    base: "str | Image | None"
    pip: Sequence[str]
    apt: Sequence[str]
    modules: Sequence[str | os.PathLike[str]]
    function: "TaskFunction[..., Any] | None"
    dockerfile: str | os.PathLike[str] | None
    context: str | os.PathLike[str] | None
    arguments: Mapping[str, str]
    target: str | None
    tag: str | None
    registry: str | None
    description: str
    resources: Mapping[str, str | float]
    cluster: str | None
    group: str | None
    time_limit: float | None
    reuse: bool


class Image(Record):
    """A task's `image=` takes it, and as text it is its reference."""

    id = Field[int]()
    name = Field[str]()
    tag = Field[str | None]()
    reference = Field[str]()
    description = Field[str]()
    created_by = Field[str]()
    created_at = Instant[datetime]()

    @property
    def build(self) -> "ImageBuild | None":
        """None for one that was made elsewhere."""
        return ImageBuild(self._project, self._view["build"]) if self._view["build"] else None

    def history(self) -> list["ImageBuild"]:
        """The build that made it, then the one that made its parent, and so on."""
        return [
            ImageBuild(self._project, each) for each in self._connection.get(f"/images/{self.id}/history")["builds"]
        ]

    def update(self, *, description: str) -> Self:
        body = {"description": description}
        self._view = self._connection.send("PATCH", f"/images/{self.id}", repeatable=True, json=body)
        return self

    def remove(self) -> None:
        """From the catalogue. It stays in its registry."""
        self._connection.send("DELETE", f"/images/{self.id}")

    def __str__(self) -> str:
        return self.reference

    def __repr__(self) -> str:
        return f"Image({self.reference!r})"


class ImageBuild(Record):
    id = Field[int]()
    name = Field[str]()
    method = Field[str]()
    recipe = Field[dict[str, Any]]()
    reference = Field[str]()
    parent = Field[str]()
    digest = Field[str | None]()
    size = Field[int | None]()
    layer_size = Field[int | None]()
    phase = Field[str]()
    step = Field[str | None]()
    cause = Field[str | None]()
    created_by = Field[str]()
    created_at = Instant[datetime]()
    finished_at = Instant[datetime | None]()

    @property
    def url(self) -> str:
        return self._project.page("builds", self.id)

    @property
    def finished(self) -> bool:
        return self.finished_at is not None

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def wait(self, timeout: float | None = None, *, logs: bool = True) -> Image:
        """Gives the image, or raises BuildFailedError. Neither a timeout nor an interrupt ends the build."""
        until = math.inf if timeout is None else time.monotonic() + timeout
        if not self.finished:
            self._follow(until, logs=logs)
        if not self.finished:
            raise WaitTimeoutError(
                f"Build {self.id} is still {self.phase} after {timeout:g} s. {self.step or ''}".strip()
            )
        if self.phase != "Succeeded":
            raise BuildFailedError(self)
        return Images(self._project).get(self.reference)

    def logs(self) -> str:
        """What has been printed so far."""
        with self._connection.transport.open("GET", f"{self._route}/log") as response:
            return response.read().decode(errors="replace")

    def cancel(self) -> Self:
        self._view = self._connection.send("POST", f"{self._route}/cancel")
        return self

    def __repr__(self) -> str:
        return f"ImageBuild(id={self.id}, reference={self.reference!r}, phase={self.phase!r})"

    @property
    def _route(self) -> str:
        return f"/image-builds/{self.id}"

    def _follow(self, until: float, *, logs: bool) -> None:
        shown = sys.stdout if notebook.kernel() else sys.stderr  # a notebook paints standard error red
        if logs:
            print(f"Build {self.id}: {self.url}", file=shown, flush=True)
        with closing(self._connection.events(f"{self._route}/stream", {}, until)) as events:
            for kind, data in events:
                if kind == b"build":
                    self._view = json.loads(data)
                    if self.finished:
                        return
                elif kind == b"log" and logs:
                    lines = json.loads(data)["text"].replace("\r\n", "\n").replace("\r", "\n").split("\n")
                    print("\n".join(map(harmless, lines)), end="", file=shown, flush=True)


class Images:
    def __init__(self, project: Project) -> None:
        self._project, self._connection = project, project.connection

    def build(self, name: str, *, logs: bool = True, **options: Unpack[BuildOptions]) -> Image:
        """Build an image, show the log meanwhile, and give it. An equal build's image is reused."""
        return self.start_build(name, **options).wait(logs=logs)

    def start_build(self, name: str, **options: Unpack[BuildOptions]) -> ImageBuild:
        """Returns once the recipe is accepted."""
        from cubeyard.client import recipes

        if unknown := options.keys() - BuildOptions.__annotations__:
            raise TypeError(
                f"A build has no option {min(unknown)!r}. It has {', '.join(BuildOptions.__annotations__)}."
            )
        get: Any = options.get
        body: Json = {
            key: get(key) for key in ("tag", "registry", "description", "cluster", "group", "reuse") if key in options
        }
        body |= {"name": name, "resources": {key: str(amount) for key, amount in get("resources", {}).items()}}
        if get("time_limit") is not None:
            body["timeout_seconds"] = math.ceil(get("time_limit"))
        of_packages = [key for key in ("base", "function", "pip", "apt", "modules") if get(key)]
        of_dockerfile = [key for key in ("dockerfile", "context", "arguments", "target") if get(key)]
        if of_packages and of_dockerfile:
            raise InvalidInputError(
                f"`{of_packages[0]}` and `{of_dockerfile[0]}` belong to different recipes. Give one."
            )
        if of_dockerfile:
            given = get("dockerfile"), get("context"), get("arguments", {}), get("target")
            body["dockerfile"] = recipes.dockerfile_recipe(self._project, *given)
        else:
            base, lists = get("base") and str(get("base")), (get(key, ()) for key in ("pip", "apt", "modules"))
            body["packages"] = recipes.packages_recipe(self._project, get("function"), base, *lists)
        sending = {"repeatable": get("reuse", True), "json": body, "patience": recipes.PATIENCE_SECONDS}
        return ImageBuild(self._project, self._connection.send("POST", self._project.path("image-builds"), **sending))

    def list(self) -> Sequence[Image]:
        """Newest first."""
        return self._project.listing(Image, self._project.path("images"))

    def get(self, name: str) -> Image:
        """By its reference, by `NAME:TAG`, or the newest of a name."""
        for image in sorted(self.list(), key=lambda each: each.reference != name):
            if name in (image.reference, image.name, f"{image.name}:{image.tag}"):
                return image
        raise NotFoundError(f"The catalogue of project {self._project.name!r} has no image {name!r}.")

    def add(self, reference: str, *, description: str = "", exist_ok: bool = False) -> Image:
        """Put an image that exists into the catalogue."""
        route, body = self._project.path("images"), {"reference": reference, "description": description}
        try:
            return Image(self._project, self._connection.send("POST", route, repeatable=exist_ok, json=body))
        except ConflictError as error:
            if not (exist_ok and error.code == "already_exists"):
                raise
        return self.get(reference)

    def builds(self) -> Sequence[ImageBuild]:
        """Builds and saves, newest first."""
        return self._project.listing(ImageBuild, self._project.path("image-builds"))

    def get_build(self, id: int) -> ImageBuild:
        return ImageBuild(self._project, self._connection.get(f"/image-builds/{int(id)}"))
