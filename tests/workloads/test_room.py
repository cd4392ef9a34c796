"""Workloads and runs share the machine, and a group's quota."""

import json

import pytest
from sqlalchemy import select

from myapp.capacity.removing import remove_cluster
from myapp.capacity.reporting import Report
from myapp.clusters.groups import delete_group
from myapp.database import utc_now
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.events import Ended, Held
from myapp.errors import ConflictError
from myapp.runs.models import Run
from myapp.workloads.leading.room import Room
from myapp.workloads.leading.stepping import step
from tests.harness import PATIENCE, eventually
from tests.queueing.conftest import Queue, one_task
from tests.workloads.conftest import SERVE, Yard

GPU = "nvidia.com/gpu"


def start_run(cli, name, script="true", **requests):
    workflow = one_task(name, **requests)
    workflow["spec"]["templates"][0]["container"]["command"] = ["sh", "-c", script]
    (file := cli.home.with_name(f"{name}.json")).write_text(json.dumps(workflow))
    return cli.start("run", file)


def cause_of_run(yard, name):
    def read():
        with yard.database.read() as session:
            return session.scalar(select(Run.cause).filter_by(name=name))

    return eventually(read, "the run's cause")


def test_each_gets_its_own_gpu_and_a_third_waits_for_one(yard):
    def create(name):
        script = f'echo "$CUDA_VISIBLE_DEVICES" > "$CUBEYARD_SHARED_WORKSPACE/{name}"; {SERVE}'
        return yard.create(script, resources={GPU: "1"})

    first, second, third = map(create, "abc")
    yard.settled(first), yard.settled(second)
    assert (
        "it asks for 1 GPU, and services, notebooks or shells hold 2 GPUs of this machine's 2"
        in yard.waiting(third).cause
    )
    with yard.database.read() as session:
        (local,) = Report(session, yard.installation, yard.admin, None).capacity().clusters
    assert [(each.allocated, each.free) for each in local.resources if each.resource == GPU] == [(2, 0)]
    yard.ask("stop", second)
    yard.settled(third)
    assert [yard.shared_file(name).read_text() for name in "abc"] == ["0\n", "1\n", "1\n"]


def test_one_that_the_machine_could_never_hold_fails_at_once(yard):
    failed = yard.settled(yard.create(resources={"cpu": "5"}), "Failed")
    assert failed.cause == "The server failed: it asks for 5 CPUs and this machine has 4 CPUs."


def test_a_task_waits_for_a_workload_without_holding_up_smaller_ones(yard, cli):
    uid = yard.create(resources={"cpu": "3"})
    yard.settled(uid)
    large = start_run(cli, "large", cpu=2)
    assert "notebooks or shells hold 3 CPUs" in cause_of_run(yard, "large")
    assert start_run(cli, "small", cpu=1).wait(PATIENCE) == 0
    assert large.poll() is None
    yard.ask("stop", uid)
    assert large.wait(PATIENCE) == 0


def test_later_tasks_do_not_starve_a_workload_that_waits(yard, cli):
    gate = '"$CUBEYARD_SHARED_WORKSPACE"'
    first = start_run(cli, "first", f"touch {gate}/begun; until [ -e {gate}/go ]; do sleep 0.05; done", cpu=2)
    eventually(yard.shared_file("begun").exists)
    uid = yard.create(resources={"cpu": "3"})
    assert "other tasks hold 2 CPUs" in yard.waiting(uid).cause
    start_run(cli, "later", cpu=2)
    assert "ahead of it" in cause_of_run(yard, "later")
    yard.shared_file("go").touch()
    yard.settled(uid)
    assert first.wait(PATIENCE) == 0
    cli("terminate", "later", check=True)


class Group:
    """Steps are taken by hand, so that no side is asked to reach the cluster."""

    def __init__(self, installation, kind):
        self.queue, self.yard = Queue(installation), Yard(installation, kind)
        self.queue.set_quota(cpu="4")

    def create(self, cpu):
        uid = self.yard.create(group="east", resources={"cpu": str(cpu)})
        self.step(uid)
        return uid

    def step(self, uid, *reports):
        installation = self.yard.installation
        with installation.database.write() as session:
            number = self.yard.row(session, uid).id
            return step(session, installation, Room(installation.settings), number, list(reports), utc_now(), utc_now())

    def decided(self, uid):
        self.queue.admit()
        self.step(uid)
        return self.yard.view(uid)


@pytest.fixture
def group(installation, script_kind):
    return Group(installation, script_kind)


def test_it_holds_quota_which_keeps_a_large_run_waiting_but_not_the_small_one_behind_it(group):
    uid = group.create(3)
    assert group.decided(uid).phase == "Starting"
    assert group.step(uid).launch.terms["load"]["cpu"] == 3000
    large, small = group.queue.submit(one_task(cpu=2)), group.queue.submit(one_task(cpu=1))
    group.queue.admit()
    assert group.queue.groups(large, small) == [None, "east"]
    assert "is held by services, notebooks or shells" in group.queue.view(large).cause
    with pytest.raises(ConflictError, match="1 notebook or shell"):
        group.queue.finish(large), group.queue.finish(small), group.queue.act(remove_cluster, "east")


def test_it_waits_for_runs_and_then_goes_before_those_that_came_later(group):
    holder = group.queue.submit(one_task(cpu=2))
    group.queue.admit()
    uid = group.create(3)
    later = group.queue.submit(one_task(cpu=2))
    assert "the quota of group `east` (4 CPUs) is in use" in group.decided(uid).cause
    assert group.queue.groups(later) == [None]
    group.queue.finish(holder)
    assert group.decided(uid).phase == "Starting"
    assert group.queue.groups(later) == [None]
    assert "3 CPUs of the quota" in group.yard.timeline(uid)[-1]


def test_it_fails_if_the_quota_could_never_hold_it_or_its_group_goes(group):
    assert "the quota of group `east` is 4 CPUs" in group.decided(group.create(5)).cause
    uid = group.create(1)
    group.queue.act(delete_group, "east")
    assert (group.decided(uid).phase, group.yard.view(uid).reason) == ("Failed", "NoGroup")


def test_a_stop_that_waits_for_its_cluster_says_so_and_is_no_failure(group):
    uid = group.create(1)
    group.decided(uid)
    group.yard.ask("stop", uid)
    group.step(uid)
    group.step(uid, Held(uid, "1", utc_now(), Diagnosis("Unschedulable", "no node has room", "Wait.")))
    assert group.yard.view(uid).cause is None
    group.step(uid, Held(uid, "1", utc_now(), Diagnosis("ClusterUnavailable", "it cannot be reached", "Wait.")))
    assert group.yard.view(uid).cause == "The server cannot be stopped yet: it cannot be reached."
    group.step(uid, Ended(uid, "1", utc_now(), "Succeeded"))
    assert group.yard.settled(uid, "Stopped").cause == "It was stopped by admin."
