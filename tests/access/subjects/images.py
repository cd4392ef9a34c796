import atexit
from contextlib import ExitStack

from myapp.accounts.actors import Actor
from myapp.compute.workloads import TOKEN_VARIABLE
from myapp.images.builds import Destination, create_build, end_build
from myapp.projects.models import Project
from myapp.workloads.keeping import create_workload
from myapp.workloads.setups import Setup
from tests.access.world import CONTENT, PROJECT, SECRET
from tests.access.writing import ADMIN, DEVELOPER, ITS_HOLDER, OWNER, VIEWER, below, may, readable
from tests.images.stores import Store
from tools.testcluster.registry import serving

BASE = {}
"""`image` is one in a live registry that the project may use, once the world is furnished."""

_NEW_SHELL = {"group": "own-pool"}
_SHELL = {"workload": "{image_shell}"}
_ADDED = {"name": "new", "host": "registry.example.org"}
_CONSOLE_ADDED = {"name": "new", "prefix": "new", "plain_http": "y"}
_FORMS = {"edit": {"prefix": "new", "plain_http": "y"}, "check": {}, "delete": {}}
_FIRST = {"pk": 1}

RECIPES = {
    **readable("/api/v1/registries", ADMIN, "", "/{registry}"),
    **below(
        "/api/v1/registries",
        {
            "POST ": may(ADMIN, json=_ADDED),
            "PATCH /{registry}": may(ADMIN, json={"prefix": "new"}),
            "DELETE /{registry}": may(ADMIN),
            "POST /{registry}/check": may(ADMIN),
        },
    ),
    **readable(
        "/admin/registries", ADMIN, "/list/", "/show/{pk}", "/add", *(f"/{it}/{{pk}}" for it in _FORMS), at=_FIRST
    ),
    **{f"POST /admin/registries/{name}/{{pk}}": may(ADMIN, at=_FIRST, data=data) for name, data in _FORMS.items()},
    "POST /admin/registries/add": may(ADMIN, data=_CONSOLE_ADDED),
    **readable("/api/v1/projects/{project}", VIEWER, "/registries", "/images", "/image-builds"),
    "POST /api/v1/projects/{project}/images": may(DEVELOPER, json={"reference": "python:3.12"}),
    **readable("/api/v1/images/{image}", VIEWER, "", "/history"),
    "PATCH /api/v1/images/{image}": may(DEVELOPER, json={"description": "new"}),
    "DELETE /api/v1/images/{image}": may(DEVELOPER),
    **readable("/api/v1/image-builds/{build}", VIEWER, "", "/log", "/stream"),
    "POST /api/v1/image-builds/{build}/cancel": may(OWNER, at={"build": "{waiting_build}"}),
    "POST /api/v1/projects/{project}/image-shells": may(DEVELOPER, json=_NEW_SHELL),
    **below(
        "/api/v1/image-shells/{workload}",
        {
            "GET ": may(ITS_HOLDER, at=_SHELL),
            "GET /changes": may(ITS_HOLDER, at=_SHELL, also=(409,)),  # it has no container
            "POST /save": may(ITS_HOLDER, at=_SHELL, json={"name": "saved"}),
        },
    ),
}


def furnish(world):
    atexit.register((running := ExitStack()).close)
    store = Store(running.enter_context(serving()))
    store.put_image("team/base")
    BASE["image"] = _NEW_SHELL["image"] = base = f"{store.host}/team/base:1"
    _CONSOLE_ADDED["host"] = store.host.replace("127.0.0.1", "localhost")
    login = {"username": "builder", "password": SECRET}
    registry = {"name": "main", "host": store.host, "plain_http": True, "push_login": login, "projects": [PROJECT]}
    world.do("admin", "POST", "/registries", json=registry)
    owner, installation = Actor(world.ids["owner"], "owner", is_admin=False), world.installation
    with installation.database.write() as session:
        project = session.get_one(Project, world.project_id)
        shell = create_workload(session, owner, project, "image-shell", "image-shell", Setup(image=base), {})
        shell.phase, shell.start, shell.spec, shell.state = "Running", 1, {"template": {}}, {"base": base}
        shell.encrypted_secrets = installation.cipher.encrypt(f'{{"{TOKEN_VARIABLE}": "{SECRET}"}}'.encode())
        destination = Destination(name=CONTENT, description=CONTENT)
        done, waiting = (create_build(session, owner, project, destination, "shell", {}, parent=base) for _ in range(2))
        end_build(session, done, "Succeeded")
    image = world.do("owner", "GET", f"/projects/{PROJECT}/images")["items"][0]["id"]
    world.names |= {"registry": "main", "image": image, "image_shell": shell.uid}
    world.names |= {"build": done.id, "waiting_build": waiting.id}
