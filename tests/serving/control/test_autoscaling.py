import pytest

from tests.serving.control.world import World


@pytest.mark.parametrize(
    ("targets", "traffic", "replicas"),
    [
        ({}, {"under_way": 20}, 3),
        ({}, {"under_way": 8.7}, 1),
        ({}, {"under_way": 8.9}, 2),
        ({}, {"under_way": 1000}, 10),
        ({"requests_per_second": 0.1}, {"per_second": 0.3}, 3),
        ({"requests_per_second": 50}, {"per_second": 101, "under_way": 1000}, 3),
        ({"requests_per_second": 50, "concurrency": 2}, {"per_second": 101, "under_way": 8}, 4),
    ],
)
def test_it_grows_at_once_to_what_the_most_demanding_target_needs(targets, traffic, replicas):
    world = World.serving(max_replicas=10, targets=targets)
    world.traffic(1, **traffic)
    assert world.turn() == {1: replicas}


@pytest.mark.parametrize("metric", ["cpu_percent", "memory_percent", "gpu_percent"])
def test_it_follows_utilisation_and_never_guesses_at_a_replica_without_a_figure(metric):
    world = World.serving(max_replicas=10, targets={metric: 30}, stabilization_seconds=0)
    world.uses(1, metric, 85)
    assert world.settle(1) == {1: 3}
    assert "85%" in world.reasons[-1]
    for percents, replicas in [((None, None, None), 3), ((1, None, None), 3), ((10, 10, None), 2), ((5, 5, 5), 1)]:
        world.uses(1, metric, *percents)
        assert world.turn(1) == {1: replicas}


@pytest.fixture
def grown():
    world = World.serving(max_replicas=10)
    world.traffic(1, under_way=40)
    assert world.settle(1) == {1: 5}
    return world


def test_it_shrinks_only_to_the_most_that_was_needed_in_the_window(grown):
    grown.traffic(1, under_way=24)
    assert grown.turn(100) == {1: 5}
    grown.traffic(1)
    assert [grown.turn(seconds)[1] for seconds in (199, 1, 99, 1)] == [5, 3, 3, 1]


def test_a_new_leader_waits_a_whole_window_before_it_shrinks(grown):
    grown.traffic(1)
    grown.turn(299)
    grown.restart_leader()
    assert [grown.turn(seconds)[1] for seconds in (1, 299, 1)] == [5, 5, 1]


def test_new_bounds_apply_at_once(grown):
    grown.traffic(1)
    grown.rescale(max_replicas=2)
    assert grown.turn(1) == {1: 2}
    grown.rescale(max_replicas=10)
    assert grown.turn(1) == {1: 2}
    grown.rescale(min_replicas=7)
    assert grown.turn(1) == {1: 7}
    assert grown.reasons[-2:] == ["the maximum is 2", "the minimum is 7"]


def test_replicas_that_only_the_minimum_kept_go_with_it():
    world = World.serving(min_replicas=3)
    world.restart_leader()
    world.turn()
    world.rescale(min_replicas=1)
    assert world.turn(1) == {1: 1}


def test_the_last_replica_goes_when_idle_and_a_request_brings_it_back():
    world = World.serving(min_replicas=0, idle_seconds=60)
    assert world.turn(50) == {1: 1}
    world.traffic(1)
    assert world.turn(60) == {1: 1}
    assert world.turn(3) == {1: 0}
    world.has(1)
    world.restart_leader()
    assert world.turn(3600) == {1: 0}
    world.set(1, demanded_at=world.now)
    assert world.turn() == {1: 1}
    assert world.reasons[-2:] == ["it has had no request for 60 s", "a request came"]


def test_a_slow_start_is_not_taken_for_idleness():
    world = World.serving(min_replicas=0, idle_seconds=10)
    world.has(1, "Starting")
    assert world.turn(500) == {1: 1}
    world.has(1, "Ready")
    assert [world.turn(seconds)[1] for seconds in (9, 4)] == [1, 0]


def test_canaries_and_shadows_have_their_part_of_the_minimum_and_their_own_load():
    world = World.serving(min_replicas=4, max_replicas=6)
    for role, percent in [("canary", 0), ("canary", 30), ("shadow", 100)]:
        world.settle(world.deploy(role, percent=percent))
    assert world.turn() == {1: 4, 2: 1, 3: 2, 4: 4}
    world.traffic(2, under_way=24)
    assert world.turn() == {1: 4, 2: 3, 3: 2, 4: 4}


def test_a_canary_sleeps_and_wakes_with_its_service():
    world = World.serving(min_replicas=0, idle_seconds=10)
    world.settle(world.deploy("canary", percent=10))
    assert world.turn(60) == {1: 0, 2: 0}
    world.set(1, demanded_at=world.now)
    assert world.turn() == {1: 1, 2: 1}


def test_no_request_wakes_a_stopped_service(grown):
    grown.is_stopped = True
    grown.traffic(1)
    grown.set(1, demanded_at=grown.now)
    assert grown.turn() == {1: 0}
    grown.is_stopped = False
    assert grown.turn() == {1: 1}
