"""What a build's row holds of its recipe, and the stages that come of it."""

from typing import Any, NotRequired, TypedDict, cast

from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.images.bases import read_base
from myapp.images.building.dockerfiles import DockerfileRecipe, plan_dockerfile
from myapp.images.building.packages import PackagesRecipe, plan_packages
from myapp.images.building.steps import Config, Stage, Surroundings
from myapp.images.building.words import Mistake
from myapp.images.models import Method


class Pinned(TypedDict):
    reference: str
    """With its digest."""
    config: Config
    size: int
    """Of its layers, compressed."""


class State(TypedDict):
    """Stored data."""

    architecture: str
    """The one that it was expected to run on, and that its bases were read for."""
    bases: dict[str, Pinned]
    """By the names that the recipe gives them."""
    setup: dict[str, Any]
    timeout_seconds: int
    context: NotRequired[str]
    """Its key in the storage."""


def pin_base(installation: Installation, project_id: int, reference: str, architecture: str) -> Pinned:
    try:
        base = read_base(installation, project_id, reference, architecture)
    except RefusedError as error:
        raise Mistake(str(error)) from None
    size = sum(layer.size for layer in base.layers)
    return Pinned(reference=str(base.reference), config=base.config.get("config") or {}, size=size)


def plan(method: Method, recipe: Any, surroundings: Surroundings) -> Stage:
    if method == "dockerfile":
        return plan_dockerfile(cast(DockerfileRecipe, recipe), surroundings)
    return plan_packages(cast(PackagesRecipe, recipe), surroundings)
