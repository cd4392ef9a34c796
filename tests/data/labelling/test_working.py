from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from sqlalchemy import event, insert, update

from myapp.database import utc_now
from myapp.home import open_home
from myapp.labelling.models import Claim, Item
from myapp.settings import Settings
from tests.data.labelling.workbench import Workbench, png
from tests.servers.programs import MariaDb, Postgres


def texts(count):
    return {f"{number:03}.txt": f"text {number}" for number in range(count)}


@pytest.fixture
def notes(bench):
    bench.add_developer("ana")
    bench.add_developer("bo")
    return bench.labelling("classes", texts(5))


def test_a_claim_keeps_what_one_holds_and_tops_it_up_with_what_nobody_has(bench, notes):
    assert notes.claim("ana", count=2) == [1, 2]
    assert notes.claim("bo", count=2) == [3, 4]
    notes.label(1, 1, user="ana")

    assert notes.claim("ana", count=3) == [2, 5]
    assert bench.do("POST", f"{notes.path}/claims", json={}) | {"expires_at": None} == {
        "items": [],
        "held_by_others": 4,
        "expires_at": None,
    }
    assert notes.get("/items/3")["claimed_by"] == "bo"
    bench.do("DELETE", f"{notes.path}/claims", user="bo")
    assert notes.claim() == [3]


def test_an_expired_claim_is_handed_on_and_the_later_of_two_saves_is_refused(bench, notes):
    assert notes.claim("ana") == [1]
    with bench.database.write() as session:
        session.execute(update(Claim).values(expires_at=utc_now()))

    assert notes.claim("bo") == [1]
    notes.label(1, 2, user="bo", revision=0)
    error = notes.label(1, 1, user="ana", revision=0, status=409)
    assert (error["code"], "changed by bo" in error["message"]) == ("outdated", True)
    assert notes.said()["000.txt"][1][0]["label"] == "dog"


def test_skipped_items_wait_until_they_are_reopened_and_history_leads_back(bench, notes):
    notes.skip(1, user="ana", comment="Unreadable")
    notes.label(2, 1, user="ana")

    assert notes.claim("bo") == [3]
    assert [(each["number"], each["comment"]) for each in notes.get("/history", "ana")["items"]] == [
        (2, ""),
        (1, "Unreadable"),
    ]
    assert "cannot be skipped" in notes.skip(2, status=409)["message"]
    assert bench.do("POST", f"{notes.path}/reopening")["counts"]["skipped"] == 0
    assert notes.claim("ana") == [1]


def test_a_review_accepts_corrects_or_sends_back_to_the_labeller(notes):
    notes.label(1, 1, user="bo")
    for number in (2, 3, 4):
        notes.label(number, 1, user="ana")
    assert notes.claim("bo", queue="review", count=5) == [2, 3, 4, 1]

    assert not notes.review(2, user="bo", annotations=[{"label": 1}])["corrected"]
    assert notes.review(3, user="bo", annotations=[{"label": 2}])["corrected"]
    assert "with a comment" in notes.review(4, "return", user="bo", status=400)["message"]
    notes.review(4, "return", user="bo", comment="That is a dog.")
    assert "nothing to review" in notes.review(5, user="bo", status=409)["message"]

    progress = notes.get("/progress")
    assert +Counter(progress["counts"]) == {
        "total": 5,
        "done": 3,
        "open": 1,
        "labelled": 1,
        "returned": 1,
        "accepted": 2,
    }
    assert [(each["label"], each["items"]) for each in progress["labels"]] == [(1, 2), (2, 1)]
    assert progress["people"] == [
        {"username": "ana", "labelled": 2, "returned": 1, "reviewed": 0},
        {"username": "bo", "labelled": 1, "returned": 0, "reviewed": 3},
    ]
    for query, numbers in [({"label": 2}, [3]), ({"labeller": "bo"}, [1]), ({"state": "accepted"}, [2, 3])]:
        assert [each["number"] for each in notes.get("/items", **query)["items"]] == numbers
    assert notes.claim("ana", count=2) == [4, 5]
    assert notes.label(4, 2, user="ana")["reviewer"] is None


def test_boxes_are_cut_to_the_image_and_what_is_no_box_is_refused(bench):
    pets = bench.labelling("boxes", {"a.png": png(200, 100)})

    saved = pets.label(1, {"label": 1, "box": [-10, 20.123, 50, 500]})
    assert saved["annotations"][0]["box"] == [0, 20.12, 40, 79.88]
    for annotation, cause in [
        ({"box": [200, 0, 5, 5]}, "covers nothing"),
        ({"box": [5, 5, -1, 5]}, "above 0"),
        ({"span": [0, 1]}, "has a box"),
    ]:
        assert cause in pets.label(1, {"label": 1, **annotation}, status=400)["message"]
    assert pets.label(1)["state"] == "labelled"


def test_spans_count_code_points_and_classes_are_one_unless_several_are_allowed(bench):
    names = bench.labelling("spans", {"a.txt": "😀 Bo"})
    one, many = (bench.labelling("classes", "things", name=str(each), several=each) for each in (False, True))

    assert names.label(1, {"label": 1, "span": [2, 4]})["annotations"][0]["span"] == [2, 4]
    assert "4 code points" in names.label(1, {"label": 1, "span": [3, 5]}, status=400)["message"]
    assert "exactly one class, not 2" in one.label(1, 1, 2, status=400)["message"]
    assert len(many.label(1, 1, 2, 1)["annotations"]) == 2


@pytest.mark.parametrize(
    "kind",
    [None, pytest.param(Postgres, marks=pytest.mark.servers), pytest.param(MariaDb, marks=pytest.mark.servers)],
)
def test_people_who_work_at_once_never_share_an_item_or_lose_an_edit(kind, request, home):
    if kind is None:
        return crowd(Workbench(request.getfixturevalue("installation")))
    with kind() as server, closing(open_home(Settings(home=home, database_url=server.new_url()))) as installation:
        return crowd(Workbench(installation))


def crowd(bench):
    people, together = ["ana", "bo", "cy", "di"], Barrier(4, timeout=300)
    for each in people:
        bench.add_developer(each)
    notes = bench.labelling("classes", texts(40))

    def work(user):
        together.wait()
        done = []
        while held := notes.claim(user, count=3):
            done.append(notes.label(held[0], 1, user=user, revision=0)["number"])
        together.wait()
        body = {"revision": 1, "annotations": [{"label": 2}]}
        return done, bench.request("PUT", f"{notes.path}/items/1/annotations", user=user, json=body).status_code

    with ThreadPoolExecutor(4) as pool:
        done, statuses = zip(*pool.map(work, people), strict=True)
    assert sorted(number for each in done for number in each) == list(range(1, 41))
    assert sorted(statuses) == [200, 409, 409, 409]
    assert [each["items"] for each in notes.get("/progress")["labels"]] == [39, 1]
    assert notes.export("csv")["items"] == 40


def test_claiming_and_saving_cost_the_same_among_many_items(bench, notes):
    """Counted in SQLite's own steps, which no busy machine changes."""
    if bench.database.engine.dialect.name != "sqlite":
        pytest.skip("counts the steps of SQLite")
    steps = Counter()
    event.listen(bench.database.engine, "checkout", lambda driver, *_: driver.set_progress_handler(count, 10))

    def count():
        steps["taken"] += 1

    def cost():
        steps.clear()
        notes.label(number := notes.claim("ana", count=2)[0], 1, user="ana")
        notes.get("/history", "ana")
        notes.claim("bo", queue="review")
        notes.review(number, user="bo")
        return steps["taken"]

    few = cost()
    with bench.database.write() as session:
        states = ((number, "accepted" if number % 2 else "open") for number in range(6, 20_000))
        session.execute(insert(Item), [{"labelling_id": 1, "number": n, "state": state} for n, state in states])
    assert 0 < cost() < 2 * few
