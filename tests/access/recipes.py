"""Who may call each route, with a request that succeeds for them. A route that is not listed here fails the walk."""

import json

from myapp.web.studio import BUNDLE, PAGE_RULES
from tests.access import subjects
from tests.access.world import COMPONENT, PROJECT, SPEC, graph, workflow
from tests.access.writing import (
    ADMIN,
    DEVELOPER,
    ITS_HOLDER,
    NOBODY,
    OWNER,
    PUBLIC,
    SIGNED_IN,
    VIEWER,
    below,
    may,
    readable,
)
from tests.people.site import PASSWORD

RUN = {"project": PROJECT, "workflow": workflow("new")}
RUN_FILE = {"params": {"project": PROJECT}, "content": json.dumps(workflow("new"))}
LIVE, MODEL, FIRST = {"run": "{live}"}, {"name": "model"}, {"version": 1}
TEMPLATE = {"scope": "project", "name": SPEC["name"], "version": 1}
CONFIG = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "config"}}
NEW_PASSWORD = {"current_password": PASSWORD, "new_password": "a new password"}


def file_routes(start, reader, writer, *, top="data", folders=True):
    file = {"path": f"{top}/notes.txt"}
    recipes = {
        **readable("", reader, "", "/archive", params={"path": top}),
        **readable("", reader, "/content", "/preview", params=file),
        "PUT /content": may(writer, params=file | {"overwrite": "true"}, content="replaced"),
        "DELETE ": may(writer, params=file),
    }
    if folders:
        recipes["POST /folders"] = may(writer, json={"path": "new"})
        recipes["POST /move"] = may(writer, json=file | {"to": "moved.txt"})
    return below(start, recipes)


_IN_PROJECT = {
    **readable("", VIEWER, "", "/members", "/clusters", "/resource-groups", "/objects", "/secrets"),
    **readable("", OWNER, "/audit", "/audit.csv"),
    "PUT ": may(OWNER, json={"description": "changed"}),
    "GET /member-candidates": may(OWNER, params={"search": "spare"}),
    "PUT /members/{username}": may(OWNER, at={"username": "viewer"}, json={"role": "owner"}),
    "DELETE /members/{username}": may(OWNER, at={"username": "spare-member"}),
    "POST /objects": may(DEVELOPER, json=CONFIG),
    "GET /objects/{kind}/{name}": may(VIEWER, at={"kind": "Secret", "name": "config"}),
    "DELETE /objects/{kind}/{name}": may(DEVELOPER, at={"kind": "ConfigMap", "name": "config"}),
    "PUT /secrets/{name}": may(DEVELOPER, at={"name": "API_KEY"}, json={"value": "replaced value"}),
    "DELETE /secrets/{name}": may(DEVELOPER, at={"name": "API_KEY"}),
    **file_routes("/files", VIEWER, DEVELOPER),
    **file_routes("/storage", VIEWER, DEVELOPER, top="artifacts", folders=False),
    **readable("/experiments", VIEWER, "", "/{experiment}"),
    "POST /experiments": may(DEVELOPER, json={"name": "new"}),
    "PUT /experiments/{experiment}": may(DEVELOPER, json={"name": "renamed"}),
    "DELETE /experiments/{experiment}": may(DEVELOPER),
    "POST /pipelines/sample/runs": may(DEVELOPER),
}
_TEMPLATES = {
    "GET ": may(VIEWER),
    **readable("/{scope}/{name}", VIEWER, "", "/versions", "/versions/{version}", at=TEMPLATE),
    "POST ": may(DEVELOPER, json={"spec": SPEC | {"name": "new", "description": ""}}),
    "GET /{scope}/{name}/versions/{version}/component": may(VIEWER, at=TEMPLATE | {"name": "from-component"}),
    "POST /check": may(DEVELOPER, json={"spec": SPEC}, changes=False),
    "POST /import": may(DEVELOPER, content=COMPONENT),
    "PUT /{scope}/{name}": may(DEVELOPER, at=TEMPLATE, json={"archived": True}),
    "POST /{scope}/{name}/versions": may(DEVELOPER, at=TEMPLATE, json={"spec": SPEC | {"description": "changed"}}),
}
_PIPELINES = {
    **readable("", VIEWER, "", "/{pipeline}", "/{pipeline}/versions"),
    **readable("/{pipeline}/versions/{version}", VIEWER, "", "/diff", "/export", at={"version": 2}),
    "GET /{pipeline}/versions/{version}/source-runs": may(VIEWER, at=FIRST, params={"task": "one", "mode": "only"}),
    "POST ": may(DEVELOPER, json={"name": "new"}),
    "POST /check": may(DEVELOPER, json={"graph": graph("new")}, changes=False),
    "POST /upload": may(DEVELOPER, content=RUN_FILE["content"]),
    "PUT /{pipeline}": may(DEVELOPER, json={"name": "renamed"}),
    "DELETE /{pipeline}": may(DEVELOPER),
    "POST /{pipeline}/versions": may(DEVELOPER, json={"graph": graph("new"), "base_version": 2}),
    "POST /{pipeline}/versions/upload": may(DEVELOPER, content=RUN_FILE["content"]),
    "POST /{pipeline}/versions/{version}/restore": may(DEVELOPER, at=FIRST),
    "POST /{pipeline}/versions/{version}/runs": may(DEVELOPER, at=FIRST),
}
_OF_RUN = {
    **readable("", VIEWER, "", "/workflow", "/workflow.yaml", "/outline", "/nodes", "/events", "/stream"),
    **readable("", VIEWER, "/metrics", "/visualizations", "/artifacts/{name}", at=MODEL),
    **readable("/nodes/{node}", VIEWER, "", "/log", "/log/stream", "/manifest"),
    "GET /nodes/{node}/pod": may(VIEWER, also=(404,)),  # a local task has none
    "GET /nodes/{node}/terminal": may(OWNER, also=(409,)),  # who started the run
    **readable("/nodes/{node}/artifacts/{name}", VIEWER, "", "/preview", at=MODEL),
    "GET /nodes/{node}/artifacts/{name}/file": may(VIEWER, at=MODEL, params={"member": "{member}"}),
    "GET /nodes/{node}/visualizations/{index}/page": may(VIEWER, at={"index": 0}),
    **{f"POST /{verb}": may(DEVELOPER, at=LIVE) for verb in ("stop", "terminate", "suspend")},
    "POST /resume": may(DEVELOPER, at={"run": "{held}"}),
    "POST /retry": may(DEVELOPER),
    "POST /resubmit": may(DEVELOPER),
    "PUT /experiment": may(DEVELOPER, json={"experiment": "new"}),
}
_EAST, _OWN_CLUSTER = {"cluster": "east"}, {"in_cluster": True, "check": False}
_CLUSTERS = {
    **readable("", SIGNED_IN, "/capacity", "/resource-groups", "/clusters/{cluster}/nodes", at=_EAST),
    "POST /clusters": may(ADMIN, json={"name": "new", **_OWN_CLUSTER}),
    "GET /clusters/{cluster}": may(ADMIN, at=_EAST),
    "DELETE /clusters/{cluster}": may(ADMIN, at=_EAST),
    "PUT /clusters/{cluster}/credentials": may(ADMIN, at=_EAST, json=_OWN_CLUSTER),
    "PUT /clusters/{cluster}/options": may(ADMIN, at=_EAST, json={"options": {"image_grace_seconds": 1}}),
    "POST /clusters/{cluster}/check": may(ADMIN, at=_EAST),
    # The cluster does not answer. tests/cluster moves a real node.
    "PUT /clusters/{cluster}/nodes/{node}/group": may(
        ADMIN, at=_EAST, json={"group": None}, also=(409,), changes=False
    ),
    "POST /resource-groups": may(ADMIN, json={"name": "new", **_EAST}),
    "GET /resource-groups/{group}": may(VIEWER),
    "PUT /resource-groups/{group}": may(ADMIN, json={"quota": {"cpu": 1}}),
    "DELETE /resource-groups/{group}": may(ADMIN),
    "PUT /resource-groups/{group}/projects/{project}": may(ADMIN, json={"weight": 2}),
    "DELETE /resource-groups/{group}/projects/{project}": may(ADMIN),
}
_API = {
    **_CLUSTERS,
    "GET /openapi.json": may(PUBLIC),
    **readable("", SIGNED_IN, "/me", "/me/profile", "/tokens", "/projects", "/clusters", "/runs", "/runs.csv"),
    **readable("/audit", SIGNED_IN, "", ".csv"),
    "PUT /me/profile": may(SIGNED_IN, json={"first_name": "New", "last_name": "Name"}),
    "PUT /me/password": may(SIGNED_IN, json=NEW_PASSWORD),
    **file_routes("/me/files", SIGNED_IN, SIGNED_IN),
    "POST /tokens": may(SIGNED_IN, json={"name": "new"}),
    "DELETE /tokens/{token_id}": may(ITS_HOLDER),
    "POST /projects": may(SIGNED_IN, json={"name": "new"}),
    "PUT /clusters/{cluster}/projects/{project}": may(ADMIN, at={"project": "ungranted"}),
    "DELETE /clusters/{cluster}/projects/{project}": may(ADMIN),
    **below("/projects/{project}", _IN_PROJECT | below("/job-templates", _TEMPLATES) | below("/pipelines", _PIPELINES)),
    "GET /queue": may(SIGNED_IN),
    "POST /runs": may(DEVELOPER, json=RUN),
    "POST /runs/file": may(DEVELOPER, **RUN_FILE),
    "POST /runs/lint": may(DEVELOPER, json=RUN, changes=False),
    "POST /runs/lint/file": may(DEVELOPER, **RUN_FILE, changes=False),
    **readable("/comparison", VIEWER, "", ".csv", params={"run": "{run}"}),
    **below("/runs/{run}", _OF_RUN),
    "GET /menu/": may(NOBODY),  # Flask-AppBuilder's own API is hidden
}


def console_table(path, pk, forms):
    """`forms` has valid values for `add` and each action, with `pk` among them where it needs another row."""
    recipes = readable(path, ADMIN, "/list/", "/show/{pk}", at={"pk": pk})
    for name, values in forms.items():
        route, at = f"{path}/add" if name == "add" else f"{path}/{name}/{{pk}}", {"pk": values.get("pk", pk)}
        recipes |= {f"GET {route}": may(ADMIN, at=at), f"POST {route}": may(ADMIN, at=at, data=values)}
    return recipes


_USER = {"username": "new", "email": "new@example.org", "roles": 1, "active": "y"}
_SET_PASSWORD = {"password": "a new password", "conf_password": "a new password"}
_NAMED = {"add": {"name": "new"}, "edit": {"name": "renamed"}, "delete": {}}
_MEMBER = {"project": PROJECT, "username": "outsider", "role": "owner"}
_UNCHECKED = {"name": "new", "in_cluster": "y", "unchecked": "y"}
_CLUSTER_FORMS = {
    "add": _UNCHECKED,
    "credentials": _UNCHECKED,
    "check": {},
    "options": {"allowances": "host-path"},
    "allowances": {"pk": 1, "allowances": "resource-templates"},
    "delete": {},
}
_GRANT = {"project": PROJECT, "weight": "2"}
_GROUP_FORMS = {
    "add": {"name": "new", **_EAST},
    "edit": {"quota": "cpu=1"},
    "grant": _GRANT,
    "withdraw": _GRANT,
    "delete": {},
}
_ASSET = next((file.name for file in BUNDLE.glob("assets/*.css")), "unbuilt")
_PAGES = {
    "GET /healthz": may(PUBLIC, also=(503,)),
    **readable("/", PUBLIC, "livez", "readyz"),
    "GET /metrics": may(ADMIN),
    "GET /favicon.ico": may(PUBLIC),
    "GET /assets/{name}": may(PUBLIC, at={"name": _ASSET}, also=(404,) if _ASSET == "unbuilt" else ()),
    "GET /static/{filename}": may(PUBLIC, at={"filename": "logo.svg"}),
    "GET /static/appbuilder/{filename}": may(PUBLIC, at={"filename": "css/ab.css"}),
    **readable("/login/", PUBLIC, "", "oauth"),
    "GET /login/oauth/callback": may(PUBLIC, also=(302,)),
    "POST /login/": may(PUBLIC, data={"username": "spare-member", "password": PASSWORD}, changes=True),
    "GET /logout/": may(SIGNED_IN, changes=True),
    **readable("", SIGNED_IN, *(rule.replace("<path:rest>", "{rest}") for rule in PAGE_RULES), also=(503,)),
    **readable("", SIGNED_IN, "/back", "/admin/", "/users/userinfo/", "/userinfoeditview/form"),
    "GET /lang/{locale}": may(SIGNED_IN, at={"locale": "en"}),
    "GET /resetmypassword/form": may(SIGNED_IN),
    "POST /resetmypassword/form": may(SIGNED_IN, data=NEW_PASSWORD | _SET_PASSWORD),
    "GET /resetpassword/form": may(ADMIN, params={"pk": "{spare_user}"}),
    "POST /resetpassword/form": may(ADMIN, params={"pk": "{spare_user}"}, data=_SET_PASSWORD),
    **console_table("/users", "{spare_user}", {"add": _USER, "edit": _USER, "password": _SET_PASSWORD, "delete": {}}),
    **console_table("/roles", 3, _NAMED),
    **console_table("/groups", 1, _NAMED),
    **console_table("/admin/projects", 2, {"add": {"name": "new"}, "edit": {"description": "new"}, "member": _MEMBER}),
    **console_table("/admin/members", 4, {"add": _MEMBER, "edit": {"role": "owner"}, "delete": {}}),
    **console_table("/admin/clusters", 2, _CLUSTER_FORMS),
    **console_table("/admin/resource-groups", 2, _GROUP_FORMS),
    **console_table("/admin/nodes", 1, {"move": {}}),
    "POST /admin/nodes/move/{pk}": may(ADMIN, at={"pk": 1}, data={"group": "east"}, changes=False),
    **console_table(
        "/admin/job-templates", 1, {"add": {"component": COMPONENT}, "share": {}, "archive": {}, "restore": {"pk": 2}}
    ),
}

RECIPES = below("/api/v1", _API) | _PAGES
for subject in subjects.every():
    RECIPES |= subject.RECIPES
