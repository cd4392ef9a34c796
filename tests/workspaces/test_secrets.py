import json

import pytest
from sqlalchemy import select

from myapp.audit.models import AuditEntry
from myapp.secrets.models import ProjectSecret
from tests.api.conftest import finished, items, submit, until
from tests.workspaces.conftest import Files, refusal


def workflow(script, *, approval=False, **container):
    work = {"name": "work", "container": {"image": "busybox", "command": ["sh", "-ec", script], **container}}
    steps = [[{"name": name, "template": name}] for name in ("work", "approve", "work")[0 : 3 if approval else 1]]
    steps[-1][0]["name"] = "last"
    templates = [{"name": "main", "steps": steps}, work, {"name": "approve", "suspend": {}}]
    spec = {"entrypoint": "main", "templates": templates}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": "w"}, "spec": spec}


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def variable(name, source, key):
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": source, "key": key}}}


def last_log(api, run):
    assert (found := finished(api, run))["phase"] == "Succeeded", found
    node = [each for each in items(api, f"{run}/nodes") if each["type"] == "Pod"][-1]
    return api.get(f"{run}/nodes/{node['id']}/log").text


def await_approval(api, run):
    until(api, run, lambda _: any(node["type"] == "Suspend" for node in items(api, f"{run}/nodes")))


@pytest.fixture
def name(api, project):
    """The project's, once it may run."""
    api.put(f"/clusters/local{project}").raise_for_status()
    return project.removeprefix("/projects/")


def test_values_are_encrypted_and_never_returned(api, project, member, new_user, served):
    developer, viewer = member("developer"), member("viewer")
    answers = [
        api.put(f"{project}/secrets/TOKEN", json={"value": "first-value"}),
        developer.api.put(f"{project}/secrets/TOKEN", json={"value": "second-value"}),
        api.put(f"{project}/secrets/PIN", json={"value": "1234"}),
        viewer.api.get(f"{project}/secrets"),
    ]
    listed = [(each["name"], each["updated_by"], each["masked"]) for each in answers[-1].json()["items"]]
    assert listed == [("TOKEN", developer.name, True), ("PIN", "admin", False)]
    for client, status in ((viewer.api, 403), (new_user().api, 404)):
        assert client.put(f"{project}/secrets/PATH", json={"value": "x"}).status_code == status
        assert client.delete(f"{project}/secrets/PIN").status_code == status
    assert [api.delete(f"{project}/secrets/PIN").status_code for _ in range(2)] == [204, 404]
    project_id = api.get(project).json()["id"]
    with served.database.read() as session:
        stored = session.scalars(select(ProjectSecret.encrypted_value).filter_by(project_id=project_id)).all()
        audit = select(AuditEntry.action, AuditEntry.target, AuditEntry.details).filter_by(project_id=project_id)
        entries = session.execute(audit.order_by(AuditEntry.id)).all()[-4:]
    assert [entry.action for entry in entries] == ["secret.create", "secret.update", "secret.create", "secret.delete"]
    assert "second-value" not in str([stored, entries, [answer.text for answer in answers]])


def test_bad_names_and_values_are_refused_at_their_field(api, project):
    def faults(name, value="long enough"):
        response = api.put(f"{project}/secrets/{name}", json={"value": value})
        return [problem["path"][-1] for problem in response.json()["error"]["problems"]]

    for name in ("PATH", "LD_PRELOAD", "CUBEYARD_TOKEN", "1ST", "A-B", "A=B", "密钥", "A%0A", "A" * 129):
        assert faults(name) == ["name"]
    for value in ("", "a\0b", "x" * 40_000):
        assert faults("GOOD", value) == ["value"]
    answers = [api.put(f"{project}/secrets/S{n}", json={"value": "x" * 32_000}) for n in (*range(8), 0, 8)]
    assert [answer.status_code for answer in answers[:-1]] == [200] * 9
    assert "256 KiB" in refusal(answers[-1])[1]


def test_tasks_get_secrets_and_logs_hide_all_but_those_supplied_with_the_run(api, project, name):
    for key, value in {"TOKEN": "project-token", "OWN": "overridden", "PIN": "1234"}.items():
        api.put(f"{project}/secrets/{key}", json={"value": value}).raise_for_status()
    api.post(f"{project}/objects", json=secret("stored", used="stored-value", spare="unused-value")).raise_for_status()
    env = [variable("ALIAS", "cubeyard-secrets", "TOKEN"), variable("A", "stored", "used"), variable("B", "with", "k")]
    script = 'test "$TOKEN,$ALIAS" = project-token,project-token; echo $TOKEN $ALIAS $OWN $PIN $A unused-value $B'
    document = workflow(script, env=[*env, {"name": "OWN", "value": "own"}])
    run = submit(api, document, project=name, supplied=[{"content": secret("with", k="supplied-value")}])
    assert last_log(api, run) == "*** *** own 1234 *** unused-value supplied-value\n"
    assert last_log(api, submit(api, workflow("echo ${TOKEN-absent}"))) == "absent\n"


def test_a_task_that_waits_for_a_secret_starts_once_it_is_set(api, project, name):
    run = submit(api, workflow("echo ${#LATE}", env=[variable("X", "cubeyard-secrets", "LATE")]), project=name)
    until(api, run, lambda found: "Secrets page" in json.dumps(found))
    api.put(f"{project}/secrets/LATE", json={"value": "seven.."}).raise_for_status()
    assert last_log(api, run) == "7\n"


def test_a_run_keeps_its_creators_private_folder_whoever_approves_it(api, project, name, shared, member):
    creator, approver = member("developer"), member("developer")
    creator.private.put("name", b"creator\n"), approver.private.put("name", b"approver\n")
    script = "cat /workspaces/private/name >> $CUBEYARD_SHARED_WORKSPACE/seen"
    run = submit(creator.api, workflow(script, approval=True), project=name)
    await_approval(api, run)
    approver.api.post(f"{run}/resume").raise_for_status()
    last_log(api, run)
    assert Files(approver.api, shared.base).read("seen") == b"creator\ncreator\n"


def test_a_retry_gets_an_empty_private_folder_once_the_creator_has_left(api, project, name, shared, member):
    creator = member("developer")
    creator.private.put("name")
    run = submit(creator.api, workflow("echo [$(ls /workspaces/private)]; test -e /workspaces/shared/go"), project=name)
    assert finished(api, run)["phase"] == "Failed"
    api.delete(f"{project}/members/{creator.name}").raise_for_status()
    shared.put("go")
    api.post(f"{run}/retry").raise_for_status()
    assert last_log(api, run) == "[]\n"
