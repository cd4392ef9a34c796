"""Calls routes as each kind of caller, and reports whatever lets one go too far."""

import re

from starlette.routing import Route, WebSocketRoute

from myapp.web.proxying import WithProxy
from tests.access.world import CALLERS, CONTENT, OTHER_PROJECT, PROJECT
from tests.access.writing import SIGNED_IN
from tests.people.site import InProcess, Visitor

_BOOKKEEPING = ("sqlite_sequence", "sign_in_attempt")


def registered_routes(web):
    """Each as `METHOD /path/{parameter}`. A console table's one rule for actions counts once for each action."""
    found = {(method, WithProxy.path) for method in ("GET", "POST")}  # it stands before the routers, for any method
    plain = {route.path for route in web.starlette.routes if isinstance(route, Route)}
    for route in web.starlette.routes:
        if isinstance(route, WebSocketRoute) and route.path in plain:
            continue  # the same handler decides, and is walked as a GET
        methods = route.methods if isinstance(route, Route) and route.methods else {type(route).__name__}
        found |= {(method, re.sub(r":\w+\}", "}", route.path)) for method in methods}
    flask = web.console.flask
    for rule in flask.url_map.iter_rules():
        path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)
        table = getattr(getattr(flask.view_functions[rule.endpoint], "__self__", None), "table", None)
        paths = [path.replace("{action}", action.name) for action in table.actions] if table else []
        found |= {(method, each) for method in rule.methods - {"OPTIONS"} for each in paths or [path]}
    return {f"{method} {path}" for method, path in found if method != "HEAD" or ("GET", path) not in found}


class Walk:
    def __init__(self, world, web, recipes):
        self._world, self._recipes = world, recipes
        self._client = Visitor(transport=InProcess(web.asgi, "192.0.2.1"), base_url="http://localhost")

    def faults(self, routes):
        return [f"{route}: {fault}" for route in sorted(routes) for fault in self._faults_of(route)]

    def _faults_of(self, route):
        recipe = self._recipes.get(route)
        if recipe is None:
            yield "has no recipe. Say in tests/access/recipes.py who may call it, and how."
            return
        for caller in CALLERS:
            if caller not in recipe.allowed:
                yield from (f"{caller} {fault}" for fault in self._refused(route, recipe, caller))
        # The least of those who may call it shows that the request is sound, so that no refusal was for its form.
        for caller in recipe.allowed[: 2 if recipe.allowed == SIGNED_IN and route.startswith("GET") else 1]:
            yield from (f"{caller} {fault}" for fault in self._admitted(route, recipe, caller))
        if re.search(r"/\{project\}/.*\{", route):
            yield from (f"outsider, through their own project, {fault}" for fault in self._sidelong(route, recipe))

    def _refused(self, route, recipe, caller):
        response, state = self._call(route, recipe, caller)
        if not _is_refusal(response, route, recipe, caller):
            yield f"was answered {response.status_code}"
        if state != self._world.pristine:
            yield f"changed {_changes(self._world.pristine, state)}"
        yield from self._leaks(response, caller)

    def _admitted(self, route, recipe, caller):
        response, state = self._call(route, recipe, caller)
        before = self._world.pristine
        if response.status_code not in recipe.also and (response.is_error or _asks_to_sign_in(response)):
            yield f"should get through, but was answered {response.status_code}: {response.text[:300]}"
        elif not (not route.startswith("GET") if recipe.changes is None else recipe.changes):
            if state != before:
                yield f"changed {_changes(before, state)}, though the route should change nothing"
        elif not any(table == "audit_entry" for table, _ in state.rows - before.rows):
            yield "left no audit entry"
        if caller == "outsider":
            yield from self._trespasses(state)
        yield from self._leaks(response, caller)

    def _sidelong(self, route, recipe):
        """The ids and names of one project's things, below the address of another."""
        response, state = self._call(route, recipe, "outsider", project=OTHER_PROJECT)
        yield from self._trespasses(state)
        yield from self._leaks(response, "outsider")

    def _call(self, route, recipe, caller, **others):
        world, (method, path) = self._world, route.split(" ")
        names = {**world.names, "rest": f"{PROJECT}/runs"}
        names |= {name: str(value).format_map(names) for name, value in recipe.names.items()} | others
        query = {name: value.format_map(names) for name, value in recipe.options.get("params", {}).items()}
        self._client.cookies.clear()
        options = recipe.options | {
            "params": query,
            "headers": recipe.options.get("headers", {}) | world.headers[caller],
        }
        response = self._client.request(method, path.format_map(names), **options)
        state = world.state()
        world.restore(state)
        return response, state

    def _leaks(self, response, caller):
        asked = f"{response.request.url} {response.request.content.decode(errors='replace')}"
        answer = f"{dict(response.headers)} {response.text}"
        for text, readers in self._world.hidden.items():
            if caller not in readers and text in answer and text not in asked:
                yield f"read {text!r}"

    def _trespasses(self, state):
        """The outsider may change only what is their own."""
        world, before = self._world, self._world.pristine
        for table, pairs in state.rows ^ before.rows:
            row, existed = dict(pairs), (table, pairs) in before.rows
            own = row.get("id" if table == "ab_user" else "user_id") == world.ids["outsider"]
            if row.get("project_id") == world.project_id or (existed and not own and table not in _BOOKKEEPING):
                yield f"changed another's row in {table}"
        for path, content in state.files ^ before.files:
            if not any(map(path.is_relative_to, world.outsiders_folders)):
                yield f"changed another's file {path.name}"
            elif content and CONTENT.encode() in content:
                yield f"copied another's content to {path.name}"


def _asks_to_sign_in(response):
    return response.headers.get("location", "").startswith("/login/")


def _is_refusal(response, route, recipe, caller):
    """An outsider must not even learn that the thing exists."""
    if route.startswith("GET /model-files/"):  # it takes a revision's own token, and no user's
        return response.status_code == 401
    if not re.match(r"\w+ /(api|argo|kfp|open)/", route) and route != "GET /metrics":
        return _asks_to_sign_in(response) if caller == "anonymous" else response.status_code == 403
    if not recipe.allowed:
        return response.status_code == 404
    if caller == "anonymous":
        return response.status_code == 401
    if "{workload}" in route:  # the owner's, which of the others only an admin can see
        return response.status_code == (403 if caller == "admin" else 404)
    unaware = "admin" not in recipe.allowed or (caller == "outsider" and "owner" in recipe.allowed)
    return response.status_code == (404 if unaware else 403)


def _changes(before, after):
    names = {table for table, _ in before.rows ^ after.rows} | {path.name for path, _ in before.files ^ after.files}
    return ", ".join(sorted(names - {"sqlite_sequence"}))
