from tests.access.subjects.images import BASE
from tests.access.writing import DEVELOPER, below, may
from tests.builds.files import archive_of

_PACKAGES = {"pip": ["pandas"]}
_NEW = {"name": "built", "group": "own-pool", "packages": _PACKAGES, "reuse": False}

RECIPES = below(
    "/api/v1/projects/{project}",
    {
        "POST /image-builds": may(DEVELOPER, json=_NEW),
        "POST /build-contexts": may(DEVELOPER, content=archive_of({"Dockerfile": "FROM base"})),
    },
)


def furnish(world):
    _PACKAGES["base"] = BASE["image"]
