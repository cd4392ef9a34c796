import random

import pytest

from tests.serving.control.world import NO_QUOTA, World


def test_a_first_revision_starts_all_its_replicas_and_is_stable_when_they_are_ready():
    world = World(min_replicas=3)
    world.deploy()
    assert world.turn() == {1: 3}
    world.has(1, "Ready", "Starting", "Starting")
    world.turn()
    assert (world.live[1].phase, world.live[1].role) == ("Serving", "next")
    world.has(1, "Ready", "Ready", "Ready")
    world.turn()
    assert world.live[1].role == "stable"


def test_a_first_revision_does_not_wait_for_replicas_that_find_no_room():
    world = World(min_replicas=2)
    world.has(world.deploy(), "Ready", "Pending", obstacle=NO_QUOTA)
    assert world.turn() == {1: 2}
    assert world.live[1].role == "stable"


def test_an_old_replica_goes_when_a_new_one_is_ready_and_the_next_starts_when_it_has_drained():
    world = World.serving(min_replicas=2)
    world.deploy()
    assert world.turn() == {1: 2, 2: 1}
    world.has(2, "Starting")
    assert world.turn(60) == {1: 2, 2: 1}
    world.has(2, "Ready")
    assert world.turn() == {1: 1, 2: 1}
    world.has(1, "Ready", "Draining")
    assert world.turn(20) == {1: 1, 2: 1}
    world.has(1, "Ready")
    assert world.turn() == {1: 1, 2: 2}
    world.has(2, "Ready", "Ready")
    assert world.turn() == {2: 2}
    assert (world.live[2].role, world.ended[1].phase, world.ended[1].why.reason) == ("stable", "Retired", "Replaced")


@pytest.mark.parametrize("seed", range(30))
def test_in_any_order_and_with_any_leader_a_rollout_keeps_its_capacity_and_one_spare(seed):
    chance, size = random.Random(seed), seed % 6 + 1
    world = World.serving(min_replicas=size, max_replicas=size + seed % 2 * 5, stabilization_seconds=0)
    world.deploy()
    for _ in range(1000):
        if chance.random() < 0.2:
            world.restart_leader()
        wanted = world.turn(1)
        assert sum(min(each.ready, each.wanted) for each in world.live.values()) >= size
        if 1 not in wanted:
            break
        number = chance.choice([1, 2])
        phases = [each.phase for each in world.live[number].replicas]
        staying = len(phases) - phases.count("Draining")
        if staying < wanted[number]:
            phases.append("Starting")
        elif staying > wanted[number]:
            phases[staying - 1] = "Draining"
        elif "Starting" in phases:
            phases[phases.index("Starting")] = "Ready"
        elif "Draining" in phases:
            phases.remove("Draining")
        world.has(number, *phases)
        assert sum(len(each.replicas) for each in world.live.values()) <= size + 1
    assert wanted == {2: size}


def test_a_new_leader_keeps_the_size_that_the_load_had_reached_before_the_rollout():
    world = World.serving(max_replicas=9)
    world.traffic(1, under_way=32)
    assert world.settle(1) == {1: 4}
    world.traffic(1)
    world.settle(world.deploy())
    world.has(1, "Ready", "Ready", "Ready", "Draining")
    world.restart_leader()
    assert world.turn() == {1: 3, 2: 1}


def test_without_room_for_a_spare_it_says_why_and_takes_no_replica_away():
    world = World.serving(min_replicas=2)
    world.has(world.deploy(), "Pending", obstacle=NO_QUOTA)
    world.turn()
    assert world.live[2].note is None
    assert world.turn(3600) == {1: 2, 2: 1}
    assert world.live[2].note.reason == "NoRoomToSurge"
    world.has(2, "Starting")
    world.turn()
    assert world.live[2].note is None


def test_a_stable_revision_that_only_crashes_gives_its_room_to_the_mended_one():
    world = World.serving()
    world.has(1, "Starting")
    world.crash(1)
    world.has(world.deploy(), "Pending", obstacle=NO_QUOTA)
    assert world.turn(5) == {1: 0, 2: 1}


def test_after_a_stop_only_the_new_revision_starts_unless_a_request_waits():
    world = World.serving(min_replicas=2)
    world.deploy()
    world.is_stopped = True
    assert world.turn() == {1: 0, 2: 0}
    world.has(1)
    world.is_stopped = False
    assert world.turn() == {1: 0, 2: 2}
    world.set(1, demanded_at=world.now)
    assert world.turn() == {1: 2, 2: 2}


def test_a_promoted_canary_keeps_its_replicas_and_replaces_the_rest():
    world = World.serving(min_replicas=4)
    assert world.settle(world.deploy("canary", percent=50)) == {1: 4, 2: 2}
    world.set(2, role="next")
    assert world.turn() == {1: 2, 2: 2}


def test_the_stable_revision_grows_back_when_its_replacement_is_withdrawn():
    world = World.serving(min_replicas=3)
    assert world.settle(world.deploy()) == {1: 2, 2: 1}
    del world.live[2]
    assert world.turn() == {1: 3}
    assert world.reasons[-1] == "it takes all the traffic again"


def test_a_delegated_count_is_left_alone_until_the_fleet_takes_it_back():
    world = World.serving(max_replicas=9)
    world.set(1, is_delegated=True, wanted=3)
    world.has(1, "Ready", "Ready", "Ready")
    assert world.turn(3600) == {1: 3}
    assert world.settle(world.deploy()) == {1: 3, 2: 1}
    world.set(1, is_delegated=False)
    assert world.turn() == {1: 2, 2: 1}


@pytest.fixture
def on_trial():
    world = World.serving()
    world.traffic(1, per_second=50)
    world.rescale(targets={"requests_per_second": 100})
    assert world.settle(world.deploy()) == {1: 1, 2: 1}
    return world


def test_under_traffic_the_old_revision_stays_until_the_new_one_can_be_judged(on_trial):
    on_trial.answered(2, 19)
    assert on_trial.turn(5) == {1: 1, 2: 1}
    on_trial.answered(2, 20, errors=2)
    assert on_trial.turn(1) == {2: 1}


def test_a_trial_is_over_after_half_a_minute(on_trial):
    assert on_trial.turn(29) == {1: 1, 2: 1}
    assert on_trial.turn(1) == {2: 1}


def test_there_is_no_trial_that_the_traffic_could_not_complete(on_trial):
    on_trial.traffic(1, per_second=1)
    assert on_trial.turn() == {2: 1}
