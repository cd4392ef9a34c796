from myapp.workspaces.places import shared_folder
from tests.access.world import CONTENT, PROJECT
from tests.access.writing import DEVELOPER, VIEWER, below, may, readable
from tests.data.sources.conftest import make_sqlite

_SHOP, _ORDERS = {"source": "shop"}, {"table": "orders"}
_ADDRESS = {"address": {"kind": "sqlite", "path": "shop.db"}}
RECIPES = {
    **below(
        "/api/v1/projects/{project}/sources",
        {
            **readable("", VIEWER, "", "/{source}", "/{source}/tables", at=_SHOP),
            "GET /{source}/table": may(VIEWER, at=_SHOP, params=_ORDERS),
            "POST ": may(DEVELOPER, json={"name": "new", **_ADDRESS}),
            "PATCH /{source}": may(DEVELOPER, at=_SHOP, json={"description": "changed"}),
            "DELETE /{source}": may(DEVELOPER, at=_SHOP),
            "POST /{source}/check": may(DEVELOPER, at=_SHOP, changes=False),
            "PATCH /{source}/table": may(DEVELOPER, at=_SHOP, json=_ORDERS | {"owner": "Sales"}),
            "POST /{source}/queries": may(DEVELOPER, at=_SHOP, json={"sql": "SELECT 1"}),
            "POST /{source}/copies": may(DEVELOPER, at=_SHOP, json=_ORDERS | {"dataset": "copied"}),
        },
    ),
    "POST /api/v1/projects/{project}/source-checks": may(DEVELOPER, json=_ADDRESS, changes=False),
}


def furnish(world):
    workspace = world.installation.home.workspaces / shared_folder(world.project_id)
    make_sqlite(workspace / "shop.db", f'CREATE TABLE orders ("{CONTENT}" TEXT)')
    world.do("owner", "POST", f"/projects/{PROJECT}/sources", json={"name": "shop", "description": CONTENT, **_ADDRESS})
