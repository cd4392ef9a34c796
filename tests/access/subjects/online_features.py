from tests.access.writing import DEVELOPER, VIEWER, below, may

_LOOKUP = {"features": ["kept-view"], "entities": [{"id": "a"}]}
RECIPES = below(
    "/api/v1/projects/{project}",
    {
        "POST /online-features": may(VIEWER, json=_LOOKUP, changes=False),
        # Pushes come many times a second, and are not audited.
        "POST /feature-views/{view}/pushes": may(DEVELOPER, json={"rows": []}, changes=False),
        "GET /feature-views/{view}/online": may(VIEWER),
    },
)


def furnish(world):
    """The view is there already."""
