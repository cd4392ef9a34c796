"""The workbench: its editors, its queue and its review."""

import uuid
import wave
from contextlib import closing

import pytest
from playwright.sync_api import expect
from sqlalchemy import update
from werkzeug.security import generate_password_hash

from myapp.accounts.models import User
from myapp.home import open_home
from myapp.settings import Settings
from tests.browser.labelling import (
    at_item,
    at_the_end,
    drag_on_image,
    drag_over,
    label_files,
    label_photos,
    label_texts,
    on_screen,
    press,
)
from tests.browser.serving import button
from tests.harness import eventually
from tests.platform.conftest import add_user


@pytest.fixture
def colleague(studio, new_window):
    """A window of a developer of the project, whose username is its `name`."""
    window = new_window()
    window.name, password = uuid.uuid4().hex[:8], uuid.uuid4().hex
    with closing(open_home(Settings(home=studio.server.cli.home))) as home, home.database.write() as session:
        quick_hash = generate_password_hash(password, "pbkdf2:sha256:1")
        session.execute(update(User).filter_by(id=add_user(session, window.name).id).values(password=quick_hash))
    studio.api.put(f"/projects/{studio.project}/members/{window.name}", json={"role": "developer"}).raise_for_status()
    window.sign_in(window.name, password)
    return window


def labels_of(labelling):
    return [" ".join(each["label"] for each in item.annotations) for item in labelling.items()]


def test_boxes_are_edited_by_pointer_and_by_keys_in_the_image_s_pixels(studio, tmp_path):
    photos = label_photos(studio, tmp_path, 2)
    page = studio.open("/labelling/photos/work")
    boxes = page.get_by_role("list", name="Boxes").get_by_role("listitem")
    at_item(page, 1)
    drag_on_image(page, (2000, 1500), (500, 500))
    page.mouse.click(*on_screen(page, 600, 600))
    drag_on_image(page, (1000, 1000), (1300, 900))
    drag_on_image(page, (2300, 1400), (3050, 1700))  # a corner, to beyond the image
    press(page, "Escape", "+", "+")
    page.get_by_role("group", name="Labels").get_by_role("button", name="dog").click()
    drag_on_image(page, (1400, 900), (1600, 1100))
    press(page, "[", "Delete")
    expect(boxes).to_have_count(1)
    press(page, "Control+z", "Enter")

    at_item(page, 2)
    press(page, "Space")
    expect(boxes).to_have_text(["dog1000, 667 · 1000 × 666"])
    press(page, "Alt+ArrowLeft", "Alt+ArrowDown", "Alt+Shift+ArrowRight", "1", "Enter")
    at_the_end(page)
    assert [(each["label"], each["box"]) for each in photos.item(1).annotations] == [
        ("cat", pytest.approx([800, 400, 2200, 1300], abs=9)),  # each drag may be a pixel of the screen off
        ("dog", pytest.approx([1400, 900, 200, 200], abs=3)),
    ]
    assert photos.item(2).annotations == [{"label": "cat", "box": [999, 668, 1001, 666], "source": "person"}]


def test_spans_overlap_and_count_code_points(studio, tmp_path):
    text = "👩‍🔬 𠮷田 said:\r\nthe Bank of China opens in 北京 <b>today</b>"
    texts = label_texts(studio, tmp_path, [text], "spans", ("name", "place"))
    page = studio.open("/labelling/texts/work")
    at_item(page, 1)
    drag_over(page, " Bank of China ")
    press(page, "2")
    drag_over(page, "China opens")
    drag_over(page, "北京")
    press(page, "ArrowRight", "Alt+ArrowRight", "Alt+Shift+ArrowRight", "1")
    press(page, "Escape", "]", "]", "Shift+ArrowLeft")
    expect(page.locator("[data-passage]")).to_have_js_property("textContent", text)
    press(page, "Enter")
    at_the_end(page)
    found = {text[slice(*each["span"])]: each["label"] for each in texts.item(1).annotations}
    assert found == {"Bank of China": "name", "China": "place", "北京": "place", "𠮷田": "name"}


def test_space_plays_a_sound_which_gets_several_classes(studio, tmp_path):
    with wave.open(str(tmp_path / "dawn.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * 300)
    sounds = label_files(studio, tmp_path, "sounds", "classes", ("wren", "rook", "鸽子"), several=True)
    page = studio.open("/labelling/sounds/work")
    at_item(page, 1)
    press(page, "Space")
    expect(page.locator("audio")).not_to_have_js_property("currentTime", 0)
    press(page, "Space")
    expect(page.locator("audio")).to_have_js_property("paused", True)
    press(page, "1", "2", "1", "/")
    page.get_by_label("Find a label").fill("鸽")
    press(page, "Enter")
    at_item(page, 1)
    press(page, "Enter")
    at_the_end(page)
    assert labels_of(sounds) == ["rook 鸽子"]


def test_two_people_get_different_items_and_one_reviews_the_other_s(studio, colleague, tmp_path):
    texts = label_texts(studio, tmp_path, [f"Text {number}" for number in range(7)])
    mine = studio.open("/labelling/texts/work")
    at_item(mine, 1)
    theirs = colleague.open("/labelling/texts/work")
    for number in (5, 6, 7):
        at_item(theirs, number)
        press(theirs, "1", "Enter")
    expect(theirs.get_by_text("Others have the last 4 items in hand.")).to_be_visible()

    mine.get_by_title("Review").click()
    at_item(mine, 5)
    expect(mine.get_by_text(f"Labelled by {colleague.name}")).to_be_visible()
    press(mine, "Enter")
    at_item(mine, 6)
    press(mine, "2")
    button(mine, "Correct and accept").click()
    at_item(mine, 7)
    press(mine, "Shift+Enter")
    mine.get_by_role("dialog").get_by_label("Comment").fill("It is <i>irony</i>.")
    press(mine, "Enter")
    at_the_end(mine)
    assert [item.state for item in texts.items()][4:] == ["accepted", "accepted", "returned"]

    button(theirs, "Look again").click()
    at_item(theirs, 7)
    expect(theirs.get_by_role("region", name="Comment")).to_contain_text("It is <i>irony</i>.")
    press(theirs, "2", "Enter")
    at_item(theirs, 1)
    eventually(lambda: labels_of(texts)[4:] == ["good", "bad", "bad"], "the mended label")

    studio.api.put(f"/projects/{studio.project}/members/{colleague.name}", json={"role": "viewer"})
    colleague.expect_refusal(403)
    colleague.open("/labelling/texts?state=accepted").get_by_role("link", name="Text 5").click()
    at_item(theirs, 6)
    expect(theirs.get_by_text("Corrected by admin")).to_be_visible()
    expect(theirs.get_by_role("button", name="bad", pressed=True)).to_be_disabled()
    expect(button(theirs, "Accept")).to_have_count(0)


def test_work_goes_on_without_waiting_and_is_never_lost_in_silence(studio, tmp_path):
    studio.expect_refusal(409)
    studio.expect_error("ERR_FAILED")
    texts = label_texts(studio, tmp_path, ["One", "Two", "Three"])
    page = studio.open("/labelling/texts/work")
    at_item(page, 1)
    press(page, "Enter")  # without a label, which leaves it in hand
    at_item(page, 1)

    page.route("**/annotations", lambda route: route.abort())
    press(page, "1", "Enter")
    at_item(page, 2)
    unsaved = page.get_by_role("region", name="About item 1")
    expect(unsaved).to_contain_text("Your work on item 1 is not saved. The server does not answer.")
    page.get_by_role("link", name="texts").click()
    button(page.get_by_role("dialog"), "Keep editing").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.unroute("**/annotations")
    # The claim that follows the saving must have been answered before someone else takes item 2.
    with page.expect_response(lambda answer: '"count":4' in (answer.request.post_data or "")):
        button(unsaved, "Try again").click()

    texts.item(2).label("good")
    at_item(page, 2)
    press(page, "2", "Enter")
    conflict = page.get_by_role("region", name="About item 2")
    expect(conflict).to_contain_text("It was changed by admin while you had it open.")
    assert labels_of(texts) == ["good", "good", ""]
    button(conflict, "Save mine instead").click()

    at_item(page, 3)
    press(page, "2", ".")
    at_the_end(page)
    expect(page.get_by_role("region", name="About item 3")).to_contain_text("has changes that are not submitted")
    press(page, ",")
    at_item(page, 3)
    press(page, "Enter")
    at_the_end(page)
    assert labels_of(texts) == ["good", "bad", "bad"]
