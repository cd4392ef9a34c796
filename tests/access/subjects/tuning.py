from myapp.tuning.models import Study, Trial
from tests.access.world import CONTENT, PROJECT
from tests.access.writing import DEVELOPER, VIEWER, below, may, readable
from tests.tuning.lab import study

_NEW = {"study": study()}
_READINGS = ("", "/trials", "/trials.csv", "/trials/{trial}", "/best", "/curves", "/coordinates", "/importance")
RECIPES = {
    **below(
        "/api/v1/projects/{project}/studies",
        {
            "GET ": may(VIEWER),
            "POST ": may(DEVELOPER, json=_NEW),
            "POST /check": may(DEVELOPER, json=_NEW, changes=False),
            "POST /import": may(DEVELOPER, json={"text": "kind: Study"}, changes=False),
        },
    ),
    **below(
        "/api/v1/studies/{study}",
        {
            **readable("", VIEWER, *_READINGS),
            "GET /stream": may(VIEWER, at={"study": "{ended_study}"}),
            "DELETE ": may(DEVELOPER),
            "POST /pause": may(DEVELOPER),
            "POST /resume": may(DEVELOPER, at={"study": "{ended_study}"}),
            "POST /extend": may(DEVELOPER, json={"trials": 9}),
            "POST /stop": may(DEVELOPER),
            "POST /trials/{trial}/rerun": may(DEVELOPER),
            "POST /best/rerun": may(DEVELOPER),
        },
    ),
}


def furnish(world):
    running, ended = (
        world.do("owner", "POST", f"/projects/{PROJECT}/studies", json={"study": study(name=CONTENT)})["id"]
        for _ in range(2)
    )
    world.do("owner", "POST", f"/studies/{ended}/stop")
    with world.installation.database.write() as session:  # as a tuner would
        result = {"parameters": {"x": "0.5"}, "metrics": {"score": 0.5}, "state": "succeeded"}
        session.add(Trial(study_id=running, number=0, revision=1, **result))
        session.get_one(Study, running).best = [0]
        session.get_one(Study, ended).needs_tuner = False
    world.names |= {"study": running, "ended_study": ended, "trial": 0}
