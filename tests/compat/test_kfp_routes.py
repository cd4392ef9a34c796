"""What no client can see of the routes below /kfp."""

import json
import sqlite3
from contextlib import closing

import pytest

from myapp.compat.kfp import metrics
from myapp.pipelines import running
from tests.compat.kubeflow import workflow
from tests.people.site import Site

V1 = "/kfp/apis/v1beta1"
LAUNCH = {"name": "n", "pipeline_spec": {"workflow_manifest": json.dumps(workflow())}}


@pytest.fixture
def admin(installation):
    if installation.database.engine.name != "sqlite":
        pytest.skip("only SQLite has one write lock")
    return Site(installation).signed_in("admin")


@pytest.fixture
def unlocked(installation, monkeypatch):
    """Makes a function fail if the write lock is held when it is called. Gives the list of its calls."""

    def watch(module, name):
        original, calls = getattr(module, name), []

        def while_another_writes(*arguments):
            with closing(sqlite3.connect(installation.home.database_file, timeout=0)) as other:
                other.execute("BEGIN IMMEDIATE")
                calls.append(arguments)
                return original(*arguments)

        monkeypatch.setattr(module, name, while_another_writes)
        return calls

    return watch


def test_a_recurring_runs_own_package_is_checked_without_the_write_lock(admin, unlocked):
    calls = unlocked(running, "check_submission")
    made = admin.post(f"{V1}/jobs", json={**LAUNCH, "trigger": {"cron_schedule": {"cron": "0 0 2 * * *"}}})
    assert (made.json()["pipeline_spec"]["pipeline_name"], len(calls)) == ("n (recurring run)", 1)


def test_reporting_a_metric_reads_the_tasks_own_without_the_write_lock(admin, unlocked):
    run_id, calls = admin.post(f"{V1}/runs", json=LAUNCH).json()["run"]["id"], unlocked(metrics, "first_metrics")
    metric = {"name": "loss", "node_id": "a", "number_value": 1}
    reported = admin.post(f"{V1}/runs/{run_id}:reportMetrics", json={"metrics": [metric]})
    assert (reported.json()["results"][0]["status"], len(calls)) == ("OK", 1)
