import json
import re
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import update

from myapp.accounts.models import ApiToken, User
from myapp.database import utc_now
from myapp.projects.objects import find_object
from myapp.wake import DRIVERS
from myapp.web.application import declared_endpoints
from myapp.web.dispatch import MAX_REQUEST_BYTES

SECRET = """
apiVersion: v1
kind: Secret
metadata: {name: keys, annotations: {copy: swordfish}}
stringData: {password: swordfish}
"""
TEMPLATE = """
apiVersion: argoproj.io/v1alpha1
kind: %s
metadata: {name: shared}
spec:
  templates:
  - {name: main, container: {image: busybox, command: ["true"]}}
"""


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def names(client, path):
    return [item["name"] for item in client.get(path).json()["items"]]


def test_a_token_works_until_it_is_revoked_and_is_not_stored(new_user, served):
    user, other = new_user(), new_user()
    made = user.api.post("/tokens", json={"name": "laptop"}).json()
    headers = {"Authorization": f"bearer {made['token']}"}
    assert user.api.get("/me", headers=headers).json() == {
        "id": user.actor.id,
        "username": user.name,
        "is_admin": False,
    }
    assert names(user.api, "/tokens") == ["test", "laptop"]
    assert made["token"] not in user.api.get("/tokens").text
    with served.database.engine.connect() as connection:
        assert made["token"] not in str(connection.execute(ApiToken.__table__.select()).all())
    assert refusal(other.api.delete(f"/tokens/{made['id']}")) == (404, "not_found")
    assert user.api.delete(f"/tokens/{made['id']}").status_code == 204
    assert refusal(user.api.get("/me", headers=headers)) == (401, "unauthenticated")


def test_a_token_ends_with_its_time_or_its_user(new_user, served):
    expired, deactivated = new_user(), new_user()
    with served.database.write() as session:
        past = utc_now() - timedelta(seconds=1)
        session.execute(update(ApiToken).filter_by(user_id=expired.actor.id).values(expires_at=past))
        session.execute(update(User).filter_by(id=deactivated.actor.id).values(active=False))
    assert [user.api.get("/me").status_code for user in (expired, deactivated)] == [401, 401]


def test_paging_shows_each_row_once_while_rows_go(new_user):
    client = new_user().api
    for number in range(5):
        client.post("/tokens", json={"name": str(number)})
    first = client.get("/tokens", params={"limit": 3}).json()
    client.delete(f"/tokens/{first['items'][-1]['id']}")
    second = client.get("/tokens", params={"limit": 3, "cursor": first["next_cursor"]}).json()
    assert [item["name"] for item in first["items"] + second["items"]] == ["test", "0", "1", "2", "3", "4"]
    assert second["next_cursor"] is None


def test_each_role_goes_as_far_as_it_should(api, project, new_user):
    user = new_user()

    def statuses():
        return [
            user.api.get(project).status_code,
            user.api.get(f"{project}/members").status_code,
            user.api.get(f"{project}/objects").status_code,
            user.api.post(f"{project}/objects", content=SECRET).status_code,
            user.api.delete(f"{project}/objects/Secret/keys").status_code,
            user.api.put(f"{project}/members/admin", json={"role": "owner"}).status_code,
            user.api.post(f"{project}/objects", content=TEMPLATE % "ClusterWorkflowTemplate").status_code,
            user.api.put(f"/clusters/local{project}").status_code,
        ]

    assert names(user.api, "/projects") == []
    assert statuses() == [404, 404, 404, 404, 404, 404, 404, 403]
    for role, expected in {
        "viewer": [200, 200, 200, 403, 403, 403, 403, 403],
        "developer": [200, 200, 200, 200, 204, 403, 403, 403],
        "owner": [200, 200, 200, 200, 204, 200, 403, 403],
    }.items():
        assert api.put(f"{project}/members/{user.name}", json={"role": role}).json()["username"] == user.name
        assert statuses() == expected
    assert names(user.api, "/projects") == [project.removeprefix("/projects/")]
    assert api.delete(f"{project}/members/{user.name}").status_code == 204
    assert user.api.get(project).status_code == 404


def test_a_project_keeps_an_owner_and_a_name_of_its_own(api, project):
    assert refusal(api.delete(f"{project}/members/admin")) == (409, "conflict")
    assert refusal(api.put(f"{project}/members/admin", json={"role": "viewer"})) == (409, "conflict")
    assert refusal(api.post("/projects", json={"name": "default"})) == (409, "conflict")
    assert api.post("/projects", json={"name": "Default"}).status_code == 201


def test_users_see_the_clusters_that_are_granted_to_their_projects(api, project, new_user):
    user = new_user()
    api.put(f"{project}/members/{user.name}", json={"role": "viewer"})
    assert names(user.api, "/clusters") == []
    assert [api.put(f"/clusters/local{project}").status_code for _ in range(2)] == [204, 204]
    assert names(user.api, "/clusters") == ["local"]
    api.delete(f"/clusters/local{project}")
    assert names(user.api, "/clusters") == []


def test_a_secret_reaches_drivers_and_nobody_else(api, project, served):
    with closing(served.wake.listen(DRIVERS)) as listener:
        saved = api.post(f"{project}/objects", content=SECRET)
        assert listener.drain()
    read = api.get(f"{project}/objects/Secret/keys")
    assert read.json()["document"]["data"] == {"password": None}
    assert "swordfish" not in saved.text + read.text + api.get(f"{project}/objects").text
    with served.database.read() as session:
        assert "swordfish" not in str(session.connection().exec_driver_sql("SELECT * FROM project_object").all())
        found = find_object(session, served.cipher, api.get(project).json()["id"], "Secret", "keys")
        assert found["stringData"] == {"password": "swordfish"}
        assert find_object(session, served.cipher, 1, "Secret", "keys") is None


def test_only_cluster_templates_are_shared_between_projects(api, project):
    file = "---".join([TEMPLATE % "WorkflowTemplate", TEMPLATE % "ClusterWorkflowTemplate"])
    assert [api.post(f"{project}/objects", content=file).status_code for _ in range(2)] == [200, 200]
    assert names(api, f"{project}/objects?kind=WorkflowTemplate") == ["shared"]
    assert api.get("/projects/default/objects/WorkflowTemplate/shared").status_code == 404
    assert api.delete("/projects/default/objects/ClusterWorkflowTemplate/shared").status_code == 204
    assert names(api, f"{project}/objects?kind=ClusterWorkflowTemplate") == []


def test_a_file_with_problems_saves_nothing_and_lists_them_all(api, project):
    misspelt = TEMPLATE.replace("command", "comand") % "WorkflowTemplate"
    response = api.post(f"{project}/objects", content="---".join([SECRET, misspelt, TEMPLATE % "Workflow"]))
    assert refusal(response) == (400, "invalid_document")
    assert {12, 15} <= {problem["line"] for problem in response.json()["error"]["problems"]}
    assert names(api, f"{project}/objects?kind=Secret") == []


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "/projects", "{", 400, "Invalid JSON"),
        ("POST", "/projects", b"\xff\xfe", 400, "Invalid JSON"),
        pytest.param("POST", "/projects", "[" * 100_000, 400, "Invalid JSON", id="deep"),
        ("POST", "/projects", r'{"name": "\ud800"}', 400, "Invalid JSON"),
        ("POST", "/projects", '{"nmae": "x"}', 400, "body.nmae"),
        ("POST", "/projects", '{"name": "a/b"}', 400, "slash"),
        ("POST", "/projects", r'{"name": "a\nb"}', 400, "line breaks"),
        ("POST", "/projects", json.dumps({"name": "x" * 65}), 400, "64 characters"),
        ("POST", "/tokens", '{"name": "x", "expires_at": "2001-01-01T00:00:00Z"}', 400, "already have expired"),
        ("POST", "/tokens", '{"name": "x", "expires_at": "2101-01-01T00:00:00"}', 400, "timezone"),
        ("POST", "/tokens", '{"name": "x", "expires_at": "9999-12-31T23:59:59-12:00"}', 400, "expires_at"),
        ("POST", "/projects/default/objects", "a: [", 400, "error"),
        ("POST", "/projects/default/objects", "{apiVersion: v1, kind: Secret, metadata: 3}", 400, "metadata"),
        ("POST", "/projects/default/objects", "{apiVersion: v1, kind: ConfigMap}", 400, "metadata"),
        ("GET", "/projects?limit=0", "", 400, "query.limit"),
        ("GET", "/projects?limt=1", "", 400, "query.limt"),
        ("GET", "/projects?cursor=é", "", 400, "cursor"),
        ("GET", "/projects/a%00b", "", 400, "NUL"),
        ("GET", "/projects/%ff", "", 404, "no project"),
        ("DELETE", f"/tokens/{2**70}", "", 400, "path.token_id"),
        ("PUT", "/projects/default/members/nobody", '{"role": "viewer"}', 404, "no user"),
        ("GET", "/nothing", "", 404, "openapi.json"),
        ("PATCH", "/projects", "", 405, "PATCH"),
    ],
)
def test_bad_input_is_refused_with_its_cause(api, method, path, body, status, cause):
    response = api.request(method, path, content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_past_the_size_limit_is_refused(api, chunked):
    chunks = [b" " * 2**20] * (MAX_REQUEST_BYTES // 2**20 + 8)
    assert refusal(api.post("/projects", content=iter(chunks) if chunked else b"".join(chunks))) == (413, "too_large")
    assert api.post("/tokens", content=iter([b'{"name"', b': "in pieces"}'])).status_code == 201


def test_openapi_describes_every_route(api):
    response = api.get("/openapi.json")
    document = response.json()
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    own = [each for each in declared_endpoints() if each.path.startswith("/api/")]
    assert len({operation["operationId"] for operation in operations}) == len(own)
    assert all(operation["summary"] for operation in operations)
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', response.text)) <= set(document["components"]["schemas"])
    listing = document["paths"]["/api/v1/projects/{project}/members"]["get"]
    assert [parameter["name"] for parameter in listing["parameters"]] == ["project", "limit", "cursor"]


def test_openapi_describes_a_streams_events_and_its_cursor(api):
    stream = api.get("/openapi.json").json()["paths"]["/api/v1/runs/{run}/stream"]["get"]
    assert stream["responses"]["200"]["content"]["text/event-stream"]["schema"]["$ref"].endswith("/RunUpdate")
    assert [each["name"] for each in stream["parameters"] if each["in"] == "header"] == ["Last-Event-ID"]


def test_a_reply_that_leaves_the_body_unread_announces_that_the_connection_closes(api):
    refused = api.post("/tokens", json={"name": "x"}, headers={"Authorization": "Bearer wrong"})
    assert (refused.status_code, refused.headers["connection"]) == (401, "close")
    assert api.post("/tokens", json={"name": "read whole"}).headers.get("connection") != "close"
