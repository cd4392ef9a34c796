from datetime import timedelta

import pytest
from sqlalchemy import update

from myapp.database import utc_now
from myapp.errors import InvalidInputError
from myapp.features import history
from myapp.features.finding import require_view
from myapp.features.models import Materialization
from myapp.features.online.discarding import sweep
from myapp.features.online.embedded import EmbeddedStore
from myapp.features.online.stores import shelf_of
from myapp.schedules.models import Schedule
from tests.features.workshop import EVENTS, SPENDING, day


class KilledError(BaseException):
    pass


@pytest.fixture
def shop(workshop):
    workshop.table("events", EVENTS, ("a", day(1), 1), ("b", day(1), 2), ("c", day(1), 3))
    workshop.view()
    return workshop


def once_at(monkeypatch, method, action):
    """Does it just before the store's next such call."""
    real = getattr(EmbeddedStore, method)

    def interrupted(*arguments):
        monkeypatch.setattr(EmbeddedStore, method, real)
        action()
        return real(*arguments)

    monkeypatch.setattr(EmbeddedStore, method, interrupted)


def kill():
    raise KilledError


def snapshots(workshop):
    return [each for each in workshop.installation.storage.list("projects") if "/features/" in each.key]


def test_the_newest_row_of_a_batch_wins_whatever_their_order(workshop):
    workshop.table("events", EVENTS, ("a", day(3), 30), ("a", day(2), 20), ("a", day(1), 10))
    workshop.view()
    workshop.materialize()
    assert workshop.online("a") == [30]


def test_only_what_has_changed_is_written(shop):
    assert [shop.materialize()["keys_written"] for _ in range(2)] == [3, 0]
    corrected, late, older = ("b", day(1), 20), ("d", day(1, days=-400), 4), ("a", day(1, days=-1), 0)
    shop.table("events", EVENTS, ("a", day(1), 1), corrected, late, older)
    assert shop.materialize()["keys_written"] == 2
    assert shop.online(*"abcd") == [1, 20, None, 4]
    assert shop.materialize(full=True)["keys_written"] == 3
    listed = shop.do("GET", f"{SPENDING}/materializations")["items"]
    assert [(each["full"], each["dataset_version"]) for each in listed] == [
        (True, 2),
        (False, 2),
        (False, 1),
        (True, 1),
    ]
    assert len(snapshots(shop)) == 1


def test_a_newer_pushed_value_outlasts_materialisations_and_reaches_no_training_set(shop):
    shop.materialize()
    shop.do("POST", f"{SPENDING}/pushes", json={"rows": [{"customer": "a", "total": 100}]})
    shop.table("events", EVENTS, ("b", day(2), 2))
    shop.materialize(full=True)
    assert shop.online("a") == [100]
    assert shop.totals_for(("a", day(1, days=9000))) == [None]


def test_values_of_each_type_are_served(workshop):
    columns = "d DATE, t TIMESTAMPTZ, f DOUBLE, b BOOLEAN, v FLOAT[], w VARCHAR[]"
    row = "a", day(1), 2**63 - 1, "2024-02-29", "2024-01-01 08:00:00.000001+08", 0.1, True, [0.5], ["é"]
    workshop.table("events", f"{EVENTS}, {columns}", row, ("b", day(1, days=9000), *row[2:]), (None, *row[1:]))
    workshop.view()
    assert workshop.materialize()["notes"] == [
        "Left out for having no key or no time: 1 row.",
        "Left out for lying in the future: 1 row.",
    ]
    [values] = workshop.look_up([{"customer": "a"}])
    assert list(values.values()) == [2**63 - 1, "2024-02-29", "2024-01-01T00:00:00.000001Z", 0.1, True, [0.5], ["é"]]


def test_what_a_killed_one_wrote_is_put_right(shop, monkeypatch):
    shop.materialize()
    shop.table("events", EVENTS, ("a", day(9), 90), ("b", day(1), 20), ("x", day(1), 5))
    once_at(monkeypatch, "seal", kill)
    with pytest.raises(KilledError):
        shop.materialize()
    assert shop.online(*"abcx") == [90, 20, None, 5]
    shop.redefine(dataset="events@1")
    shop.materialize()
    assert shop.online(*"abcx") == [1, 2, 3, None]


@pytest.mark.parametrize("moment", ["withdraw", "write", "seal"])
def test_one_that_is_overtaken_leaves_the_newer_data(shop, monkeypatch, moment):
    def overtake():
        shop.table("events", EVENTS, ("a", day(2), 7), ("b", day(1), 8))
        shop.materialize()

    shop.materialize()
    shop.table("events", EVENTS, ("a", day(9), 90), ("b", day(1), 20), ("x", day(1), 5))
    once_at(monkeypatch, moment, overtake)
    shop.materialize()
    assert shop.online(*"abcx") == [7, 8, None, None]


def test_one_that_meets_a_new_definition_serves_only_that(shop, monkeypatch):
    once_at(monkeypatch, "write", lambda: shop.redefine(features=[{"name": "total", "type": "text"}]))
    shop.materialize()
    assert shop.online("a") == ["1"]
    sweep(shop.installation, utc_now())
    assert len(snapshots(shop)) == 1


def test_an_emptied_store_is_filled_again(shop):
    shop.materialize()
    with shop.database.read() as session:
        shelf = shelf_of(require_view(session, shop.work().project, "spending"))
    EmbeddedStore(shop.database).empty(shelf)
    assert shop.freshness() == ("stale", "emptied")
    assert shop.materialize()["keys_written"] == 3
    assert shop.online("a") == [1]


def test_a_failure_keeps_the_values_and_is_in_the_history(shop, monkeypatch):
    monkeypatch.setattr(history, "KEPT", 2)
    shop.materialize()
    shop.table("events", 'customer VARCHAR, "time" TIMESTAMP, total VARCHAR', ("a", day(2), "many"))
    for _ in range(4):
        with pytest.raises(InvalidInputError, match="Row 1 of events@2 has 'many' in the column total"):
            shop.materialize()
    assert (shop.online("a"), shop.freshness()) == ([1], ("stale", "failed"))
    listed = shop.do("GET", f"{SPENDING}/materializations")["items"]
    assert [each["failure"] is None for each in listed] == [False, False, True]


def test_freshness_says_why_a_view_is_stale(shop):
    assert shop.freshness() == ("never", "never")
    shop.materialize()
    assert shop.freshness() == ("fresh", "fresh")
    shop.table("events", EVENTS, ("a", day(2), 1))
    assert shop.freshness() == ("stale", "new_data")
    shop.materialize()
    freshness = shop.do("PATCH", SPENDING, json={"ttl_seconds": 60, "cron": "@every 24h"})["freshness"]
    assert (freshness["reason"], freshness["newest_event_at"]) == ("expired", "2024-01-02T00:00:00Z")
    assert freshness["next_due_at"] > freshness["last_success_at"]
    with shop.database.write() as session:
        earlier = utc_now() - timedelta(days=2)
        session.execute(update(Materialization).values(started_at=earlier))
        session.execute(update(Schedule).values(created_at=earlier, anchor=earlier.replace(microsecond=0)))
    assert shop.freshness() == ("stale", "overdue")
    shop.redefine(timezone="Asia/Shanghai")
    assert shop.freshness() == ("never", "redefined")
