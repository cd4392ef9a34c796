"""The pages of datasets."""

import re

from playwright.sync_api import expect

from tests.data.datasets.store import picture

MARKUP = "<img src=x onerror=alert(1)>"
SALES = (
    "customer;day;amount;visits;note\r\n"
    f"00123;03/04/2025;1,5;9007199254740993;{MARKUP}\r\n"
    "00124;05/06/2025;2,5;1;Köln\r\n"
    "00125;07/08/2025;2;2;Köln;one too many\r\n"
    "00126;09/10/2025;8;3;\r\n"
)


def choose(page, what, path):
    page.get_by_role("dialog").locator(f"input[name={what}]").set_input_files(path)


def upload(page):
    page.get_by_role("dialog").get_by_role("button", name="Upload", exact=True).click()


def test_a_csv_is_uploaded_its_questions_are_answered_and_its_statistics_show(studio, tmp_path):
    (file := tmp_path / "销售 #1.csv").write_bytes(SALES.encode("cp1252"))
    page, parts = studio.open("/datasets"), []
    page.on("request", lambda request: request.method == "PUT" and parts.append(request.url))
    dialog = page.get_by_role("dialog")
    expect(page.get_by_text("No datasets yet")).to_be_visible()
    page.get_by_role("button", name="Upload a dataset").last.click()
    choose(page, "files", file)
    expect(dialog.get_by_label("Name", exact=True)).to_have_value("销售 #1")
    expect(dialog.locator("input[name=files]")).to_be_hidden()
    upload(page)
    expect(dialog.get_by_role("alert")).to_contain_text(re.compile("line 4", re.IGNORECASE))
    dialog.get_by_role("button", name=re.compile("skip", re.IGNORECASE)).click()
    expect(dialog.get_by_role("alert")).to_contain_text("03/04/2025")
    dialog.get_by_role("button", name=re.compile("day first", re.IGNORECASE)).click()

    first_row = page.get_by_role("group", name="Preview").get_by_role("row").nth(1).get_by_role("cell")
    expect(first_row).to_have_text(["1", "00123", "2025-04-03", "1.5", "9007199254740993", MARKUP])
    expect(page.get_by_text("1 malformed row was left out")).to_be_visible()
    assert len(parts) == 1
    page.get_by_role("tab", name="Statistics").click()
    amount = page.get_by_role("region", name="amount")
    for fact in ("Minimum1.5", "Maximum8", "Mean4", "Missing0"):
        expect(amount).to_contain_text(fact)
    bins = amount.get_by_role("list", name="Histogram of amount").get_by_role("listitem")
    assert sum(int(re.search(r": (\d+) row", each.get_attribute("title"))[1]) for each in bins.all()) == 3
    expect(page.get_by_role("region", name="visits")).to_contain_text("Maximum9007199254740993")
    expect(page.get_by_role("region", name="note")).to_contain_text("Missing1 (33.3%)")

    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="CSV").click()
    assert '"00124",2025-06-05,2.5,1,"Köln"' in download.value.path().read_text()


def test_a_folder_outlasts_a_lost_connection_and_a_reload_and_becomes_a_gallery(studio, tmp_path):
    (folder := tmp_path / "pets" / "cats").mkdir(parents=True)
    (folder / "a.png").write_bytes(picture((640, 480)))
    (folder / "b.txt").write_text(MARKUP)
    (folder / "long.bin").write_bytes(bytes(9 * 2**20))
    studio.expect_error("net::ERR_")
    page, parts = studio.open("/datasets"), []
    dialog = page.get_by_role("dialog")
    page.route(re.compile("/parts/1"), lambda route: route.abort())
    page.get_by_role("button", name="Upload a dataset").first.click()
    choose(page, "folder", folder.parent)
    with page.expect_response(re.compile("/parts/0")):
        upload(page)
    expect(dialog).to_contain_text("Connection lost")
    page.reload()
    page.unroute_all()

    page.route(re.compile("/parts/1"), lambda route: route.abort(), times=1)
    page.on("request", lambda request: request.method == "PUT" and parts.append(request.url.split("/")[-1][0]))
    expect(page.get_by_role("list", name="Unfinished uploads")).to_contain_text("50% of 9.0 MiB has arrived")
    page.get_by_role("button", name="Resume").click()
    choose(page, "folder", folder.parent)
    upload(page)
    expect(page.get_by_role("button", name="cats/a.png").locator("img")).to_have_js_property("naturalWidth", 320)
    assert parts == ["1", "1"]
    expect(page.get_by_text("Upload of pets")).to_be_visible()

    page.get_by_role("button", name="cats/a.png").click()
    expect(dialog.get_by_role("img", name="cats/a.png")).to_have_js_property("naturalWidth", 640)
    dialog.get_by_role("button", name="Next").press("ArrowRight")
    expect(dialog).to_contain_text(MARKUP)
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="Files").click()
    page.get_by_role("checkbox", name="cats/long.bin").click()
    page.get_by_role("button", name="Make a version without them").click()
    expect(page).to_have_url(re.compile("/pets/versions/2"))
    expect(page.get_by_role("link", name=re.compile("^cats"))).to_have_text(["cats/a.png", "cats/b.txt"])
    page.get_by_role("tab", name="Versions").click()
    page.get_by_role("button", name="Actions of pets@2").click()
    page.get_by_role("menuitem", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.locator("tr[data-row-key]")).to_have_text([re.compile("^v1shown here")])
    page.get_by_role("button", name="Label").click()
    expect(page).to_have_url(re.compile("/labelling.*dataset=pets%401"))
