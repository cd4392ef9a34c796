from tests.access.writing import DEVELOPER, OWNER, VIEWER, may, readable

RECIPES = {
    **readable("/api/v1/projects/{project}", VIEWER, "/retention", "/sweeps"),
    "GET /api/v1/projects/{project}/sweeps/dry-run": may(VIEWER, params={"artifact_days": "1", "days_ahead": "2"}),
    "PUT /api/v1/projects/{project}/retention": may(OWNER, json={"artifact_days": 30}),
    "POST /api/v1/projects/{project}/sweeps": may(OWNER),
    "DELETE /api/v1/runs/{run}": may(DEVELOPER),
    "GET /api/v1/runs/{run}/retention": may(VIEWER),
    "POST /api/v1/runs/{run}/pin": may(DEVELOPER),
    "POST /api/v1/runs/{run}/unpin": may(DEVELOPER, at={"run": "{held}"}),
}


def furnish(world):
    world.do("owner", "POST", f"/runs/{world.names['held']}/pin")
