"""Views over sources."""

from dataclasses import replace

import pytest

from myapp.workspaces.places import shared_folder
from tests.data.sources.conftest import Counter, Shop, make_sqlite
from tests.features.workshop import SPENDING, VIEWS, Workshop, day, definition
from tests.routes import PROJECT
from tests.servers.conftest import postgresql  # noqa: F401
from tests.servers.programs import PASSWORD


@pytest.mark.servers
def test_a_view_follows_a_table_of_postgresql(installation, db, postgresql):  # noqa: F811
    shop = Shop(postgresql)
    shop.run(
        "CREATE TABLE orders (customer text, time timestamptz, known timestamp, total numeric(8, 2), taste float8[])",
        "INSERT INTO orders VALUES ('00123', '2024-01-01 08:00+08', '2024-01-01', 1.5, '{0.5,1}'), "
        "('00123', '2024-01-01 00:00Z', '2024-01-05', 9, NULL), ('b', '2024-01-03Z', NULL, 2, '{2}')",
    )
    settings = installation.settings.model_copy(update={"source_hosts": (shop.host,)})
    workshop = Workshop(replace(installation, settings=settings), db)
    workshop.do("POST", f"{PROJECT}/sources", json={"name": "shop", "address": shop.address, "password": PASSWORD})
    features = [{"name": "total"}, {"name": "taste", "type": "float_list"}]
    workshop.view(source="shop", table="orders", known_column="known", features=features)

    assert workshop.totals_for(("00123", day(2)), ("00123", day(6)), ("123", day(6))) == [1.5, 9, None]
    assert workshop.do("GET", f"{PROJECT}/datasets/training/versions/1")["origin"]["view_sources"] == {
        "spending": "shop"
    }
    workshop.materialize()
    assert workshop.look_up([{"customer": "b"}]) == [{"total": 2, "taste": [2]}]

    shop.run(
        "UPDATE orders SET total = 3 WHERE customer = 'b'", "INSERT INTO orders VALUES ('c', '2020-01-01Z', NULL, 4)"
    )
    assert workshop.materialize()["keys_written"] == 2
    assert workshop.online("00123", "b", "c") == [9, 3, 4]


def test_a_view_over_a_query_breaks_ties_alike_in_any_order(workshop):
    (folder := workshop.installation.home.workspaces / shared_folder(1)).mkdir(parents=True, exist_ok=True)
    rows = "('a', '2024-01-01', 1), ('a', '2024-01-01', 2), ('b', '2024-01-01', 2), ('b', '2024-01-01', 1)"
    make_sqlite(folder / "shop.db", f"CREATE TABLE t (who TEXT, time TEXT, total INTEGER); INSERT INTO t VALUES {rows}")
    workshop.do("POST", f"{PROJECT}/sources", json={"name": "shop", "address": {"kind": "sqlite", "path": "shop.db"}})
    failed = workshop.ended(
        "POST", VIEWS, definition(name="spending", source="shop", query="SELECT nothing_here FROM t")
    )
    assert "nothing_here" in failed["failure"]["message"]

    workshop.view(source="shop", query="SELECT who AS customer, time, total FROM t")
    workshop.materialize()
    assert workshop.online("a", "b") == workshop.totals_for(("a", day(2)), ("b", day(2))) == [2, 2]
    assert "feature view spending" in workshop.refusal("DELETE", f"{PROJECT}/sources/shop", 409)["message"]
    workshop.do("DELETE", SPENDING)
    workshop.do("DELETE", f"{PROJECT}/sources/shop")


def test_a_slow_query_does_not_keep_its_place_among_the_quick_operations(workshop, monkeypatch):
    monkeypatch.setattr("myapp.features.fetching.MOST_CONSOLE_SECONDS", 1)
    Counter(workshop.installation).add_sqlite("CREATE TABLE t (n)")
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"

    failed = workshop.ended("POST", VIEWS, definition(name="spending", source="shop", query=endless))

    assert failed["failure"]["code"] == "time_limit"
