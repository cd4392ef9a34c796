import pytest

from tests.serving.control.world import BROKEN, World

ROLES = ["next", "canary", "shadow"]


def beside_a_stable_one(role, **rollout):
    world = World.serving(min_replicas=3)
    world.settle(world.deploy(role, **rollout))
    return world


@pytest.mark.parametrize("role", ROLES)
def test_a_revision_that_cannot_start_fails_with_its_replicas_cause(role):
    world = World.serving(min_replicas=2)
    world.crash(world.deploy(role), was_ready=False)
    assert world.turn() == {1: 2}
    why = world.ended[2].why
    assert (world.ended[2].phase, why.reason, why.next_step) == ("Failed", BROKEN.reason, BROKEN.next_step)
    assert why.cause == f"Revision 2 could not start. {BROKEN.cause}"


def test_a_first_revision_that_cannot_start_leaves_nothing():
    world = World()
    world.crash(world.deploy(), was_ready=False)
    assert world.turn() == {}


@pytest.mark.parametrize("role", ROLES)
def test_the_third_crash_fails_a_rollout_and_the_stable_revision_is_whole_again(role):
    world = beside_a_stable_one(role)
    world.crash(2)
    world.crash(2)
    assert 2 in world.turn()
    world.crash(2)
    assert world.turn() == {1: 3}
    assert world.ended[2].why.reason == "KeepsCrashing"


def test_a_replacement_fails_when_a_further_replica_cannot_start_but_not_for_its_past_as_a_canary():
    world = beside_a_stable_one("canary")
    world.crash(2, was_ready=False)
    assert 2 in world.turn()
    world.set(2, role="next")
    assert 2 in world.turn(1)
    world.crash(2, was_ready=False)
    assert world.turn() == {1: 3}


def test_a_stable_revision_never_fails():
    world = World.serving()
    for _ in range(5):
        world.crash(1)
    world.answered(1, 100, errors=100)
    assert world.turn() == {1: 1}


@pytest.mark.parametrize(
    ("role", "rollout", "record", "fails"),
    [
        ("canary", {}, {"requests": 20, "errors": 3}, True),
        ("next", {}, {"requests": 20, "errors": 3}, True),
        ("canary", {}, {"requests": 20, "errors": 2}, False),
        ("canary", {}, {"requests": 19, "errors": 19}, False),
        ("canary", {}, {"requests": 100, "refused": 100}, False),
        ("canary", {}, {"requests": 1000, "errors": 3, "shed": 980}, True),
        ("canary", {"max_error_percent": 0, "min_requests": 1}, {"requests": 900, "errors": 1}, True),
        ("canary", {"max_error_percent": None}, {"requests": 100, "errors": 100}, False),
        ("shadow", {}, {"requests": 100, "errors": 100}, False),
    ],
)
def test_the_error_rate_rolls_back(role, rollout, record, fails):
    world = beside_a_stable_one(role, **rollout)
    world.answered(2, **record)
    assert (world.turn() == {1: 3}) == fails


@pytest.mark.parametrize(
    ("role", "rollout", "new", "old", "fails"),
    [
        ("next", {}, (20, 20), (20, 0), True),
        ("canary", {}, (1000, 450), (9000, 2700), True),
        ("canary", {}, (20, 12), (20, 4), False),
        ("canary", {}, (10_000, 900), (90_000, 0), False),
        ("next", {}, (500, 500), (500, 500), False),
        ("next", {}, (19, 19), (500, 0), False),
        ("next", {"max_error_percent": None}, (500, 500), (500, 0), False),
        ("canary", {"header": {"name": "x-form", "value": "new"}}, (500, 500), (500, 0), False),
        ("shadow", {}, (500, 500), (500, 0), False),
    ],
)
def test_refusing_clearly_more_than_the_stable_revision_rolls_back(role, rollout, new, old, fails):
    world = beside_a_stable_one(role, **rollout)
    world.answered(1, old[0], refused=old[1])
    world.answered(2, new[0], refused=new[1])
    world.turn()
    assert [each.why.reason for each in world.ended.values()] == ["RefusalRate"] * fails


def test_a_rollback_gives_its_figures():
    world = beside_a_stable_one("canary")
    world.answered(2, 30, errors=10)
    world.turn()
    assert "10 of its 30 requests in the last minute failed, which is 33.3%, and 10% are" in world.ended[2].why.cause
