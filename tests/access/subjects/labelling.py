from sqlalchemy import select

from myapp.data.operations.models import Operation
from myapp.data.operations.performing import perform
from tests.access.world import CONTENT, PROJECT
from tests.access.writing import DEVELOPER, VIEWER, below, may, readable

_OPEN, _DONE = {"item": 2}, {"item": 1}
_NEW = {"name": "new", "dataset": "labelled-texts", "task": "classes"}
_OF_ONE = {
    **readable("", VIEWER, "", "/progress", "/items", "/history", "/items/{item}", at=_DONE),
    "PATCH ": may(DEVELOPER, json={"instructions": "changed"}),
    "DELETE ": may(DEVELOPER),
    "POST /labels": may(DEVELOPER, json={"name": "new"}),
    "PATCH /labels/{label}": may(DEVELOPER, at={"label": 2}, json={"name": "renamed"}),
    "DELETE /labels/{label}": may(DEVELOPER, at={"label": 2}),
    "POST /claims": may(DEVELOPER, at={"labelling": "untouched"}, json={}),
    "DELETE /claims": may(DEVELOPER),
    "PUT /items/{item}/annotations": may(DEVELOPER, at=_OPEN, json={"revision": 0, "annotations": [{"label": 1}]}),
    "POST /items/{item}/skip": may(DEVELOPER, at=_OPEN, json={"revision": 0}),
    "POST /items/{item}/review": may(DEVELOPER, at=_DONE, json={"revision": 1, "verdict": "accept"}),
    "POST /reopening": may(DEVELOPER),
    "POST /listing": may(DEVELOPER),
    "POST /prelabels": may(DEVELOPER, json={"service": "scoring"}),
    "POST /imports": may(DEVELOPER, json={"format": "csv", "dataset": "labelled-texts"}),
    "POST /exports": may(DEVELOPER, json={"format": "csv"}),
}
RECIPES = below(
    "/api/v1/projects/{project}/labelling-projects",
    {"GET ": may(VIEWER), "POST ": may(DEVELOPER, json=_NEW), **below("/{labelling}", _OF_ONE)},
)


def furnish(world):
    def do(method, path, **options):
        return world.do("owner", method, f"/projects/{PROJECT}{path}", **options)

    def finish(uid):
        with world.installation.database.read() as session:
            operation_id = session.scalar(select(Operation.id).filter_by(uid=uid))
        assert perform(world.installation, operation_id).phase == "Succeeded"

    files = [{"path": f"{each}.txt", "size": len(CONTENT)} for each in "ab"]
    upload = do("POST", "/uploads", json={"files": files})["id"]
    do("PUT", f"/uploads/{upload}/parts/0", content=CONTENT * 2)
    finish(do("POST", "/datasets/labelled-texts/versions", json={"upload": upload})["id"])
    for name in ("begun", "untouched"):
        body = _NEW | {"name": name, "instructions": CONTENT, "labels": [{"name": CONTENT}, {"name": "spare"}]}
        finish(do("POST", "/labelling-projects", json=body)["operation"])
    do("PUT", "/labelling-projects/begun/items/1/annotations", json={"revision": 0, "annotations": [{"label": 1}]})
    world.names["labelling"] = "begun"
