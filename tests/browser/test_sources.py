"""The pages of sources, on a SQLite file."""

import re

from playwright.sync_api import expect

from cubeyard import Client
from tests.data.sources.conftest import make_sqlite

MARKUP = "<img src=x onerror=alert(1)>"
ORDERS = f"""
CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT);
INSERT INTO orders VALUES (9007199254740993, '{MARKUP}'), (2, NULL);
"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def test_a_source_is_added_described_queried_and_saved_as_a_dataset(studio, tmp_path):
    studio.expect_refusal(400)
    make_sqlite(tmp_path / "shop.db", ORDERS)
    upload = {"params": {"path": "shop.db"}, "content": (tmp_path / "shop.db").read_bytes()}
    studio.server.api.put(f"/projects/{studio.project}/files/content", **upload).raise_for_status()
    page = studio.open("/sources")
    dialog = page.get_by_role("dialog")
    expect(page.get_by_text("No sources yet")).to_be_visible()
    page.get_by_role("button", name="Add source").last.click()
    for label, text in {"Name": "商店 #1", "Host": "db.example.org", "Database": "shop", "User": "reader"}.items():
        dialog.get_by_label(label, exact=True).fill(text)
    dialog.get_by_role("button", name="Test connection").click()
    expect(dialog).to_contain_text("add db.example.org:5432 to CUBEYARD_SOURCE_HOSTS")
    dialog.get_by_text("SQLite").click()
    dialog.get_by_label("File").fill("shop.db")
    dialog.get_by_role("button", name="Test connection").click()
    expect(dialog).to_contain_text("with 1 table to read")
    dialog.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="orders").click()
    page.get_by_role("button", name="Describe").click()
    dialog.get_by_label("Owner").fill("Sales")
    dialog.get_by_label("item").fill("What was sold")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Owner: Sales")).to_be_visible()
    expect(page.get_by_role("row", name="item TEXT Yes What was sold")).to_be_visible()

    page.get_by_role("button", name="Show rows").click()
    result = page.get_by_role("region", name="Result")
    expect(result.get_by_role("cell")).to_have_text(["", "1", "2", "NULL", "2", "9007199254740993", MARKUP])
    editor = page.get_by_role("textbox", name="SQL")

    def run(sql):
        editor.fill(sql)
        expect(page.get_by_role("button", name="Run", exact=True)).to_be_enabled()
        editor.press("Control+Enter")

    run("DELETE FROM orders")
    expect(page.get_by_text("DELETE is not run")).to_be_visible()
    page.get_by_role("combobox", name="Time limit").click()
    page.get_by_title("Up to 300 s").click()
    run(ENDLESS)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("admin cancelled it.")).to_be_visible()
    run("SELECT id FROM orders WHERE id > 2")
    expect(result.get_by_role("status")).to_contain_text("1 row")

    page.get_by_role("button", name="Save as dataset").click()
    dialog.get_by_label("Dataset").fill("large")
    dialog.get_by_role("button", name="Save").click()
    expect(page).to_have_url(re.compile("/datasets/large/versions/1"))
    client = Client(studio.server.url, studio.server.token, project=studio.project)
    assert client.datasets.version("large@1").rows == [{"id": 9007199254740993}]
