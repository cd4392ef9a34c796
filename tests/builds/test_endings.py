"""However a build ends, it says why, and leaves no workload."""

from contextlib import closing
from datetime import timedelta

import pytest

from cubeyard.client import BuildFailedError, WaitTimeoutError
from myapp.database import notify_after_commit, utc_now
from myapp.home import open_home
from myapp.images.building import storing
from myapp.images.builds import BUILD
from myapp.images.models import Build
from myapp.settings import Settings
from tests.harness import eventually, has_ended


def sleeping(yard, name, **options):
    build = yard.client.images.start_build(name, dockerfile=f"FROM {yard.small}\nRUN seq 41 42; sleep 600\n", **options)
    eventually(lambda: "41\n42\n" in build.logs() or build.refresh().finished, "the step")
    return build.refresh()


def test_a_build_can_be_cancelled(yard, name):
    build = sleeping(yard, name)
    with pytest.raises(WaitTimeoutError, match="Step 1 of 1: RUN seq"):
        build.wait(0.5)
    with pytest.raises(BuildFailedError, match="cancelled by admin"):
        build.cancel().wait()
    yard.await_tidiness()


def test_stopping_its_workload_fails_it(yard, name):
    build = sleeping(yard, name)
    yard.client.request("POST", f"/workloads/{build._view['workload']}/stop")
    with pytest.raises(BuildFailedError, match="It was stopped by admin"):
        build.wait()
    yard.await_tidiness()


def test_a_build_has_a_time_limit(yard, images, name):
    with pytest.raises(BuildFailedError, match="time limit of 3 s"):
        images.build(name, dockerfile=f"FROM {yard.small}\nRUN sleep 600\n", time_limit=3)
    yard.await_tidiness()


def test_a_wait_for_resources_has_its_cause(yard, images, name):
    holder = sleeping(yard, name, resources={"cpu": 2})
    waiting = images.start_build(f"{name}-2", dockerfile=f"FROM {yard.small}\nENV A=1\n", resources={"cpu": 1})
    eventually(lambda: "CPU" in (waiting.refresh().step or ""), "the cause")
    holder.cancel()
    assert "A=1" in yard.config(waiting.wait())["Env"]


def test_after_a_killed_worker_it_begins_again_in_a_new_workload(yard, images, name):
    step = "RUN --mount=type=secret,id=GO echo ran >>/runs; seq 41 42; test -e /run/secrets/GO || sleep 600"
    build = images.start_build(name, dockerfile=f"FROM {yard.small}\n{step}\n")
    eventually(lambda: "41\n42\n" in build.logs(), "the step")
    yard.set_secret("GO", "the next attempt does not sleep")
    (worker := yard.server.child("worker")).kill()
    eventually(lambda: has_ended(worker), "its death")
    with closing(open_home(Settings(home=yard.server.cli.home))) as home, home.database.write() as session:
        session.get_one(Build, build.id).due_at = utc_now()  # as when its lease has run out
        notify_after_commit(session, BUILD)
    assert yard.layer(build.wait()) == {"runs": b"ran\n"}
    yard.await_tidiness()


def test_contexts_that_no_build_needs_are_swept(installation, tmp_path):
    (file := tmp_path / "context").write_text("content")
    installation.storage.put_file(key := storing.upload_key(1, 1, "a" * 32), file)
    storing.sweep(installation, utc_now())
    assert installation.storage.exists(key)
    storing.sweep(installation, utc_now() + storing.KEPT_FOR + timedelta(minutes=1))
    assert not installation.storage.exists(key)
