"""Look-ups and pushes through the API."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from myapp.accounts.api import router as people
from myapp.database import utc_now
from myapp.features.api import router as definitions
from myapp.features.models import Materialization
from myapp.features.online import api
from myapp.features.online.opening import open_store
from myapp.features.online.stores import shelf_of
from myapp.projects.api import router as projects
from myapp.wake_redis import connect
from tests.features.online.shop import add_view
from tests.routes import PROJECT, Routes
from tests.servers.programs import Redis

LOOKUP = f"{PROJECT}/online-features"
BIG = 2**63 - 1
EVERY_TYPE = {
    "text": "北京",
    "integer": BIG,
    "float": 0.1,
    "boolean": False,
    "date": "2026-01-31",
    "timestamp": "2026-01-31T09:30:00.000001Z",
    "text_list": ["a", None],
    "integer_list": [-BIG - 1],
    "float_list": [],
}


class Desk(Routes):
    def __init__(self, installation):
        super().__init__(
            installation, [*api.router.endpoints, *definitions.endpoints, *people.endpoints, *projects.endpoints]
        )

    def push(self, view, *rows):
        return self.do("POST", f"{PROJECT}/feature-views/{view}/pushes", json={"rows": rows})

    def look_up(self, features, *entities, **more):
        return self.do("POST", LOOKUP, json={"features": features, "entities": entities, **more})["rows"]


@pytest.fixture
def desk(installation):
    add_view(installation, "spend", {"total": "float"}, ttl_seconds=3600)
    return Desk(installation)


def ago(**span):
    return (utc_now() - timedelta(**span)).isoformat()


def test_missing_expired_and_null_are_told_apart(desk):
    rows = [{"customer": 1, "total": 5}, {"customer": 2, "total": None}]
    desk.push("spend", *rows, {"customer": 3, "total": 9, "at": "2020-01-01T00:00:00+01:00"})
    found = desk.look_up(["spend"], *({"customer": key, "other": "x"} for key in (1, 2, 3, 4, None, "1")))
    assert [(each["values"]["total"], each["views"]["spend"]["status"]) for each in found] == [
        (5.0, "present"),
        (None, "present"),
        (None, "expired"),
        (None, "missing"),
        (None, "missing"),
        (5.0, "present"),
    ]
    assert [each["views"]["spend"]["event_time"] for each in found[2:4]] == ["2019-12-31T23:00:00Z", None]


def test_a_value_counts_to_the_last_microsecond_of_its_time_to_live(desk, monkeypatch):
    desk.push("spend", {"customer": 1, "total": 5, "at": "2026-01-01"})
    for microsecond, status in enumerate(["present", "expired"]):
        monkeypatch.setattr(api, "utc_now", lambda late=microsecond: datetime(2026, 1, 1, 1, 0, 0, late, UTC))
        assert desk.look_up(["spend"], {"customer": 1})[0]["views"]["spend"]["status"] == status


def test_a_push_never_replaces_a_newer_row_and_says_so(desk):
    batch = [{"customer": 1, "total": total, "at": ago(minutes=40 - total)} for total in (30, 20, 10)]
    assert desk.push("spend", *batch) == {"written": 1, "superseded": 2}
    assert desk.push("spend", batch[1]) == {"written": 0, "superseded": 1}
    assert desk.look_up(["spend:total"], {"customer": 1})[0]["values"] == {"total": 30}
    assert desk.push("spend", batch[0] | {"total": 31}) == {"written": 1, "superseded": 0}


def test_every_type_comes_back_as_it_was_pushed(desk):
    add_view(desk.installation, "全部", {kind: kind for kind in EVERY_TYPE}, {"shop": "text", "item": "integer"})
    desk.push("全部", {"shop": "007", "item": BIG, **EVERY_TYPE})
    entities = [{"shop": "007", "item": str(BIG)}, {"shop": "007", "item": BIG - 1}, {"shop": 7, "item": BIG}]
    found = desk.look_up(["全部"], *entities)
    assert [each["values"] for each in found] == [EVERY_TYPE, *[dict.fromkeys(EVERY_TYPE)] * 2]


def test_a_row_may_use_the_tables_columns_and_its_time_zone(desk):
    columns = {"key_columns": ["id"], "known_column": "seen", "timezone": "Europe/Berlin"}
    add_view(desk.installation, "visits", {"total": "integer"}, **columns)
    twice = {"id": 1, "at": "2025-10-26 02:30"}
    desk.push("visits", twice | {"total": 2, "seen": "2025-10-28"}, twice | {"total": 1, "seen": "2025-10-27"})
    [found] = desk.look_up(["spend", "visits"], {"customer": 1}, full_names=True)
    assert found["values"] == {"spend__total": None, "visits__total": 2}
    assert found["views"]["visits"]["event_time"] == "2025-10-26T01:30:00Z"
    body = {"features": ["spend", "visits"], "entities": []}
    assert "full_names" in desk.refusal("POST", LOOKUP, json=body)["message"]


def test_an_unsound_row_is_named_and_nothing_is_written(desk):
    sound = {"customer": 1, "total": 1}
    for row, said in [
        ({"total": 1}, "Row 2 has no 'customer'"),
        ({"customer": 2}, "Row 2 lacks total"),
        (sound | {"totl": 1}, "has no 'totl'"),
        (sound | {"customer": None}, "a key cannot be null"),
        (sound | {"total": "1,5"}, "'total' takes a number, and \"1,5\""),
        (sound | {"total": 10**400}, "takes a number"),
        (sound | {"at": "03/04/2026"}, "takes a time such as"),
        (sound | {"at": ago(hours=-1)}, "lies in the future"),
        *((sound | {"customer": key}, "takes a whole number") for key in (1.5, True, "007", BIG + 1, 2.0**60, [1])),
    ]:
        refusal = desk.refusal("POST", f"{PROJECT}/feature-views/spend/pushes", json={"rows": [sound, row]})
        assert said in refusal["message"]
    assert desk.do("GET", f"{PROJECT}/feature-views/spend/online")["keys"] == 0


def test_a_look_up_names_what_is_wrong_with_it(desk):
    for features, entities, status, said in [
        (["spent"], [], 404, "no feature view 'spent'"),
        (["spend:sum"], [], 404, "It has: total"),
        (["spend"], [{"customer": 1}, {"id": 1}], 400, "Row 2 has no 'customer'"),
        (["spend"], [{"customer": 1}] * 1001, 400, "at most 1,000 entities"),
    ]:
        body = {"features": features, "entities": entities}
        assert said in desk.refusal("POST", LOOKUP, status, json=body)["message"]


def test_a_look_up_at_once_follows_a_change_of_its_view_or_of_the_callers_rights(desk, monkeypatch):
    monkeypatch.setattr("myapp.rest.remembering._SECONDS", 3600)
    body = {"features": ["spend"], "entities": [{"customer": 1}]}

    def status(user="admin"):
        answer = desk.request("POST", LOOKUP, user, json=body)
        return answer.json()["rows"][0]["views"]["spend"]["status"] if answer.is_success else answer.status_code

    desk.push("spend", {"customer": 1, "total": 1, "at": "2020-01-01"})
    desk.add_developer("ada")
    assert status("ada") == "expired"
    desk.do("PATCH", f"{PROJECT}/feature-views/spend", json={"ttl_seconds": None})
    assert [status(), status("ada")] == ["present", "present"]
    desk.do("DELETE", f"{PROJECT}/members/ada")
    assert [status(), status("ada")] == ["present", 404]
    desk.do("DELETE", f"/tokens/{desk.do('GET', '/tokens', user='ada')['items'][0]['id']}", user="ada")
    assert [status(), status("ada")] == ["present", 401]
    desk.do("DELETE", f"{PROJECT}/feature-views/spend")
    assert status() == 404


def test_a_look_up_does_not_wait_for_a_writer(desk):
    with desk.database.write() as session:
        session.connection()
        assert desk.look_up(["spend"], {"customer": 1})


@pytest.mark.servers
def test_a_redis_that_was_emptied_or_is_away_gives_no_false_missing(installation):
    body, state = {"features": ["spend"], "entities": [{"customer": 2}]}, f"{PROJECT}/feature-views/spend/online"
    with Redis() as server:
        settings = installation.settings.model_copy(update={"online_store_url": server.url()})
        desk = Desk(replace(installation, settings=settings))
        view, store = add_view(installation, "spend", {"total": "float"}), open_store(desk.installation)
        desk.push("spend", {"customer": 1, "total": 1})
        store.seal(shelf_of(view), store.begin(shelf_of(view)))
        with installation.database.write() as session:
            session.add(Materialization(view_id=view.id, revision=1, started_at=utc_now(), finished_at=utc_now()))
        assert desk.do("POST", LOOKUP, json=body)["rows"][0]["views"]["spend"]["status"] == "missing"
        assert desk.do("GET", state) == {"store": "redis", "keys": 1, "problem": None, "services": []}

        with closing(connect(server.url())) as client:
            client.flushall()
        assert desk.refusal("POST", LOOKUP, 503, json=body)["code"] == "online_store_emptied"
        assert "Materialise the view" in desk.do("GET", state)["problem"]
    assert "Redis, cannot be used" in desk.refusal("POST", LOOKUP, 503, json=body)["message"]
    assert desk.do("GET", state)["keys"] is None
