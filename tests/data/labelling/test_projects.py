import io

import pytest
from PIL import Image
from sqlalchemy import delete, func, select, update

from myapp.labelling.listing import MAX_TEXT
from myapp.labelling.models import Claim, Item, LabellingProject, LabelUse
from tests.data.labelling.workbench import ALL, png
from tests.routes import PROJECT

TABLE = {"reviews.csv": 'title,body,stars\nA,"Fine,\nreally",5\nB,,1\nC,😀 good,4\n'}


def test_images_are_items_with_the_size_in_which_they_are_shown(bench):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (200, 100)).save(turned := io.BytesIO(), "JPEG", exif=exif)
    pets = bench.labelling("classes", {"a/猫 #1.png": png(), "b.jpg": turned.getvalue(), "a.txt": "x", "b.txt": "y"})

    items = pets.get("/items")["items"]
    assert [(each["path"], each["width"], each["height"]) for each in items] == [
        ("a/猫 #1.png", 200, 100),
        ("b.jpg", 100, 200),
    ]
    assert bench.request("GET", items[0]["url"].removeprefix("/api/v1")).content == png()
    assert pets.get()["ready"]


def test_texts_come_from_files_in_any_encoding_and_those_that_cannot_be_items_are_named(bench):
    chinese = "今天天气很好，我们去公园散步。"
    files = {"a.txt": chinese.encode("gbk"), "b.txt": "Zoë\r\n".encode("utf-16"), "c.txt": " \n"}
    notes = bench.labelling("spans", files | {"d.txt": "x" * (MAX_TEXT + 1), "e.txt": "é" * MAX_TEXT})

    assert [notes.get(f"/items/{number}")["text"] for number in (1, 2, 5)] == [chinese, "Zoë\r\n", "é" * MAX_TEXT]
    assert notes.get()["left_out"] == ["c.txt: It has no text.", "d.txt: Its text is longer than 100,000 characters."]


def test_a_column_gives_items_that_are_numbered_by_their_rows(bench):
    reviews = bench.labelling("classes", TABLE, text_column="body")

    items = reviews.get("/items")["items"]
    assert [(each["number"], each["text"]) for each in items] == [(1, "Fine,\nreally"), (3, "😀 good")]
    assert reviews.get()["left_out"] == ["Row 2: It has no text."]


def test_a_listing_that_was_cut_short_goes_on_and_doubles_nothing(bench):
    notes = bench.labelling("classes", {f"{each}.txt": "text" for each in "abc"})
    with bench.database.write() as session:
        session.execute(delete(Item).filter_by(number=3))
        session.execute(update(LabellingProject).values(item_count=None))

    assert "not listed yet" in bench.refusal("POST", f"{notes.path}/claims", 409, json={})["message"]
    assert bench.operate(f"{notes.path}/listing") == {"items": 3}
    assert notes.claim(count=5) == [1, 2, 3]


def test_what_cannot_be_labelled_is_refused_with_its_field(bench):
    bench.dataset(TABLE)
    for body, field, cause in [
        ({"task": "boxes"}, "dataset", "has no image to label"),
        ({"task": "spans", "medium": "audio"}, "dataset", "no spans on audio"),
        ({}, "text_column", "Those that hold text: title, body."),
        ({"text_column": "stars"}, "text_column", "Those that hold text"),
        ({"text_column": "body", "labels": [{"name": "a\nb"}]}, "labels", "line breaks"),
        ({"text_column": "body", "labels": [{"name": "a"}, {"name": "a"}]}, "labels", "already a label"),
    ]:
        response = bench.request("POST", ALL, json={"name": "x", "dataset": "things", "task": "classes", **body})
        error = response.json()["error"]
        assert cause in error["message"]
        assert error["problems"][0]["path"] == ["body", field]
    assert bench.do("GET", ALL)["items"] == []


@pytest.fixture
def pets(bench):
    return bench.labelling("classes", {"a.png": png(), "b.png": png()})


def test_labels_are_added_and_renamed_without_losing_work(bench, pets):
    pets.label(1, 1)
    bench.do("POST", f"{pets.path}/labels", json={"name": "bird"})
    changed = bench.do("PATCH", f"{pets.path}/labels/1", json={"name": "猫", "colour": "#ABCDEF", "key": "m"})

    assert [(each["name"], each["key"]) for each in changed["labels"]] == [("猫", "m"), ("dog", "2"), ("bird", "3")]
    assert pets.said() == {"a.png": ("labelled", [{"label": "猫", "source": "person"}])}
    assert (
        "that of the label '猫'" in bench.refusal("PATCH", f"{pets.path}/labels/2", 409, json={"key": "m"})["message"]
    )


def test_only_an_unused_label_can_be_removed_and_its_id_is_never_given_again(bench, pets):
    pets.label(1, 1)

    assert "is on 1 item" in bench.refusal("DELETE", f"{pets.path}/labels/1", 409)["message"]
    bench.do("DELETE", f"{pets.path}/labels/2")
    assert bench.do("POST", f"{pets.path}/labels", json={"name": "bird"})["labels"][-1]["id"] == 3
    assert "may have been removed" in pets.label(2, 2, status=400)["message"]


def test_its_version_stays_until_the_labelling_project_is_deleted(bench, pets):
    pets.label(1, 1)
    pets.claim()

    assert "labelling project pets" in bench.refusal("DELETE", f"{PROJECT}/datasets/things", 409)["message"]
    bench.do("DELETE", pets.path)
    bench.do("DELETE", f"{PROJECT}/datasets/things")
    with bench.database.read() as session:
        assert [session.scalar(select(func.count()).select_from(each)) for each in (Item, LabelUse, Claim)] == [0, 0, 0]
