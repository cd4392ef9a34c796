"""A retry uses the same Workflow object, so an errand that was overtaken by one must not touch it."""

import pytest

from myapp.cleanup.purging import purge_deleted_runs
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.resources import PODS
from myapp.database import utc_now
from myapp.errors import DeposedError
from myapp.leases.leading import Leadership
from myapp.runs.deleting import delete_run
from myapp.runs.kubernetes import roster, wording
from myapp.runs.kubernetes.errands import Errands
from myapp.runs.kubernetes.launching import Launcher
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.models import Run
from myapp.runs.steering import retry_run
from tests.kubernetes.still import StillCluster, workflow_of
from tests.kubernetes.test_following import admitted
from tests.queueing.conftest import Queue


@pytest.fixture
def queue(installation):
    return Queue(installation)


@pytest.fixture
def failed(queue):
    run = admitted(queue, launched=True)
    queue.finish(run.uid, "Failed")
    return run


def removed_at(queue, run):
    with queue.database.read() as session:
        return session.get_one(RunWorkflow, run.id).removed_at


def test_a_removal_that_was_planned_before_a_retry_spares_the_workflow(queue, failed):
    api, address = StillCluster(workflow_of(failed, "Failed")), roster.address_of(failed, failed.cluster)
    queue.act(retry_run, failed.uid)
    Errands(queue.installation, api, failed.cluster).remove(address)
    assert api.workflows
    assert removed_at(queue, failed) is None


def test_a_workflow_that_changed_since_it_was_read_is_not_removed(queue, failed):
    class Reopening(StillCluster):
        def request(self, method, path, query=None, body=None, content_type="json"):
            if method == "DELETE" and body["preconditions"].get("resourceVersion") == "1":
                raise KubeError(409, "the object might have been modified")
            return super().request(method, path, query, body, content_type)

    errands = Errands(queue.installation, Reopening(workflow_of(failed, "Failed")), failed.cluster)
    with pytest.raises(KubeError):
        errands.remove(roster.address_of(failed, failed.cluster))
    assert removed_at(queue, failed) is None


def test_a_launch_goes_on_though_the_deleted_run_that_it_evicts_is_purged_meanwhile(queue, failed, monkeypatch):
    class Purging(StillCluster):
        def request(self, method, path, query=None, body=None, content_type="json"):
            answer = super().request(method, path, query, body, content_type)
            if method == "DELETE":
                Errands(queue.installation, StillCluster(), failed.cluster).remove(address)
                purge_deleted_runs(queue.installation, utc_now())
            return answer

    address, api = roster.address_of(failed, failed.cluster), Purging(workflow_of(failed, "Failed"))
    queue.act(delete_run, failed.uid)
    new = admitted(queue, failed.name)
    monkeypatch.setattr(Launcher, "prepare", lambda *_: workflow_of(new))
    outcome = Errands(queue.installation, api, new.cluster).launch(roster.address_of(new, new.cluster), {})
    with queue.database.read() as session:
        assert (outcome.trouble, api.workflows, session.get(Run, failed.id)) == (wording.OLD_PODS, {}, None)


def test_a_leader_that_is_deposed_in_mid_launch_deletes_no_pod_of_its_successor(queue, failed, monkeypatch):
    leadership, deleted = Leadership(queue.installation), []

    class TakenOver(StillCluster):
        def list(self, resource, namespace=None, **query):
            leadership.release()
            return iter([PODS.new({"name": "train", "namespace": namespace, "uid": "of-the-retry"})])

        def delete(self, *arguments, **options):
            deleted.append(arguments)

    assert leadership.try_acquire()
    run = queue.act(retry_run, failed.uid)
    monkeypatch.setattr(Launcher, "prepare", lambda *_: workflow_of(run))
    errands = Errands(leadership.installation, TakenOver(workflow_of(run, "Failed")), run.cluster)
    with pytest.raises(DeposedError):
        errands.launch(roster.address_of(run, run.cluster), {})
    assert deleted == []
