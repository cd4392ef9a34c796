from tests.access.writing import VIEWER, readable

RECIPES = readable("/api/v1/runs/{run}", VIEWER, "/series", "/series.csv")


def furnish(world):
    """The world's run will do."""
