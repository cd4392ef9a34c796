from sqlalchemy import select

from myapp.data.operations.models import Operation
from myapp.data.operations.performing import perform
from tests.access.world import CONTENT, PRIVATE, PROJECT
from tests.access.writing import DEVELOPER, ITS_HOLDER, VIEWER, below, may, readable
from tests.data.datasets.store import picture

_TABLE, _MEDIA = {"dataset": "kept-table", "version": 1}, {"dataset": "kept-media", "version": 1}
_CHANGE = {"description": "changed"}
_VERSION = "/datasets/{dataset}/versions/{version}"
RECIPES = below(
    "/api/v1/projects/{project}",
    {
        **readable("/datasets", VIEWER, "", "/{dataset}", "/{dataset}/versions", at=_TABLE),
        **readable(_VERSION, VIEWER, "", "/files", "/table", "/archive", at=_TABLE),
        **readable(_VERSION, VIEWER, "/file", "/text", at=_MEDIA, params={"path": "a.txt"}),
        f"GET {_VERSION}/thumbnail": may(VIEWER, at=_MEDIA, params={"path": "a.png"}),
        f"POST {_VERSION}/csv": may(VIEWER, at=_TABLE),
        "POST /datasets/{dataset}/versions": may(DEVELOPER, at=_TABLE, json={"base": "1"}),
        "PATCH /datasets/{dataset}": may(DEVELOPER, at=_TABLE, json=_CHANGE),
        f"PATCH {_VERSION}": may(DEVELOPER, at=_TABLE, json=_CHANGE),
        "DELETE /datasets/{dataset}": may(DEVELOPER, at=_MEDIA),
        f"DELETE {_VERSION}": may(DEVELOPER, at=_MEDIA),
        "GET /uploads": may(DEVELOPER),
        "POST /uploads": may(DEVELOPER, json={"files": [{"path": "a", "size": 1}]}),
        "GET /uploads/{upload}": may(ITS_HOLDER),
        "PUT /uploads/{upload}/parts/{part}": may(ITS_HOLDER, at={"part": 0}, content=CONTENT),
        "DELETE /uploads/{upload}": may(ITS_HOLDER),
    },
)


def furnish(world):
    def do(method, path, **options):
        return world.do("owner", method, f"/projects/{PROJECT}{path}", **options)

    def begin(files):
        return do("POST", "/uploads", json={"files": [{"path": p, "size": len(c)} for p, c in files.items()]})["id"]

    media = {"a.txt": CONTENT.encode(), "a.png": picture()}
    for name, files in {"kept-table": {"a.csv": f"a,b\n{CONTENT},1\n".encode()}, "kept-media": media}.items():
        do("PUT", f"/uploads/{(upload := begin(files))}/parts/0", content=b"".join(files.values()))
        uid = do("POST", f"/datasets/{name}/versions", json={"upload": upload, "description": CONTENT})["id"]
        with world.installation.database.read() as session:
            operation_id = session.scalar(select(Operation.id).filter_by(uid=uid))
        assert perform(world.installation, operation_id).phase == "Succeeded"
    world.names["upload"] = begin({PRIVATE: CONTENT})
