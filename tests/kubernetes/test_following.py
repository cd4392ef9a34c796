"""No run is left stuck, whatever the order in which its watcher learns things."""

import threading
import time
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest

from myapp.compute.kubernetes.changes import Change
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.resources import WORKFLOWS
from myapp.compute.kubernetes.tenancy.objects import is_refusal
from myapp.database import utc_now
from myapp.runs.kubernetes import roster, wording
from myapp.runs.kubernetes.agenda import Agenda
from myapp.runs.kubernetes.errands import Errands, Outcome
from myapp.runs.kubernetes.following import Following
from myapp.runs.kubernetes.gangs.conducting import Conductor
from myapp.runs.kubernetes.inbox import Inbox
from myapp.runs.kubernetes.launching import Launcher
from myapp.runs.kubernetes.launching.keeper import Keeper
from myapp.runs.kubernetes.logs import LogArchiver
from myapp.runs.kubernetes.mirrored import MirroredRun
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.kubernetes.observing import Observer
from myapp.runs.steering import retry_run, stop_run, suspend_run
from myapp.storage import StorageUnavailableError
from tests.kubernetes.still import StillCluster, workflow_of
from tests.queueing.conftest import Queue, one_task

OUTAGE = wording.cluster_trouble("east", "no answer from https://127.0.0.1:1: it timed out")


@pytest.fixture
def queue(installation):
    return Queue(installation)


def admitted(queue, name=None, launched=False):
    uid = queue.submit(one_task(name))
    queue.admit()
    with queue.database.write() as session:
        run = queue.row(session, uid)
        roster.workflow_row(session, run).uid = f"uid-of-{run.name}" if launched else None
        return run


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def following(queue, api, cluster):
    inbox = Inbox()
    thread = threading.Thread(target=Following(queue.installation, api, cluster, "watcher", inbox).run)
    thread.start()
    try:
        yield inbox
    finally:
        inbox.close()
        thread.join()


@contextmanager
def mirrored(queue, run, workflow):
    """Gives the run, and a function that stores it as at so many seconds from now."""
    around, start = (queue.installation, StillCluster(), run.cluster), utc_now()
    with closing(Observer(*around)) as observer, closing(LogArchiver(*around, lambda _: None)) as logs:
        gangs = Conductor(*around, logs, lambda _: None)
        with queue.database.write() as session:
            row = queue.row(session, run.uid)
            row.driver = "watcher"
            mirror = MirroredRun(session, row, roster.workflow_row(session, row), logs, gangs)
        mirror.see(workflow)

        def store(seconds, outage=None):
            with queue.database.write() as session:
                mirror.store(session, observer, outage, start + timedelta(seconds=seconds))

        yield mirror, store


def test_a_run_that_was_stopped_before_its_launch_ends_under_a_new_watcher(queue):
    run, api = admitted(queue), StillCluster()
    queue.act(stop_run, run.uid)
    api.answers.clear()

    def is_claimed():
        with queue.database.read() as session:
            return queue.row(session, run.uid).driver

    with following(queue, api, run.cluster):
        wait_until(is_claimed)  # so the lists come after its first step
        api.answers.set()
        wait_until(lambda: queue.view(run.uid).finished_at)
    assert queue.view(run.uid).reason == "Stopped"


def test_a_copy_of_a_workflow_is_not_taken_for_it(queue):
    run = admitted(queue, launched=True)
    api = StillCluster(workflow_of(run, "Succeeded"), workflow_of(run, "Failed", name="copy"))
    with following(queue, api, run.cluster):
        wait_until(lambda: queue.view(run.uid).finished_at)
    assert queue.view(run.uid).phase == "Succeeded"


def test_a_spoilt_annotation_ends_only_its_own_run(queue):
    spoilt, sound = admitted(queue, launched=True), admitted(queue, launched=True)
    api = StillCluster(workflow_of(spoilt, "Running", attempt="x"), workflow_of(sound, "Succeeded"))
    with following(queue, api, sound.cluster):
        wait_until(lambda: queue.view(spoilt.uid).finished_at and queue.view(sound.uid).finished_at)
    assert (queue.view(spoilt.uid).phase, queue.view(sound.uid).phase) == ("Error", "Succeeded")


def test_a_late_answer_does_not_bring_back_a_workflow_that_was_deleted(queue):
    run, patched, may_answer = admitted(queue, launched=True), threading.Event(), threading.Event()
    workflow = workflow_of(run, "Running")

    class SlowToAnswer(StillCluster):
        def patch(self, *arguments):
            answer = super().patch(*arguments)
            patched.set()
            may_answer.wait()
            return answer

    api = SlowToAnswer(workflow)
    queue.act(suspend_run, run.uid)
    with following(queue, api, run.cluster) as inbox:
        wait_until(patched.is_set)
        api.workflows.clear()
        inbox.deliver(Change(WORKFLOWS, "deleted", [workflow]))
        may_answer.set()
        wait_until(lambda: queue.view(run.uid).finished_at)
    assert queue.view(run.uid).reason == "WorkflowDeleted"


def test_many_removals_hold_up_no_launch():
    done, released = [], threading.Event()
    agenda = Agenda("east", done.append)
    for run_id in range(50):
        agenda.plan(run_id, lambda: released.wait() and Outcome(), is_chore=True)
    agenda.start_due()
    agenda.plan("launch", Outcome)
    agenda.start_due()
    wait_until(lambda: done)
    assert done[0].key == "launch"
    agenda.note(done.pop())

    released.set()
    for _ in range(50):
        wait_until(lambda: done)
        agenda.note(done.pop())
        agenda.start_due()


def test_a_retry_does_not_start_from_the_status_of_an_attempt_before_the_last(queue):
    run = admitted(queue, launched=True)
    queue.finish(run.uid, "Failed")
    with queue.database.write() as session:
        session.get_one(RunWorkflow, run.id).packed_status = "of the first attempt"
    queue.act(retry_run, run.uid)
    with mirrored(queue, run, workflow_of(run, "Running", attempt="2")) as (_, store):
        store(0)
    with queue.database.read() as session:
        assert session.get_one(RunWorkflow, run.id).packed_status is None


def test_the_observer_is_given_a_run_that_knows_of_its_stop(queue):
    run = admitted(queue, launched=True)
    with mirrored(queue, run, workflow_of(run, "Running")) as (mirror, _):
        queue.act(stop_run, run.uid)
        with queue.database.read() as session:
            mirror.take_wishes(session)
    assert (mirror.row.shutdown, mirror.row.cluster.name) == ("Stop", "east")


def test_a_run_that_is_stopped_while_no_controller_has_been_missed_yet_ends(queue):
    run = admitted(queue)
    queue.act(stop_run, run.uid)
    with mirrored(queue, run, workflow_of(run)) as (_, store):
        store(0)
        assert queue.view(run.uid).finished_at is None
        store(16)
    assert queue.view(run.uid).reason == "Stopped"


def test_an_outage_leaves_no_alarm_in_the_past_and_names_no_address(queue):
    run = admitted(queue)
    with mirrored(queue, run, workflow_of(run)) as (mirror, store):
        store(0)
        store(16, OUTAGE)
        assert mirror.next_look is None
    assert "(no answer from its API server: it timed out)" in queue.view(run.uid).cause


def test_a_new_watcher_takes_back_a_wait_that_is_over(queue):
    run = admitted(queue)
    for outage, reason in ((OUTAGE, "ClusterUnavailable"), (None, None)):
        with mirrored(queue, run, workflow_of(run, "Running")) as (_, store):
            store(0, outage)
        assert queue.view(run.uid).reason == reason


def test_a_workflow_that_makes_way_for_a_namesake_is_noted_as_removed(queue, monkeypatch):
    old = admitted(queue, "train", launched=True)
    queue.finish(old.uid, "Failed")
    new, api = admitted(queue, "train"), StillCluster(workflow_of(old, "Failed"))
    monkeypatch.setattr(Launcher, "prepare", lambda *_: workflow_of(new))
    Errands(queue.installation, api, new.cluster).launch(roster.address_of(new, new.cluster), {})
    with queue.database.read() as session:
        assert not api.workflows
        assert session.get_one(RunWorkflow, old.id).removed_at


def test_a_launch_that_waits_for_the_storage_does_not_blame_the_cluster(queue, monkeypatch):
    def away(_):
        raise StorageUnavailableError("it does not answer")

    monkeypatch.setattr(Keeper, "make_ready", away)
    run, done = admitted(queue), []
    errands, agenda = Errands(queue.installation, StillCluster(), run.cluster), Agenda("east", done.append)
    agenda.plan(run.id, lambda: errands.launch(roster.address_of(run, run.cluster), {}))
    agenda.start_due()
    wait_until(lambda: done)
    assert done[0].outcome.trouble.reason == "StorageUnavailable"


@pytest.mark.parametrize(
    ("status", "message", "is_the_objects_fault"),
    [
        (403, 'admission webhook "policy.example.org" denied the request: no team label', True),
        (403, "is forbidden: maximum storage usage per PersistentVolumeClaim is 2Gi, but request is 9Gi", True),
        (403, "is forbidden: only dynamically provisioned pvc can be resized", True),
        (500, "failed to create typed patch object: .spec.dataSource.nam: field not declared in schema", True),
        (403, 'is forbidden: User "cubeyard" cannot patch resource "secrets"', False),
        (500, "etcdserver: request timed out", False),
    ],
)
def test_one_stored_object_that_is_refused_is_told_from_an_outage(status, message, is_the_objects_fault):
    assert is_refusal(KubeError(status, message)) == is_the_objects_fault
