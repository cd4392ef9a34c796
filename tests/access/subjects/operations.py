from myapp.accounts.actors import find_actor
from myapp.accounts.models import User
from myapp.data.in_pipelines.operations import stage_version
from myapp.data.operations.starting import start_operation
from myapp.projects.access import require_project
from tests.access.world import CONTENT, PROJECT
from tests.access.writing import DEVELOPER, VIEWER, below, may, readable

RECIPES = below(
    "/api/v1/projects/{project}",
    {
        **readable("/operations", VIEWER, "", "/{operation}"),
        "POST /operations/{operation}/cancel": may(DEVELOPER),
        "GET /lineage": may(VIEWER, params={"kind": "run", "name": "{run}"}),
        "GET /feature-views/{view}/models": may(VIEWER),
    },
)


def furnish(world):
    """It stays pending, since no worker runs."""
    with world.installation.database.write() as session:
        owner = find_actor(session, User.id == world.ids["owner"])
        project = require_project(session, owner, PROJECT)
        world.names["operation"] = start_operation(session, owner, project, stage_version, {}, title=CONTENT).uid
