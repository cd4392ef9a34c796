from tests.access.writing import DEVELOPER, ITS_HOLDER, may

RECIPES = {
    "POST /api/v1/projects/{project}/terminals": may(DEVELOPER, json={"run": "failed-run", "task": "main"}),
    "GET /api/v1/workloads/{workload}/terminal": may(ITS_HOLDER, also=(409,)),  # nothing leads, so none runs
}


def furnish(world):
    """The runs and the workloads are there already."""
