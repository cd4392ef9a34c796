from tests.access.world import CONTENT, PROJECT
from tests.access.writing import DEVELOPER, VIEWER, below, may, readable

_SPARE, _FIRST = {"model": "spare-model"}, {"model": "kept-model", "version": 1}
_ALIAS, _CHANGE = _FIRST | {"alias": "production"}, {"description": "changed"}
RECIPES = {
    **below(
        "/api/v1/projects/{project}/models",
        {
            **readable("", VIEWER, "", "/{model}", "/{model}/versions", at=_FIRST),
            **readable("/{model}/versions/{version}", VIEWER, "", "/archive", at=_FIRST),
            "GET /{model}/versions/{version}/file": may(VIEWER, at=_FIRST, params={"path": "weights"}),
            "GET /{model}/comparison": may(VIEWER, at=_FIRST, params={"version": "1"}),
            "POST /{model}/versions": may(DEVELOPER, at=_FIRST, json={"path": "data/notes.txt"}),
            "POST /{model}/uploads": may(DEVELOPER, at=_FIRST, content="weights"),
            "PATCH /{model}": may(DEVELOPER, at=_FIRST, json=_CHANGE),
            "PATCH /{model}/versions/{version}": may(DEVELOPER, at=_FIRST, json=_CHANGE),
            "DELETE /{model}": may(DEVELOPER, at=_SPARE),
            "DELETE /{model}/versions/{version}": may(DEVELOPER, at=_FIRST | _SPARE),
            "PUT /{model}/aliases/{alias}": may(DEVELOPER, at=_ALIAS | {"alias": "staging"}, json={"version": 1}),
            "DELETE /{model}/aliases/{alias}": may(DEVELOPER, at=_ALIAS),
        },
    ),
    "GET /api/v1/runs/{run}/models": may(VIEWER),
}


def furnish(world):
    models, query = f"/projects/{PROJECT}/models", {"file_name": "weights", "alias": "production"}
    world.do("owner", "POST", f"{models}/kept-model/uploads", params=query, content=CONTENT)
    world.do("owner", "POST", f"{models}/spare-model/versions", json={"run": world.names["run"]})
