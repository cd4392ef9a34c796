"""Labelling projects from their form to their export."""

import json
import re
import sys

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.browser.labelling import at_item, at_the_end, client_of, drag_on_image, label_photos, press
from tests.browser.serving import button, open_tab
from tests.browser.studio import pick
from tests.harness import eventually

MARKUP = "<img src=x onerror=alert(1)>"
DETECTOR = """
import json, os
from http.server import BaseHTTPRequestHandler, HTTPServer

class Detector(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        boxes = [[300, 300, 900, 900], [1500, 600, 2400, 1500]]
        found = {"labels": ["cat", "puppy"], "scores": [0.87, 0.6], "boxes": boxes}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(found).encode())

    do_POST = do_GET

HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Detector).serve_forever()
"""


def upload(page, file):
    page.get_by_role("navigation", name="Navigation").get_by_role("link", name="Datasets").click()
    button(page, "Upload a dataset").first.click()
    page.get_by_role("dialog").locator("input[name=files]").set_input_files(file)
    button(page.get_by_role("dialog"), "Upload").click()
    expect(page).to_have_url(re.compile(f"/datasets/{file.stem}/versions/1"))


def test_a_csv_shows_its_statistics_and_a_drawn_box_is_in_the_coco_export(studio, tmp_path):
    (tmp_path / "prices.csv").write_text("town;price\nBonn;1,5\nKöln;2,5\nBonn;8,0\n", "utf-8-sig")
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6  # as a phone that is held upright saves it
    Image.new("RGB", (2400, 1600), "teal").save(tmp_path / "street.jpg", exif=turned)
    page = studio.open()
    dialog = page.get_by_role("dialog")

    upload(page, tmp_path / "prices.csv")
    open_tab(page, "Statistics")
    price = page.get_by_role("region", name="price", exact=True)
    expect(price).to_contain_text(re.compile(r"Minimum1\.50*Maximum8(\.0+)?Mean4"))
    expect(price.get_by_role("list").get_by_role("listitem").first).to_have_accessible_name(re.compile("1 row$"))

    upload(page, tmp_path / "street.jpg")
    button(page, "Label").click()
    dialog.get_by_role("radio", name="Boxes on images").check()
    dialog.get_by_label("Labels").fill("car\n自行车\n")
    button(dialog, "Create").click()
    button(page, "Start labelling").click()
    at_item(page, 1)
    press(page, "2")
    drag_on_image(page, (400, 600), (1200, 2100))
    press(page, "Enter")
    at_the_end(page)

    button(page, "See the progress").click()
    expect(page.get_by_text("1 of 1 done")).to_be_visible()
    button(page, "Export").click()
    button(dialog, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download annotations.json").click()
    coco = json.loads(download.value.path().read_bytes())
    [image], [found] = coco["images"], coco["annotations"]
    assert (image["width"], image["height"], found["image_id"]) == (1600, 2400, image["id"])
    assert found["bbox"] == pytest.approx([400, 600, 800, 1500], abs=4)  # one pixel of the screen
    assert {each["id"]: each["name"] for each in coco["categories"]}[found["category_id"]] == "自行车"
    page.get_by_role("link", name="street-coco@1").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("street-coco")


def test_a_table_s_labels_are_imported_edited_filtered_and_deleted(studio, tmp_path):
    studio.expect_refusal(409)
    studio.expect_refusal(404)  # a refresh may cross the deletion
    (tmp_path / "reviews.csv").write_text(f"who,said\nAda,{MARKUP}\nBo,很好\nCy,Dull\n", "utf-8")
    client = client_of(studio)
    client.datasets.upload("reviews", tmp_path / "reviews.csv")
    page = studio.open("/labelling?new=1&dataset=reviews@1")
    dialog, rows = page.get_by_role("dialog"), page.locator("tr[data-row-key]")
    expect(dialog.get_by_role("radio")).to_have_count(2)
    pick(dialog.get_by_label("Text column"), "said")
    dialog.get_by_label("Name").fill("评论 #1")
    dialog.get_by_label("Labels").fill("good\ngood")
    button(dialog, "Create").click()
    expect(dialog.get_by_label("Labels")).to_have_accessible_description(re.compile("already"))
    dialog.get_by_label("Labels").fill("good")
    button(dialog, "Create").click()
    expect(rows).to_contain_text([MARKUP, "很好", "Dull"])

    (tmp_path / "labels.csv").write_text("row,label\n2,good\n3,bad\n9,bad\n")
    button(page, "Import").click()
    dialog.locator("input[type=file]").set_input_files(tmp_path / "labels.csv")
    button(dialog, "Import").click()
    expect(page.get_by_role("alert")).to_contain_text(["Imported the labels of 2 items.New labels: bad.", "line 4"])

    button(page, "Edit bad").click()
    dialog.get_by_label("Name").fill(MARKUP)
    dialog.get_by_label("Key").fill("B")
    button(dialog, "Save").click()
    renamed = page.get_by_role("table", name="Labels").get_by_role("row").filter(has_text=MARKUP)
    expect(renamed.get_by_role("cell").first).to_have_text("b")
    expect(button(renamed, f"Remove {MARKUP}")).to_be_disabled()
    renamed.get_by_role("link", name="1").click()
    expect(page).to_have_url(re.compile("label=2"))
    page.reload()
    expect(rows).to_have_text([re.compile(f"^3Dull{re.escape(MARKUP)}Labelled")])

    button(page, "More").click()
    page.get_by_role("menuitem", name="Delete").click()
    button(dialog, "Delete").click()
    expect(page.get_by_text("No labelling projects yet")).to_be_visible()


def test_a_model_s_boxes_are_marked_as_the_model_s_until_a_person_changes_them(studio, rig, tmp_path):
    rig.create("finder", command=[sys.executable, "-S", "-c", DETECTOR]).rolled_out(1)
    photos = label_photos(studio, tmp_path, 1)
    page = studio.open("/labelling/photos")
    dialog, boxes = page.get_by_role("dialog"), page.get_by_role("list", name="Boxes").get_by_role("listitem")
    button(page, "Pre-label").click()
    pick(dialog.get_by_label("Service", exact=True), "finder")
    dialog.get_by_text("Other names and path").click()
    dialog.get_by_label("The model's names").fill("puppy = dog")
    button(dialog, "Pre-label").click()
    expect(page.get_by_text("The model labelled one item.")).to_be_visible()
    expect(page.get_by_text("0 of 1 done")).to_be_visible()

    button(page, "Start labelling").click()
    at_item(page, 1)
    expect(page.get_by_text("Suggested by a model: finder")).to_be_visible()
    expect(boxes).to_contain_text(["cat87%", "dog60%"])
    press(page, "[", "Alt+ArrowRight")
    expect(boxes.get_by_label("By a model, not confirmed")).to_have_count(1)
    press(page, "Enter")
    at_the_end(page)
    stored = [(each["label"], each["source"], each["box"][0]) for each in photos.item(1).annotations]
    assert stored == [("cat", "confirmed", 300), ("dog", "person", 1501)]


def test_every_place_of_the_navigation_is_in_sight_on_a_laptop(studio):
    studio.page.set_viewport_size({"width": 1366, "height": 720})
    last = studio.open("/labelling").get_by_role("navigation", name="Navigation").get_by_role("link", name="Audit log")
    expect(last).to_be_in_viewport(ratio=0.99)
    studio.page.set_viewport_size({"width": 1100, "height": 720})
    expect(studio.page.locator("[data-narrow=true]")).to_be_visible()
    expect(last).to_be_in_viewport(ratio=0.99)


def test_a_comment_that_is_typed_at_once_sends_the_item_back_and_does_not_label_it(studio, tmp_path):
    photos = label_photos(studio, tmp_path, 1, "classes")
    photos.item(1).label("cat")
    page = studio.open("/labelling/photos/work")
    page.get_by_title("Review").click()
    at_item(page, 1)

    press(page, "Shift+Enter")
    expect(page.get_by_role("dialog").get_by_label("Comment")).to_be_focused()
    page.keyboard.type("It is 2")
    press(page, "Enter")

    at_the_end(page)
    eventually(lambda: photos.item(1).state == "returned", "the item to be sent back")
    assert [each["label"] for each in photos.item(1).annotations] == ["cat"]
