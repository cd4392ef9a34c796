"""Each store keeps the same rules."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from uuid import uuid4

import pytest
from pydantic import ValidationError
from sqlalchemy import select

from myapp.database import utc_now
from myapp.errors import UnavailableError
from myapp.features.online.discarding import discard, sweep
from myapp.features.online.models import DiscardedShelf
from myapp.features.online.opening import open_store
from myapp.features.online.rows import Row, encode_key, encode_values
from myapp.features.online.stores import Shelf
from myapp.home import open_home
from myapp.settings import Settings, explain_bad_settings
from tests.harness import PATIENCE
from tests.servers.programs import Redis

ON_SERVERS = [pytest.param(kind, marks=pytest.mark.servers) for kind in ("postgresql", "mysql", "redis")]
NOW = 1_767_225_600_000_000


@pytest.fixture(scope="module", params=["sqlite", *ON_SERVERS])
def site(request, tmp_path_factory):
    settings = {}
    if request.param != "sqlite":
        server = request.getfixturevalue(request.param)
        settings = (
            {"online_store_url": server.url()} if request.param == "redis" else {"database_url": server.new_url()}
        )
    with closing(open_home(Settings(home=tmp_path_factory.mktemp("home"), **settings))) as installation:
        yield installation


@pytest.fixture
def store(site):
    return open_store(site)


@pytest.fixture
def shelf():
    return Shelf(1, uuid4().hex)


def row(key, time, value=None, known=None, written=0):
    return Row(encode_key([key]), NOW + time, NOW + (time if known is None else known), written, encode_values([value]))


def held(store, shelf, *keys):
    return store.read(shelf, [encode_key([key]) for key in keys]).rows


def test_the_newest_row_of_a_batch_wins_though_it_comes_first(store, shelf):
    store.write(shelf, [row("a", 3, 30), row("a", 2, 20), row("a", 1, 10)])
    assert held(store, shelf, "a", "b", "a") == [row("a", 3, 30), None, row("a", 3, 30)]


def test_rows_rank_by_event_time_then_known_time_then_the_time_of_writing(store, shelf):
    ranked = [row("a", -NOW - 5), row("a", 0, known=9), row("a", 1, written=7), row("a", 1, known=2)]
    ranked += [row("a", 1, "first", known=2, written=1), row("a", 1, "again", known=2, written=1)]
    for place, each in enumerate(ranked):
        store.write(shelf, [each])
        for older in ranked[: min(place, 4)]:
            store.write(shelf, [older])
        assert held(store, shelf, "a") == [each]


def test_writers_at_once_leave_each_key_its_newest_row(site, store, shelf):
    def write(seed):
        shuffling = random.Random(seed)
        for time in shuffling.sample(range(seed, 40, 4), 10):
            open_store(site).write(shelf, [row(key, time, time) for key in shuffling.sample(range(50), 50)])

    with ThreadPoolExecutor(4) as writers:
        list(writers.map(write, range(4)))
    assert held(store, shelf, *range(50)) == [row(key, 39, 39) for key in range(50)]


def test_keys_that_look_alike_stay_apart_and_values_keep_every_digit(store, shelf):
    keys = ["a", "A", "a ", "á", "", "7", 7, "007", 2**63 - 1, 2**63 - 2, "\0", "😀", "😁", "x" * 999, "x" * 1000]
    rows = [row(key, 0, [key, 2**63 - 1, 0.1 + 0.2]) for key in keys]
    store.write(shelf, rows)
    assert (held(store, shelf, *keys), store.count(shelf)) == (rows, len(keys))
    assert "9223372036854775807,0.30000000000000004" in rows[0].values
    assert encode_key(["a,b", "c"]) != encode_key(["a", "b,c"])


def test_only_the_very_row_is_withdrawn(store, shelf):
    store.write(shelf, [row("gone", 1), row("newer", 2), row("older", 0), row("rewritten", 1, written=9)])
    store.withdraw(shelf, [row(key, 1, written=5) for key in ("gone", "newer", "older", "rewritten", "absent")])
    assert [bool(each) for each in held(store, shelf, "gone", "newer", "older", "rewritten")] == [False, *[True] * 3]


def test_the_mark_tells_whether_the_last_filling_is_still_there(store, shelf):
    begun = store.begin(shelf)
    assert not store.read(shelf, []).is_filled
    mark = store.seal(shelf, begun)
    assert (store.begin(shelf), store.read(shelf, []).is_filled, store.count(shelf)) == (mark, True, 0)
    assert store.seal(shelf, begun) is None
    store.empty(shelf)
    assert store.seal(shelf, mark) is None
    assert store.begin(shelf) not in (begun, mark)


def test_a_discarded_shelf_is_emptied_even_of_what_comes_late(site, store, shelf):
    other = Shelf(1, uuid4().hex)
    store.write(shelf, (row(key, 0) for key in range(1100)))
    store.write(other, [row("kept", 0)])
    assert store.count(shelf) == 1100
    with site.database.write() as session:
        discard(session, shelf)
    sweep(site, utc_now())
    assert store.count(shelf) == 0
    store.write(shelf, [row("late", 0)])
    sweep(site, utc_now() + timedelta(days=2))
    with site.database.read() as session:
        assert (store.count(shelf), store.count(other), session.scalar(select(DiscardedShelf))) == (0, 1, None)


def test_others_write_to_sqlite_during_a_bulk_write(installation, shelf):
    began, has_written = threading.Event(), threading.Event()

    def rows_until_the_other_has_written():
        for key in range(10**7):
            if key == 3000:
                began.set()
            if has_written.is_set():
                return
            yield row(key, 0)
        raise AssertionError("the other writer never had its turn")

    with ThreadPoolExecutor(1) as bulk:
        writing = bulk.submit(open_store(installation).write, shelf, rows_until_the_other_has_written())
        assert began.wait(PATIENCE)
        for _ in range(5):
            with installation.database.write() as session:
                discard(session, Shelf(1, uuid4().hex))
        has_written.set()
        writing.result()


@pytest.mark.servers
def test_installations_and_projects_share_a_redis_and_see_nothing_of_each_other(machine, redis, shelf):
    ours, theirs = (open_store(machine(name, online_store_url=redis.url())) for name in ("ours", "theirs"))
    ours.write(shelf, [row("a", 0)])
    assert [ours.count(shelf), theirs.count(shelf), ours.count(shelf._replace(project_id=2))] == [1, 0, 0]


@pytest.mark.servers
def test_a_redis_that_is_away_is_named_and_used_again_once_it_is_back(machine, shelf):
    with Redis() as server:
        store = open_store(machine("home", online_store_url=server.url()))
        store.write(shelf, [row("a", 0)])
        server.stop()
        with pytest.raises(UnavailableError, match="The online store, a Redis, cannot be used") as refusal:
            store.count(shelf)
        assert "p@ss" not in str(refusal.value)
        server.start()
        store.write(shelf, [row("a", 1)])
        assert held(store, shelf, "a") == [row("a", 1)]


@pytest.mark.parametrize("password", ["sec/ret", "sec#ret", "sec?ret"])
def test_a_password_that_would_be_taken_for_the_port_is_refused_unquoted(password):
    with pytest.raises(ValidationError) as refusal:
        Settings(online_store_url=f"redis://:{password}@127.0.0.1:6379/1")

    said = str(explain_bad_settings(refusal.value))
    assert ("percent-encoded" in said, "sec" in said) == (True, False)
