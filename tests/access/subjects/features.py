from uuid import uuid4

from myapp.accounts.actors import find_actor
from myapp.accounts.models import User
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.publishing import Publication, publish
from myapp.data.operations.models import Operation
from myapp.data.operations.performing import perform
from myapp.data.operations.work import Work
from myapp.projects.access import require_project
from tests.access.world import CONTENT, PROJECT
from tests.access.writing import DEVELOPER, VIEWER, below, may, readable

_KEYS, _CHANGE = {"keys": [{"name": "id"}]}, {"description": "changed"}
_DEFINITION = {"entity": "kept-entity", "dataset": "kept-events", "time_column": "time"}
_TRAINING_SET = {"name": "joined", "rows": "kept-events", "time_column": "time", "features": ["kept-view"]}
RECIPES = below(
    "/api/v1/projects/{project}",
    {
        **readable("/entities", VIEWER, "", "/{entity}"),
        "POST /entities": may(DEVELOPER, json={"name": "new", **_KEYS}),
        "PATCH /entities/{entity}": may(DEVELOPER, json=_CHANGE),
        "DELETE /entities/{entity}": may(DEVELOPER, at={"entity": "spare-entity"}),
        **readable("/feature-views", VIEWER, "", "/{view}", "/{view}/materializations"),
        "POST /feature-views": may(DEVELOPER, json={"name": "new", **_DEFINITION}),
        "PUT /feature-views/{view}": may(DEVELOPER, json=_DEFINITION),
        "PATCH /feature-views/{view}": may(DEVELOPER, json=_CHANGE),
        "DELETE /feature-views/{view}": may(DEVELOPER),
        "POST /feature-views/{view}/materializations": may(DEVELOPER, json={}),
        "POST /feature-columns": may(DEVELOPER, json={"dataset": "kept-events"}),
        "POST /training-sets": may(DEVELOPER, json=_TRAINING_SET | {"full_names": True}),
    },
)


def furnish(world):
    here, installation = f"/projects/{PROJECT}", world.installation
    (scratch := installation.home.scratch / uuid4().hex).mkdir()
    (file := scratch / "events.csv").write_text("id,time,total\na,2024-01-01T00:00:00,1\n")
    with installation.database.read() as session:
        project = require_project(session, owner := find_actor(session, User.id == world.ids["owner"]), PROJECT)
    publish(
        Work(installation, owner, project, {}, scratch.name, scratch), Publication("kept-events", DatasetOrigin()), file
    )
    for name in ("kept-entity", "spare-entity"):
        world.do("owner", "POST", f"{here}/entities", json={"name": name, "description": CONTENT, **_KEYS})
    view = {"name": "kept-view", "description": CONTENT, **_DEFINITION}
    started = world.do("owner", "POST", f"{here}/feature-views", json=view)
    with installation.database.read() as session:
        number = session.query(Operation.id).filter_by(uid=started["id"]).scalar()
    assert perform(installation, number).phase == "Succeeded"
    world.names |= {"entity": "kept-entity", "view": "kept-view"}
