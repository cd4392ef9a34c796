from importlib.util import find_spec

from tests.access.writing import ADMIN, DEVELOPER, SIGNED_IN, VIEWER, may, readable

# It must not really install anything, and one that pip does not have is refused with 409.
_PRESENT = "jupyterlab" if find_spec("jupyterlab") else "vscode"
RECIPES = {
    "POST /api/v1/projects/{project}/notebooks": may(DEVELOPER, json={}),
    "POST /api/v1/projects/{project}/tensorboards": may(DEVELOPER, json={"folder": "/workspaces/shared/data"}),
    "GET /api/v1/runs/{run}/tensorboards": may(VIEWER),
    **readable("/api/v1/programs", SIGNED_IN, "", "/{program}"),
    "POST /api/v1/programs/{program}/install": may(ADMIN, also=(409,)),
}


def furnish(world):
    world.names["program"] = _PRESENT
