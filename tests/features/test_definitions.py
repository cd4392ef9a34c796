import pytest

from myapp.features.defining import define_view
from tests.features.workshop import EVENTS, SPENDING, VIEWS, day, definition
from tests.routes import PROJECT
from tests.schedules.desk import workflow


@pytest.fixture
def shop(workshop):
    workshop.table("events", EVENTS, ("00123", day(1), 1))
    return workshop


def names(shop, kind):
    return [each["name"] for each in shop.do("GET", f"{PROJECT}/{kind}")["items"]]


def test_types_are_suggested_from_the_data(workshop):
    columns = "a VARCHAR, b INTEGER, c DECIMAL(9, 2), d DATE, e TIMESTAMPTZ, f FLOAT[], g BOOLEAN, h BLOB, i DATE[]"
    workshop.table("events", columns)
    found = workshop.result("POST", f"{PROJECT}/feature-columns", {"dataset": "events"})["columns"]
    expected = ["text", "integer", "float", "date", "timestamp", "float_list", "boolean", None, None]
    assert [each["type"] for each in found] == expected


def test_a_definition_is_refused_with_all_its_problems(shop):
    shop.entity("numbered", customer="integer")
    features = [{"name": "totl"}, {"name": "time", "type": "float"}, {"name": "customer"}]
    body = definition(name="spending", entity="numbered", time_column="total", features=features)
    problems = shop.ended("POST", VIEWS, body)["failure"]["details"]["problems"]
    assert [each["field"] for each in problems] == ["key_columns", "time_column", "features", "features", "features"]
    assert "has '00123' in the column customer, which is no integer" in problems[0]["message"]
    assert problems[2]["message"] == "There is no column 'totl' in events@1. Did you mean total?"
    assert names(shop, "feature-views") == []


def test_what_needs_no_data_is_refused_at_once(shop):
    shop.view()
    for fields, status, said in [
        ({"name": "spending"}, 409, "already has a feature view named 'spending'"),
        ({"name": "a:b"}, 400, "cannot hold a colon"),
        ({"entity": "nobody"}, 404, "There is no entity 'nobody'"),
        ({"dataset": "events@2"}, 404, "has no version 2"),
        ({"table": "events"}, 400, "Give either a dataset, or a source"),
        ({"source": "missing", "query": "SELECT 1"}, 404, "has no source 'missing'"),
        ({"key_columns": ["a", "b"]}, 400, "Give one key column for each key"),
        ({"cron": "often"}, 400, "often"),
    ]:
        assert said in shop.refusal("POST", VIEWS, status, json=definition(**{"name": "new"} | fields))["message"]


def test_a_repeated_attempt_finds_the_view_that_it_made(shop):
    work = shop.work(view=definition(name="花费"), is_new=True)
    assert define_view(work) == define_view(work) == {"view": "花费", "revision": 1}


def test_only_a_change_of_meaning_empties_the_online_values(shop):
    shop.view()
    shop.materialize()
    described = [{"name": "total", "description": "In cents"}]
    assert shop.redefine(dataset="events@1", features=described, ttl_seconds=2**31, description="New")["revision"] == 1
    adjusted = shop.do("PATCH", SPENDING, json={"ttl_seconds": None})
    assert (adjusted["description"], adjusted["ttl_seconds"], adjusted["dataset"]) == ("New", None, "events@1")
    assert shop.online("00123") == [1]
    assert shop.redefine(features=[{"name": "total", "type": "float"}])["revision"] == 2
    assert shop.online("00123") == [None]


def test_a_cron_keeps_an_ordinary_schedule(shop):
    schedule = f"{PROJECT}/schedules/{shop.view(cron='0 3 * * *', timezone='Europe/Berlin')['schedule']}"
    made = shop.do("GET", schedule)
    assert (made["cron"], made["timezone"], made["problem"]) == ("0 3 * * *", "Europe/Berlin", None)
    edited = {"name": "nightly", "pipeline": made["pipeline"]["id"], "cron": "0 4 * * *", "retries": 7}
    shop.do("PUT", schedule, json=edited)
    assert shop.do("GET", SPENDING)["cron"] == "0 4 * * *"

    shop.do("PATCH", SPENDING, json={"cron": "0 5 * * *"})
    assert [shop.do("GET", schedule)[each] for each in ("name", "cron", "retries")] == ["nightly", "0 5 * * *", 7]

    assert shop.do("PATCH", SPENDING, json={"cron": None})["schedule"] is None
    assert names(shop, "schedules") == names(shop, "pipelines") == []


def test_what_a_view_needs_stays_until_it_is_deleted(shop):
    shop.upload("Materialise spending", workflow())
    shop.view(cron="@daily")
    shop.materialize()
    for needed in ("entities/customer", "datasets/events"):
        assert "spending" in shop.refusal("DELETE", f"{PROJECT}/{needed}", 409)["message"]
    for gone in ("feature-views/spending", "entities/customer", "datasets/events"):
        shop.do("DELETE", f"{PROJECT}/{gone}")
    assert (names(shop, "schedules"), names(shop, "pipelines")) == ([], ["Materialise spending"])
