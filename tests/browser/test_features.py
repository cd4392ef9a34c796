"""The pages of the feature store."""

import re

from playwright.sync_api import expect

from cubeyard.client import Client
from tests.browser.studio import pick
from tests.serving.samples import linear_onnx

BIG = "9007199254740993"
HISTORY = f"id,day,spend,visits,note\n{BIG},2025-01-01,1.5,1,old\n{BIG},2025-01-05,9.5,{BIG},<b>new</b>\n"


def upload(studio, folder, name, text):
    (file := folder / f"{name}.csv").write_text(text)
    client = Client(studio.server.url, studio.server.token, project=studio.project)
    client.datasets.upload(name, file)
    return client


def look_up(page, key):
    page.get_by_role("form", name="Look up").get_by_label("customer").fill(key)
    page.keyboard.press("Enter")


def test_a_view_is_defined_materialised_looked_up_and_joined(studio, tmp_path):
    upload(studio, tmp_path, "history", HISTORY)
    client = upload(studio, tmp_path, "labels", f"customer,day,left\n{BIG},2025-01-02,yes\n")
    page = studio.open("/features")
    dialog = page.get_by_role("dialog", name="New feature view")
    expect(page.get_by_text("No feature views yet")).to_be_visible()
    page.get_by_role("button", name="New feature view").last.click()
    dialog.get_by_label("Name", exact=True).fill("消费 #1")
    dialog.get_by_role("button", name="New entity").click()
    entity = page.get_by_role("dialog", name="New entity")
    entity.get_by_label("Name", exact=True).fill("buyer")
    entity.get_by_label("Key 1", exact=True).fill("customer")
    entity.get_by_role("button", name="Create").click()
    expect(entity).to_have_count(0)
    pick(dialog.get_by_label("Dataset", exact=True), "history@latest")
    pick(dialog.get_by_label("Column of customer"), re.compile("^id$"))
    dialog.get_by_role("button", name="Create").click()

    expect(page.get_by_role("heading", name="消费 #1")).to_be_visible()
    expect(page.get_by_text("Never materialised", exact=True)).to_be_visible()
    page.get_by_role("button", name="Materialise now").click()
    expect(page.get_by_text("Fresh", exact=True)).to_be_visible()
    expect(page.get_by_role("table").last.get_by_role("link")).to_have_attribute("href", re.compile("/runs/"))
    look_up(page, BIG)
    expect(page.get_by_role("table").first.locator("code")).to_have_text(["9.5", BIG, "<b>new</b>"])
    look_up(page, "9007199254740992")
    expect(page.get_by_text("This key has no value.")).to_be_visible()

    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Schedule and time to live").click()
    page.get_by_role("dialog").get_by_label("Time to live").fill("1440")
    page.get_by_role("dialog").get_by_label("Schedule").fill("0 0 29 2 *")
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="0 0 29 2 *")).to_be_visible()
    look_up(page, BIG)
    expect(page.get_by_text(re.compile("Its value of .* has expired"))).to_be_visible()

    page.get_by_role("button", name="Make a training set").click()
    page.get_by_label("Dataset to make").fill("training")
    pick(page.get_by_role("dialog").get_by_label("Rows"), "labels@1")
    page.get_by_role("dialog").get_by_role("button", name="Create").click()
    page.wait_for_url(re.compile("/datasets/training/versions/1"))
    assert [(row["spend"], row["note"]) for row in client.datasets.version("training@1").rows] == [(1.5, "old")]


def test_a_training_set_starts_in_the_zone_of_its_view(studio, tmp_path):
    client = upload(studio, tmp_path, "history", HISTORY)
    client.features.create_entity("buyer", {"id": "integer"})
    client.features.create_view("stats", entity="buyer", dataset="history", time_column="day", timezone="Asia/Tokyo")

    page = studio.open("/features/stats")
    page.get_by_role("button", name="Make a training set").click()
    pick(page.get_by_role("dialog").get_by_label("Rows"), "history@1")
    expect(page.get_by_role("dialog").get_by_text("Asia/Tokyo")).to_be_visible()


def test_a_service_is_given_features_and_the_playground_asks_by_key(studio, rig, tmp_path):
    client = upload(studio, tmp_path, "history", HISTORY)
    client.features.create_entity("buyer", {"id": "integer"})
    client.features.create_view("stats", entity="buyer", dataset="history", time_column="day")
    client.features.push("stats", {"id": 1, "spend": 617.25, "visits": 1, "note": None})
    served = rig.serve("doubling", model=rig.register("double", linear_onnx(tmp_path / "model.onnx", width=1)))

    page = studio.open("/services/doubling")
    page.get_by_role("button", name="Deploy").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("More settings").click()
    pick(dialog.get_by_label("Features to look up"), "stats:spend")
    dialog.get_by_text("More settings").click()
    dialog.get_by_role("button", name="Deploy", exact=True).click()
    expect(dialog).to_have_count(0)
    served.rolled_out(2)

    studio.open("/services/doubling?tab=playground&ask=2")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("1234.5").first).to_be_visible()

    studio.open("/features/stats")
    expect(page.get_by_role("link", name="doubling")).to_be_visible()
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Delete").click()
    studio.expect_refusal(409)
    dialog.get_by_role("button", name="Delete").click()
    expect(dialog.get_by_role("alert")).to_contain_text("doubling (revision 2)")
