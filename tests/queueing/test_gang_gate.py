"""The gate before the nodes. The tests play the scheduler; tests/cluster has the real one."""

from collections import Counter
from datetime import timedelta
from itertools import count, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select, update

from myapp.clusters.models import Cluster
from myapp.database import utc_now
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.queueing.gangs import apply, decide_turns
from myapp.runs.queueing.models import GangTurn
from myapp.runs.queueing.packing import Kind, less, pack, surely_short
from tests.queueing.conftest import one_task
from tests.queueing.test_gangs import GPU, LATER, TEMPLATES, autoscale, set_nodes, train
from tests.queueing.test_scheduling import seeded


def pattern(spec=None, **limits):
    return {"spec": {"containers": [{"name": "main", "resources": {"limits": limits}}], **(spec or {})}}


def gpus(members, each, **spec):
    return pattern(spec, **{GPU: str(each)}), members


class Gate:
    def __init__(self, queue):
        self.queue, self.now, self.runs, self._numbers = queue, utc_now(), {}, count()

    def run(self, workflow=None, **options):
        uid = self.queue.submit(workflow or one_task(), **options)
        self.queue.admit()
        with self.queue.database.read() as session:
            return self.queue.row(session, uid).id

    def pod(self, run_id, uid=None, **columns):
        uid = uid or f"pod-{next(self._numbers)}"
        row = {"name": uid, "namespace": "n", "phase": "Pending", "requests": {}, "manifest": {}} | columns
        with self.queue.database.write() as session:
            session.add(
                RunPod(uid=uid, run_id=run_id, cluster_id=self.queue.clusters["east"], first_seen_at=self.now, **row)
            )
        return uid

    def ask(self, name, *pods, run_id=None, node_id=None, **options):
        self.now += timedelta(milliseconds=1)
        self.runs[name] = run_id or self.run(**options)
        self.pod(self.runs[name], name, node_id=node_id or name)
        for _ in range(2):
            with self.queue.database.write() as session:
                apply(session, self.runs[name], name, pods, self.now)

    def place(self, name, each, *hosts):
        for rank, host in enumerate(hosts):
            self.pod(self.runs[name], gang_of=name, member_rank=rank, host=host, requests={GPU: each})

    def task(self, host, gpus, run_id=None):
        return self.pod(run_id or self.run(), host=host, requests={GPU: gpus})

    def remove(self, uid):
        with self.queue.database.write() as session:
            own = update(RunPod).where((RunPod.uid == uid) | (RunPod.gang_of == uid))
            session.execute(own.values(finished_at=self.now, deleted_at=self.now))

    def turns(self, after_seconds=0):
        self.now += timedelta(seconds=after_seconds)
        with self.queue.database.write() as session:
            return decide_turns(session, session.get(Cluster, self.queue.clusters["east"]), self.now)

    def steps(self, after_seconds=0):
        turns = self.turns(after_seconds)
        return {name: turn.why.reason if turn.step == "wait" else turn.step for name, turn in turns.items()}


@pytest.fixture
def gate(queue):
    set_nodes(queue, a=4, b=4)
    return Gate(queue)


def test_a_gang_waits_until_all_its_members_fit_and_says_so(gate):
    task = gate.task("a", 1)
    first, _ = gpus(1, 2)
    first["spec"]["containers"].append({"name": "wait", "resources": {"requests": {"cpu": "100m"}}})
    gate.ask("one", (first, 1), gpus(1, 2), gpus(2, 2))
    step, why = gate.turns()["one"]
    assert (step, why.cause) == ("wait", "it needs 4 × 2 nvidia.com/gpu at once, and the nodes have room for 3")
    gate.remove(task)
    assert gate.steps() == {"one": "start"}


def test_of_two_gangs_that_fit_only_in_turn_the_second_waits_from_the_firsts_start_to_its_end(gate):
    gate.ask("one", gpus(3, 2))
    gate.ask("two", gpus(3, 2))
    assert gate.steps() == {"one": "start", "two": "GangTurn"}
    gate.ask("urgent", gpus(3, 2), priority=9)
    assert gate.steps() == {"one": "start", "two": "GangTurn", "urgent": "GangTurn"}
    gate.place("one", 2, "a", "b", "b")
    assert gate.steps() == {"one": "placed", "two": "GangRoom", "urgent": "GangRoom"}
    gate.remove("one")
    assert gate.steps() == {"two": "GangTurn", "urgent": "start"}
    with gate.queue.database.read() as session:
        assert session.scalar(select(func.count()).select_from(GangTurn)) == 2


def test_a_gang_that_has_waited_long_is_passed_by_no_priority(gate):
    task = gate.task("a", 4)
    gate.ask("old", gpus(2, 4))
    gate.turns(16 * 60)
    gate.ask("urgent", gpus(2, 4), priority=9)
    gate.remove(task)
    assert gate.steps() == {"old": "start", "urgent": "GangTurn"}


def test_only_a_gang_that_cannot_delay_a_large_one_passes_it(gate, monkeypatch):
    gate.task("a", 3), gate.task("b", 3)
    gate.ask("large", gpus(2, 4))
    gate.ask("small", gpus(2, 1))
    gate.ask("without", (pattern(cpu="1"), 4))
    with monkeypatch.context() as patch:
        patch.setattr("myapp.runs.queueing.gangs.turns.MOST_PASSED", 2)
        assert gate.steps()["without"] == "GangTurn"
    assert gate.steps() == {"large": "GangRoom", "small": "GangTurn", "without": "start"}


def test_a_gang_keeps_no_room_while_it_waits_for_the_daemon_of_a_run_behind_it(gate):
    gate.ask("large", gpus(2, 4))
    gate.ask("served", gpus(2, 1))
    gate.task("a", 1, gate.runs["served"])
    assert gate.steps() == {"large": "GangRoom", "served": "start"}


def test_only_nodes_that_would_take_the_members_count(gate):
    taint = {"key": "kept", "value": "", "effect": "NoSchedule"}
    set_nodes(
        gate.queue,
        a=(2, {"labels": {"model": "A"}}),
        b=2,
        tainted=(2, {"taints": [taint]}),
        cordoned=(2, {"cordoned": True}),
        shared=(2, {"used_by_others": {GPU: 1}}),
    )
    gate.ask("picky", gpus(2, 2, nodeSelector={"model": "A"}))
    gate.ask("three", gpus(3, 2))
    gate.ask("tolerant", gpus(3, 2, tolerations=[{"key": "kept", "operator": "Exists"}]))
    assert gate.steps() == {"picky": "never", "three": "GangRoom", "tolerant": "start"}
    assert gate.turns()["picky"].why.cause.endswith("even if they were empty its nodes would hold 1")


def test_of_two_half_placed_gangs_the_later_gives_way_rests_and_comes_back(gate):
    gate.ask("one", gpus(2, 2))
    gate.ask("two", gpus(2, 2))
    assert gate.steps() == {"one": "start", "two": "start"}
    set_nodes(gate.queue, a=4, b=(4, {"used_by_others": {GPU: 4}}))
    gate.place("one", 2, "a", None)
    gate.place("two", 2, "a", None)
    assert gate.steps(50) == {"one": "start", "two": "start"}
    assert gate.steps(20) == {"one": "start", "two": "GangGaveWay"}
    assert gate.steps(1) == {"one": "start", "two": "GangGaveWay"}
    gate.remove("two")
    gate.remove("one")
    assert gate.steps() == {}
    gate.ask("again", gpus(2, 2), run_id=gate.runs["two"], node_id="two")
    assert gate.steps(50) == {"again": "GangGaveWay"}
    assert gate.steps(10) == {"again": "start"}


def test_a_gang_with_a_stuck_member_stays_until_that_keeps_another_from_starting(gate):
    gate.ask("stuck", gpus(2, 2))
    gate.turns()
    gate.place("stuck", 2, "a", None)
    gate.ask("beside", gpus(2, 2))
    assert gate.steps(600) == {"stuck": "start", "beside": "start"}
    gate.remove("beside")
    gate.ask("large", gpus(2, 4))
    assert gate.steps() == {"stuck": "GangGaveWay", "large": "GangRoom"}
    gate.remove("stuck")
    assert gate.steps() == {"large": "start"}


def test_an_autoscaler_sees_the_pods_of_one_gang_at_a_time(gate):
    autoscale(gate.queue)
    gate.ask("one", gpus(3, 4))
    gate.ask("two", gpus(3, 4))
    assert gate.steps() == gate.steps(600) == {"one": "start", "two": "GangRoom"}
    set_nodes(gate.queue, a=4, b=4, c=4)
    assert gate.steps() == {"one": "start", "two": "GangTurn"}
    gate.place("one", 4, "a", "b", "c")
    assert gate.steps() == {"one": "placed", "two": "start"}


def test_a_gang_for_which_no_nodes_come_does_not_keep_the_next_from_asking_for_ever(gate):
    autoscale(gate.queue)
    gate.ask("hopeless", gpus(2, 64))
    assert gate.steps() == gate.steps(3600) == {"hopeless": "start"}
    gate.ask("next", gpus(3, 4))
    assert gate.steps() == {"hopeless": "GangGaveWay", "next": "GangRoom"}
    gate.remove("hopeless")
    assert gate.steps() == {"next": "start"}


def test_a_size_from_an_output_is_held_to_the_quota_before_any_pod_is_made(gate):
    gate.queue.set_quota(cpu="4")
    workflow = one_task(spec={"entrypoint": "main"})
    [first] = workflow["spec"]["templates"]
    steps = [[{"name": "a", "template": "first"}], [train(LATER)]]
    workflow["spec"]["templates"] = [
        {"name": "main", "steps": steps},
        {**first, "name": "first"},
        {**TEMPLATES[0], "container": first["container"]},
    ]
    run_id, member = gate.run(workflow), pattern(cpu="1")
    member["spec"]["containers"].append({"name": "wait", "resources": {"requests": {"cpu": "1"}}})
    gate.ask("fits", (member, 1), (member, 3), run_id=run_id)
    gate.ask("large", (member, 1), (member, 4), run_id=run_id)
    turns = gate.turns()
    assert (turns["fits"].step, turns["large"].step) == ("start", "never")
    assert turns["large"].why.cause == "its 5 members ask for 5 CPUs together, and the quota is 4 CPUs"


AMOUNTS = st.fixed_dictionaries({"cpu": st.integers(1, 4), GPU: st.integers(0, 2)})


@seeded
@given(
    st.lists(st.tuples(AMOUNTS, st.integers(1, 2)), min_size=1, max_size=3), st.lists(AMOUNTS, min_size=1, max_size=3)
)
def test_packing_never_overfills_a_node_and_never_calls_a_gang_impossible_that_is_not(members, nodes):
    room = {str(number): {name: 2 * amount for name, amount in each.items()} for number, each in enumerate(nodes)}
    kinds, loads = (
        [Kind(load, size, list(room)) for load, size in members],
        [load for load, size in members for _ in range(size)],
    )

    def fits(hosts):
        used = {
            host: sum((Counter(load) for load, at in zip(loads, hosts, strict=True) if at == host), Counter())
            for host in room
        }
        return all(used[host] <= Counter(room[host]) for host in room)

    can_fit, packing = any(map(fits, product(room, repeat=len(loads)))), pack(kinds, room)
    assert all(amount >= 0 for left in less(room, packing.taken).values() for amount in left.values())
    assert packing.is_whole <= can_fit <= (not surely_short(kinds, room))
    assert packing.is_whole == can_fit or len(kinds) > 1
