"""Experiments, the filters of the list, and the audit entries of runs."""

import json

import pytest
from sqlalchemy import select

from myapp.accounts.actors import home_admin
from myapp.audit.models import AuditEntry
from myapp.runs import listing
from tests.api.conftest import finished, items, submit, until
from tests.api.workflows import approval, echoing, shell, workflow


@pytest.fixture
def own(api, project):
    api.put(f"/clusters/local{project}").raise_for_status()
    return project.removeprefix("/projects/")


def actions(api, served, project, subject):
    project_id = api.get(project).json()["id"]
    with served.database.read() as session:
        found = session.scalars(select(AuditEntry.action).filter_by(project_id=project_id).order_by(AuditEntry.id))
        return [action.partition(".")[2] for action in found if action.startswith(subject)]


def test_an_experiment_from_its_making_to_its_deletion(api, served, project, own):
    route = f"{project}/experiments"
    good = submit(api, echoing(), project=own, experiment="调参")
    bad = submit(api, workflow(shell("false")), project=own, experiment="调参")
    again = api.post(f"{good}/resubmit").json()["run"]
    assert again["experiment"] == "调参"
    for run in (good, bad, f"/runs/{again['id']}"):
        finished(api, run)
    (listed,) = items(api, route)
    assert (listed["run_count"], listed["runs_by_phase"]) == (3, {"Succeeded": 2, "Failed": 1})
    assert listed["last_run"]["id"] == again["id"]

    assert api.post(route, json={"name": "Other"}).json()["last_run"] is None
    assert api.post(route, json={"name": "Other"}).status_code == 409
    assert api.put(f"{route}/调参", json={"name": "Other"}).status_code == 409
    assert api.put(f"{bad}/experiment", json={"experiment": "Other"}).json()["experiment"] == "Other"
    assert api.put(f"{route}/调参", json={"name": "other", "archived": True}).json()["run_count"] == 2
    assert [each["name"] for each in items(api, route, archived=False)] == ["Other"]
    assert [f"/runs/{each['id']}" for each in items(api, "/runs", project=own, experiment="Other")] == [bad]

    assert api.delete(f"{route}/other").status_code == 204
    assert (api.get(good).json()["experiment"], api.get(f"{route}/other").status_code) == (None, 404)
    assert api.put(f"{bad}/experiment", json={"experiment": None}).json()["experiment"] is None
    assert actions(api, served, project, "experiment.") == ["create", "create", "rename", "archive", "delete"]


def test_a_bad_name_is_refused_at_its_field_and_starts_nothing(api, own):
    refusal = api.post("/runs", json={"workflow": echoing(), "project": own, "experiment": "a/b"}).json()["error"]
    assert refusal["problems"][0]["path"] == ["body", "experiment"]
    assert "cannot hold a slash" in refusal["message"]
    assert items(api, "/runs", project=own) == []


def test_the_list_filters_by_label_and_time(api, own):
    documents = [echoing(), echoing(), echoing()]
    documents[0]["metadata"]["labels"] = {"team": "red", "size": "s"}
    documents[1]["metadata"]["labels"] = {"team": "Red", "size": "s"}
    documents[2]["spec"]["workflowMetadata"] = {"labelsFrom": {"team": {"expression": "'r' + 'ed'"}}}
    runs = [finished(api, submit(api, each, project=own)) for each in documents]

    def found(**query):
        return [
            [run["id"] for run in runs].index(each["id"]) for each in items(api, "/runs", project=own, limit=1, **query)
        ]

    assert found(label="team=red") == [2, 0]
    assert found(label=["team=red", "size=s"]) == [0]
    assert found(label="team=") == []
    assert found(created_after=runs[1]["created_at"]) == [2, 1]
    assert found(created_before=runs[1]["created_at"].removesuffix("Z")) == [0]
    for query in ({"label": "team"}, {"created_after": "soon"}, {"created_after": "0001-01-01T00:00:00+14:00"}):
        assert api.get("/runs", params=query).status_code == 400


def test_a_label_on_many_runs_finds_the_same_as_one_on_few(api, served, own, monkeypatch):
    runs = []
    for size in ("s", "m", "s", "s"):
        document = echoing()
        document["metadata"]["labels"] = {"team": own[-32:], "size": size}
        runs.append(submit(api, document, project=own).removeprefix("/runs/"))
    monkeypatch.setattr(listing, "_IDS_AT_ONCE", 2)
    with served.database.read() as session:
        search = listing.RunSearch(label=[f"team={own[-32:]}", "size=s"])
        assert [run.uid for run in listing.find_runs(session, home_admin(session), search, 9)] == [
            runs[n] for n in (3, 2, 0)
        ]


def test_steering_is_audited(api, served, project, own):
    run = submit(api, approval(), project=own)
    for verb in ("suspend", "resume", "stop"):
        until(api, run, lambda found: found["progress"]["total"])
        api.post(f"{run}/{verb}").raise_for_status()
    finished(api, run)
    api.post(f"{run}/retry").raise_for_status()
    until(api, run, lambda found: found["progress"]["total"])
    api.post(f"{run}/resume", json={"parameters": {"answer": "yes"}}).raise_for_status()
    again = api.post(f"{run}/resubmit").json()["run"]["id"]
    api.post(f"/runs/{again}/terminate").raise_for_status()
    expected = ["submit", "suspend", "resume", "stop", "retry", "approve", "resubmit", "terminate"]
    assert actions(api, served, project, "run.") == expected


@pytest.mark.parametrize("over_http", [False, True])
def test_commands_take_an_experiment(api, shared_server, own, over_http):
    options = {"env": shared_server.client_env if over_http else None, "check": True}
    place = ("--project", own, "--experiment", "夜间")
    made = shared_server.cli("run", "-", "--detach", *place, input=json.dumps(echoing()), **options).stdout.strip()
    submit(api, echoing(), project=own)
    listed = json.loads(shared_server.cli("runs", "--json", *place, **options).stdout)
    assert [(run["id"], run["experiment"]) for run in listed] == [(made, "夜间")]
