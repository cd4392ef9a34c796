"""What Argo's routes do that no client can show."""

import sqlite3
from contextlib import closing

import pytest

from myapp.compat.argo import finding
from tests.people.site import Site
from tests.schedules.desk import workflow

WORKFLOWS = "/argo/api/v1/workflows/default"


@pytest.fixture
def admin(installation):
    admin = Site(installation).signed_in("admin")
    admin.post(WORKFLOWS, json={"workflow": workflow() | {"metadata": {"name": "w"}}}).raise_for_status()
    return admin


def test_steering_reads_the_workflow_for_its_reply_without_the_write_lock(installation, admin, monkeypatch):
    if installation.database.engine.name != "sqlite":
        pytest.skip("only SQLite has one write lock")
    workflow_of, suspended = finding.workflow_of, []

    def while_another_writes(session, run):
        with closing(sqlite3.connect(installation.home.database_file, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
            suspended.extend(other.execute("SELECT suspended FROM run"))
            return workflow_of(session, run)

    monkeypatch.setattr(finding, "workflow_of", while_another_writes)
    assert (admin.put(f"{WORKFLOWS}/w/suspend").json()["spec"]["suspend"], suspended) == (True, [(1,)])


def test_a_null_counts_as_a_field_left_out(admin):
    stopped = admin.put(f"{WORKFLOWS}/w/stop", json={"nodeFieldSelector": None})
    again = admin.put(f"{WORKFLOWS}/w/resubmit", json={"memoized": None, "parameters": None})
    assert (stopped.json()["spec"]["shutdown"], again.status_code) == ("Stop", 200)


def test_a_missing_template_comes_with_advice_that_a_client_can_follow(admin):
    refused = admin.post(WORKFLOWS, json={"workflow": {"spec": {"workflowTemplateRef": {"name": "absent"}}}})
    assert "'absent' was not found. Store it first" in refused.json()["message"]
