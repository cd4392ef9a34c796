import re

from playwright.sync_api import expect

from tests.browser.editing import Editor

DROP = """(zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of files) dataTransfer.items.add(new File([content], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def row(page, name):
    return page.get_by_role("row").filter(has_text=name)


def test_files_are_dropped_previewed_replaced_renamed_and_deleted(studio):
    files = f"/projects/{studio.project}/files"
    studio.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page = studio.open("/files")
    page.get_by_role("button", name="New folder").click()
    page.get_by_role("dialog").get_by_label("Name").fill("数据 #1")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="数据 #1").click()
    empty = page.get_by_text("This folder is empty")
    empty.evaluate(DROP, [["a&b.csv", "id,note\n3544790567247868102,<img src=x>\n"], ["notes.md", "# Old"]])
    page.get_by_role("link", name="a&b.csv").click()
    page.reload()
    drawer = page.get_by_role("dialog")
    expect(drawer.get_by_role("row").last).to_have_text("13544790567247868102<img src=x>")
    drawer.get_by_role("button", name="Copy path").click()
    assert page.evaluate("navigator.clipboard.readText()") == "/workspaces/shared/数据 #1/a&b.csv"
    with page.expect_download() as download:
        drawer.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "a&b.csv"
    drawer.get_by_role("button", name="Close").click()

    row(page, "notes.md").evaluate(DROP, [["notes.md", "# Newer"]])
    uploads = page.get_by_role("region", name="Uploads")
    uploads.get_by_role("button", name="Replace").click()
    expect(row(page, "notes.md")).to_contain_text("7 B")
    assert studio.api.get(f"{files}/content", params={"path": "数据 #1/notes.md"}).text == "# Newer"

    held = []
    page.route(re.compile(r"/content\?.*slow"), lambda route: held.append(route))
    with page.expect_request(re.compile("slow")):
        row(page, "notes.md").evaluate(DROP, [["slow.bin", "x"]])
    with page.expect_event("requestfailed", lambda request: "slow" in request.url):
        uploads.get_by_role("button", name="Cancel slow.bin").click()

    studio.expect_refusal(409)
    row(page, "notes.md").get_by_role("button", name="Rename or move").click()
    (field := page.get_by_label("New path")).fill("数据 #1/a&b.csv")
    field.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("exists already")
    expect(field).to_have_value("数据 #1/a&b.csv")
    field.fill("README.md")
    field.press("Enter")
    expect(row(page, "notes.md")).to_have_count(0)
    page.get_by_role("navigation", name="Current folder").get_by_role("button", name="Shared").click()
    row(page, "数据 #1").get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [entry["name"] for entry in studio.api.get(files).json()["items"]] == ["README.md"]

    page.get_by_role("tab", name="Object storage").click()
    expect(page.get_by_role("button", name="Upload", exact=True)).to_be_disabled()
    page.get_by_role("link", name="artifacts").click()
    empty.evaluate(DROP, [["model.json", '{"seed":3544790567247868102}']])
    page.get_by_role("link", name="model.json").click()
    expect(page.get_by_role("dialog")).to_contain_text('"seed": 3544790567247868102')


def test_a_secret_is_added_refused_at_its_field_and_deleted(studio):
    studio.expect_refusal(400)
    page = studio.open("/secrets")
    page.get_by_role("button", name="Add a secret").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("LD_PRELOAD")
    dialog.get_by_label("Value").fill("1234")
    expect(dialog).to_contain_text("cannot be masked")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_contain_text("LD_ are reserved")
    expect(dialog.get_by_label("Value")).to_have_value("1234")
    dialog.get_by_label("Name").fill("DB_PASSWORD")
    dialog.get_by_role("button", name="Save").click()
    expect(row(page, "DB_PASSWORD")).to_contain_text("Not masked")
    row(page, "DB_PASSWORD").get_by_role("button", name="Replace value").click()
    dialog.get_by_label("Value", exact=True).fill("first line\nsecond line")
    dialog.get_by_role("button", name="Save").click()
    expect(row(page, "DB_PASSWORD")).not_to_contain_text("Not masked")
    expect(dialog).to_have_count(0)
    assert "second line" not in page.content()
    row(page, "DB_PASSWORD").get_by_role("button", name="Delete").click()
    page.get_by_role("tooltip").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No secrets yet")).to_be_visible()
    assert studio.api.get(f"/projects/{studio.project}/secrets").json()["items"] == []


def test_a_path_is_browsed_for_and_a_secret_added_without_leaving_the_editor(studio):
    studio.api.put(f"/projects/{studio.project}/files/content?path=data/old.csv", content="a").raise_for_status()
    page = studio.open("/pipelines/new/edit")
    editor, dialog = Editor(page), page.get_by_role("dialog")
    editor.add("download", 200, 160)
    editor.field("arguments.path").get_by_role("button", name="Browse").click()
    dialog.get_by_role("button", name="data", exact=True).click()
    dialog.get_by_role("button", name="old.csv").evaluate(DROP, [["训练.csv", "a,b"]])
    dialog.get_by_role("button", name="训练.csv 3 B").click()
    page.keyboard.press("Delete")
    dialog.get_by_role("button", name="Choose this file").click()
    expect(editor.field("arguments.path").get_by_role("textbox")).to_have_value("/workspaces/shared/data/训练.csv")
    editor.field("arguments.token").get_by_role("button", name="Add a secret").click()
    dialog.get_by_label("Name").fill("API_TOKEN")
    dialog.get_by_label("Value").fill("long enough")
    dialog.get_by_role("button", name="Save").click()
    expect(editor.field("arguments.token")).to_contain_text("API_TOKEN")
