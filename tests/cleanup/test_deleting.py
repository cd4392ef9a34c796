"""A deleted run is gone for users at once, and its things follow when nothing else needs them."""

import os
from contextlib import suppress
from datetime import timedelta

import psutil
import pytest
from sqlalchemy import func, select

from myapp.cleanup.purging import purge_deleted_runs
from myapp.database import utc_now
from myapp.monitoring.models import TaskUsage
from myapp.runs.models import LockRequest, Run
from myapp.runs.retention.holds import hold
from myapp.runs.retention.models import RunDeletion
from myapp.storage.keys import project_prefix, run_logs_prefix
from tests.cleanup.test_real_runs import OUTPUTS, SCRIPT
from tests.harness import eventually, has_ended
from tests.schedules.desk import PROJECT, workflow


def purge(yard):
    return purge_deleted_runs(yard.installation, utc_now())


def count(yard, model):
    with yard.database.read() as session:
        return session.scalar(select(func.count()).select_from(model))


def left_running(yard, cli):
    """A run that holds a mutex, and its task's process. Its driver has been killed."""
    watch, seconds = cli.start("watch"), f"600.{os.getpid()}"
    uid = yard.submit("long", f"exec sleep {seconds}", {"synchronization": {"mutexes": [{"name": "only"}]}})

    def sleeping():
        return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", seconds]]

    [task] = eventually(sleeping, "the task")
    watch.kill()
    watch.wait()
    return uid, task


def test_a_run_takes_its_logs_claims_and_artifacts_along_and_leaves_its_usage(yard, cli):
    cli.start("watch")
    claims = {"volumeClaimTemplates": [{"metadata": {"name": "work"}, "spec": {}}]}
    container = {"image": "i", "command": ["sh", "-c", SCRIPT], "volumeMounts": [{"name": "work", "mountPath": "/w"}]}
    uid = yard.submit("train", spec=claims, container=container, outputs={"artifacts": OUTPUTS})
    yard.finished(uid)
    yard.do("PUT", f"{PROJECT}/storage/content", params={"path": "artifacts/train/notes.txt"}, content="mine")
    yard.do("PUT", f"/runs/{uid}/experiment", json={"experiment": "trial"})
    logs, volumes = f"{project_prefix(1)}/logs", yard.installation.home.volumes
    assert list(yard.storage.list(logs))
    assert list(volumes.glob("run-*"))

    yard.do("DELETE", "/runs/train")
    for method, path in (("GET", ""), ("POST", "/retry"), ("POST", "/pin"), ("DELETE", "")):
        yard.refusal(method, f"/runs/{uid}{path}", 404)
    assert yard.do("GET", "/runs")["items"] == yard.dry_run().items == []
    assert yard.do("GET", f"{PROJECT}/experiments/trial")["last_run"] is None

    assert purge(yard) is None
    assert set(yard.files()) == {"train/notes.txt", "models/latest.tgz"}
    assert (list(yard.storage.list(logs)), list(volumes.glob("run-*"))) == ([], [])
    assert (count(yard, Run), count(yard, TaskUsage)) == (0, 1)
    assert [each["target"] for each in yard.do("GET", "/audit?action=run.delete")["items"]] == ["train"]


def test_a_running_run_is_ended_and_frees_what_it_holds_before_its_row_goes(yard, cli):
    uid, task = left_running(yard, cli)

    yard.do("DELETE", f"/runs/{uid}")
    assert purge(yard), "it must ask for another turn"
    assert (count(yard, Run), count(yard, LockRequest)) == (1, 1)
    cli.start("watch")
    eventually(lambda: purge(yard) is None, "the run's end")
    assert (count(yard, Run), count(yard, LockRequest), has_ended(task)) == (0, 0, True)
    eventually(lambda: not list(yard.installation.home.scratch.glob(f"{uid}*")), "the task's folder to go")


def test_a_pin_or_a_hold_forbids_it(yard):
    yard.ended("pinned"), yard.ended("held")
    yard.do("POST", "/runs/pinned/pin")
    with yard.database.write() as session:
        hold(session, session.scalars(select(Run).filter_by(name="held")).one(), "model:1", "It made the model churn.")
    assert "admin pinned it. Unpin it first." in yard.refusal("DELETE", "/runs/pinned", 409)["message"]
    assert "It made the model churn." in yard.refusal("DELETE", "/runs/held", 409)["message"]
    yard.do("POST", "/runs/pinned/unpin")
    yard.do("DELETE", "/runs/pinned")
    purge(yard)
    assert yard.files() == ["held/model"]


def test_artifacts_that_another_run_reuses_stay_until_that_one_goes(yard):
    yard.ended("source")
    borrowed = {"artifacts": [{"name": "model", "path": "/model", "s3": {"key": "source/model"}}]}
    yard.ended("user", inputs=borrowed)
    yard.do("DELETE", "/runs/source")
    assert purge(yard) is None
    yard.submit("source")
    assert yard.files() == ["source/model", "user/model"]
    assert yard.runs()[-1].artifact_folder != "source", "a namesake must not write over them"

    yard.do("DELETE", "/runs/user")
    purge(yard)
    assert (yard.files(), [run.name for run in yard.runs()]) == ([], ["source"])


def test_a_deleted_run_whose_artifacts_are_still_in_use_costs_later_turns_no_request_to_the_storage(yard, monkeypatch):
    yard.ended("source")
    yard.ended("user", inputs={"artifacts": [{"name": "model", "path": "/model", "s3": {"key": "source/model"}}]})
    yard.do("DELETE", "/runs/source")
    purge(yard)
    asked, later = [], utc_now() + timedelta(hours=1)
    monkeypatch.setattr(type(yard.storage), "delete", lambda _, key: asked.append(key))
    assert purge_deleted_runs(yard.installation, later) is None
    with yard.database.read() as session:
        assert (asked, session.scalars(select(RunDeletion.spared_at)).all()) == ([], [later])


def test_a_cached_result_outlives_the_run_that_made_it(yard, cli):
    cli.start("watch")
    cached = {"memoize": {"key": "k", "cache": {"configMap": {"name": "c"}}}, "outputs": {"artifacts": OUTPUTS[:1]}}
    yard.finished(yard.submit("first", "echo model > /tmp/model", **cached))
    yard.do("DELETE", "/runs/first")
    purge(yard)
    assert yard.finished(yard.submit("second", "exit 1", **cached))["phase"] == "Succeeded"
    assert yard.request("GET", "/runs/second/nodes/second/artifacts/model").is_success


@pytest.mark.parametrize("fault", [OSError, KeyboardInterrupt])
def test_a_purge_that_is_cut_short_is_finished_by_the_next(yard, monkeypatch, fault):
    yard.do("DELETE", f"/runs/{yard.ended('train', files=('a', 'b'))}")
    delete = type(yard.storage).delete

    def fail_at_b(storage, key):
        if key.endswith("/b"):
            raise fault
        delete(storage, key)

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(type(yard.storage), "delete", fail_at_b)
        assert purge(yard), "it must ask for another turn"
    assert (yard.files(), count(yard, Run)) == (["train/b"], 1)
    purge(yard)
    assert (yard.files(), count(yard, Run)) == ([], 0)


def test_a_slot_whose_run_is_deleted_counts_as_stopped_and_is_not_tried_again(yard):
    schedule = yard.schedule(retries=3, retry_delay_seconds=0)
    yard.tick(schedule.get()["next_at"])
    [run] = yard.runs()
    yard.do("DELETE", f"/runs/{run.uid}")
    assert schedule.slots()[-1]["run"] is None
    assert yard.do("GET", f"{PROJECT}/pipelines/{yard.pipeline}")["recent_runs"] == []
    yard.end_runs("Failed")
    purge(yard)
    assert count(yard, Run) == 1, "the slot has yet to learn how it ended"
    yard.tick()
    purge(yard)
    yard.tick()
    assert ([(slot["state"], slot["reason"]) for slot in schedule.slots()], yard.runs()) == (
        [("failed", "stopped")],
        [],
    )


def test_the_command_does_it_all_where_no_server_runs(yard, cli):
    _, task = left_running(yard, cli)
    assert "Run long is deleted." in cli("delete", "long", check=True).stderr
    assert (count(yard, Run), has_ended(task)) == (0, True)
    assert cli("delete", "long").returncode == 2


def test_a_servers_worker_does_the_rest(shared_server):
    body = {"workflow": workflow("echo gone")}
    uid = shared_server.api.post("/runs", json=body).json()["run"]["id"]
    eventually(lambda: shared_server.api.get(f"/runs/{uid}").json()["finished_at"], "the run")
    logs = shared_server.cli.home / "storage" / run_logs_prefix(1, uid)
    assert logs.exists()
    shared_server.cli("delete", uid, env=shared_server.client_env, check=True)
    eventually(lambda: not logs.exists(), "the log's removal")
