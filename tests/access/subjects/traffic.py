from tests.access.writing import DEVELOPER, VIEWER, below, may

RECIPES = below(
    "/api/v1/projects/{project}/services/{service}", {"GET /traffic": may(VIEWER), "POST /tickets": may(DEVELOPER)}
)


def furnish(world):
    """The service is there already."""
