"""The join beside a naive reference, and the online values beside the offline ones, on seeded random histories."""

from datetime import timedelta
from random import Random

import pytest

from myapp.database import utc_now
from myapp.features.models import Entity, FeatureView
from myapp.features.tables.joining import Wanted, join
from myapp.features.tables.reading import Table, history_of
from tests.features.workshop import Workshop, day, write_parquet
from tests.servers.conftest import machine, redis  # noqa: F401

KEYS = 'shop VARCHAR, item BIGINT, "time" TIMESTAMP'
COLUMNS = f"{KEYS}, known TIMESTAMP, amount BIGINT, tag VARCHAR"
SHOPS, ITEMS = ["1", "01", "1,2", "店"], [2, 2**53, 2**53 + 1]


def sometimes_missing(random, value):
    return None if random.random() < 0.06 else value


def random_rows(random, count, times):
    """Few keys and times, so that ties, corrections and late rows abound."""
    choices = SHOPS, ITEMS, times, times, range(5), ["", "x", "y"]
    return [tuple(sometimes_missing(random, random.choice(each)) for each in choices) for _ in range(count)]


def naive(history, shop, item, time, *, ttl, has_known, is_ordered=True):
    candidates = []
    for place, (of_shop, of_item, event, known, *values) in enumerate(history):
        known = (has_known and known) or event
        if None in (shop, item, time, event) or (of_shop, of_item) != (shop, item):
            continue
        if event <= time and known <= time and (ttl is None or time - event <= timedelta(seconds=ttl)):
            tie = place if is_ordered else [(each is not None, each) for each in values]
            candidates.append(((event, known, tie), tuple(values)))
    return max(candidates, key=lambda each: each[0])[1] if candidates else (None, None)


@pytest.mark.parametrize("seed", range(24))
def test_the_join_equals_the_naive_one(db, tmp_path, seed):
    random, times = Random(seed), [day(1, hours=hours) for hours in range(12)]
    ttl, has_known, is_ordered = [None, 3600, 4 * 3600][seed % 3], seed % 4 > 0, seed < 16
    history = random_rows(random, random.choice([0, 30, 300, 300]), times)
    asked = [row[:3] for row in random_rows(random, 150, times)]
    view = FeatureView(
        entity=Entity(keys=[{"name": "shop", "type": "text"}, {"name": "item", "type": "integer"}]),
        key_columns=["shop", "item"],
        features=[{"name": "amount", "type": "integer"}, {"name": "tag", "type": "text"}],
        time_column="time",
        known_column="known" if has_known else None,
        timezone="UTC",
        ttl_seconds=ttl,
        dataset="history" if is_ordered else None,
    )
    features = history_of(view, Table(db, write_parquet(db, tmp_path / "history.parquet", COLUMNS, history), "history"))
    with db.cursor() as own:  # with temporary tables of its own
        rows = Table(own, write_parquet(db, tmp_path / "asked.parquet", KEYS, asked), "asked")
        wanted = Wanted(features, ["shop", "item"], {"amount": "amount", "tag": "tag"})
        join(rows, "time", "UTC", [wanted], joined := tmp_path / "joined.parquet")
    expected = [(*row, *naive(history, *row, ttl=ttl, has_known=has_known, is_ordered=is_ordered)) for row in asked]
    assert db.read_parquet(str(joined)).fetchall() == expected


@pytest.fixture(params=["embedded", pytest.param("redis", marks=pytest.mark.servers)])
def any_store(request, db):
    if request.param == "embedded":
        return request.getfixturevalue("workshop")
    url = request.getfixturevalue("redis").url()
    return Workshop(request.getfixturevalue("machine")("with-redis", online_store_url=url), db)


@pytest.mark.parametrize(("seed", "ttl"), [(1, None), (2, 25 * 86400)])
def test_online_values_equal_offline_ones_as_rows_come_change_and_go(any_store, seed, ttl):
    workshop, random, now = any_store, Random(seed), utc_now().replace(tzinfo=None)
    times = [now + timedelta(days=days) for days in (-50, -40, -30, -20, -10, 10)]  # none is near an edge
    history, keys = random_rows(random, 40, times), [(shop, item) for shop in SHOPS for item in ITEMS]
    workshop.entity("offer", shop="text", item="integer")
    workshop.table("events", COLUMNS, *history)
    workshop.view(entity="offer", known_column="known", ttl_seconds=ttl)
    workshop.table("labels", KEYS, *((*key, now) for key in keys))
    for _ in range(4):
        workshop.materialize()
        online = [tuple(each.values()) for each in workshop.look_up([{"shop": a, "item": b} for a, b in keys])]
        assert online == workshop.rows(workshop.training_set()["dataset"], "amount, tag")
        assert online == [naive(history, *key, now, ttl=ttl, has_known=True) for key in keys]
        kept = [row for row in history if random.random() < 0.7]
        history = [(*row[:4], 99, row[5]) if random.random() < 0.2 else row for row in kept]
        workshop.table("events", COLUMNS, *(history := history + random_rows(random, 12, times)))
