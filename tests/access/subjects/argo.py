from tests.access.world import CONTENT, PROJECT, workflow
from tests.access.writing import ADMIN, DEVELOPER, SIGNED_IN, VIEWER, below, may, readable

_SPEC = workflow("any")["spec"]
_OLD = {"name": "kept", "annotations": {"note": CONTENT}}
_CRON = {"schedules": ["@yearly"], "workflowSpec": _SPEC}
_FAILED, _LIVE, _KEPT, _BY_UID = {"name": "failed-run"}, {"name": "live-run"}, {"name": "kept"}, {"uid": "{run}"}
_MODEL = _FAILED | _BY_UID | {"artifact": "model", "among": "workflows", "direction": "outputs"}
_SUBMISSION = {"resourceKind": "WorkflowTemplate", "resourceName": "kept"}
_UPDATES = {}
"""`furnish` gives each the resourceVersion that an update must name."""


def _objects(start, key, spec, writer, reader, linter):
    new = {key: {"metadata": {"name": "new"}, "spec": spec}}
    _UPDATES[start] = {key: {"metadata": {"name": "kept"}, "spec": spec}}
    recipes = {
        **readable("", reader, "", "/{name}", at=_KEPT),
        "POST ": may(writer, json=new),
        "POST /lint": may(linter, json=new, changes=False),
        **dict.fromkeys(("PUT /", "PUT /{name}"), may(writer, at=_KEPT, json=_UPDATES[start])),
        "DELETE /{name}": may(writer, at=_KEPT),
    }
    return below(start, recipes)


_WORKFLOWS = {
    **readable("", VIEWER, "", "/{name}", "/{name}/log", "/{name}/{pod}/log", at=_FAILED | {"pod": "failed-run"}),
    "POST ": may(DEVELOPER, json={"workflow": workflow("new")}),
    "POST /lint": may(DEVELOPER, json={"workflow": workflow("new")}, changes=False),
    "POST /submit": may(DEVELOPER, json=_SUBMISSION),
    "DELETE /{name}": may(DEVELOPER, at=_FAILED),
    **{f"PUT /{{name}}/{verb}": may(DEVELOPER, at=_LIVE) for verb in ("stop", "terminate", "suspend")},
    **{f"PUT /{{name}}/{verb}": may(DEVELOPER, at=_FAILED) for verb in ("retry", "resubmit")},
    "PUT /{name}/resume": may(DEVELOPER, at={"name": "held"}),
    "PUT /{name}/set": may(DEVELOPER, at=_LIVE, json={"phase": "Failed"}, also=(501,), changes=False),
}
_API = {
    **below("/workflows/{project}", _WORKFLOWS),
    "GET /workflow-events/{project}": may(VIEWER, params={"listOptions.timeoutSeconds": "1"}),
    **readable("", SIGNED_IN, "/info", "/version", "/userinfo"),
    **readable("", SIGNED_IN, "/workflows/", "/workflow-templates/", "/cron-workflows/"),
    **readable("/archived-workflows", SIGNED_IN, "", "-label-keys"),
    "GET /archived-workflows-label-values": may(SIGNED_IN, params={"listOptions.labelSelector": "key"}),
    "GET /archived-workflows/{uid}": may(VIEWER, at=_BY_UID),
    "DELETE /archived-workflows/{uid}": may(DEVELOPER, at=_BY_UID),
    **{f"PUT /archived-workflows/{{uid}}/{verb}": may(DEVELOPER, at=_BY_UID) for verb in ("retry", "resubmit")},
    **_objects("/workflow-templates/{project}", "template", _SPEC, DEVELOPER, VIEWER, DEVELOPER),
    **_objects("/cluster-workflow-templates", "template", _SPEC, ADMIN, SIGNED_IN, SIGNED_IN),
    **_objects("/cron-workflows/{project}", "cronWorkflow", _CRON, DEVELOPER, VIEWER, DEVELOPER),
    "PUT /cron-workflows/{project}/{name}/suspend": may(DEVELOPER, at=_KEPT),
    "PUT /cron-workflows/{project}/{name}/resume": may(DEVELOPER, at={"name": "asleep"}),
    **{
        f"{method} /{service}/{{rest}}": may(SIGNED_IN, also=(501,), changes=False)
        for service in ("sync", "stream", "events", "event-sources", "sensors", "workflow-event-bindings")
        for method in ("GET", "POST", "PUT", "DELETE")
    },
}
_FILES = ("artifacts/{project}/{name}/{node}/{artifact}", "artifacts-by-uid/{uid}/{node}/{artifact}")
RECIPES = below("/argo/api/v1", _API) | {
    **readable("/argo/", VIEWER, *_FILES, at=_MODEL),
    **readable("/argo/input-", VIEWER, *_FILES, at=_MODEL | {"artifact": "notes"}),
    "GET /argo/artifact-files/{project}/{among}/{name}/{node}/{direction}/{artifact}": may(VIEWER, at=_MODEL),
    "GET /argo/workflows/{project}/{name}": may(VIEWER, at=_FAILED),
    "GET /argo/cron-workflows/{project}/{name}": may(VIEWER, at=_KEPT),
}


def furnish(world):
    admin = world.site.signed_in("admin")

    def create(start, body):
        response = admin.post(f"/argo/api/v1{start.format(project=PROJECT)}", json=body)
        assert response.is_success, response.text
        return response.json()["metadata"]["resourceVersion"]

    for start, update in _UPDATES.items():
        [(key, body)] = update.items()
        metadata = _OLD if "{project}" in start else {"name": "kept"}
        body["metadata"]["resourceVersion"] = create(start, {key: body | {"metadata": metadata}})
    asleep = {"metadata": {"name": "asleep"}, "spec": _CRON | {"suspend": True}}
    create("/cron-workflows/{project}", {"cronWorkflow": asleep})
