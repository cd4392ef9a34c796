"""Results on a run's page, the list of runs, experiments and comparing."""

import csv
import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.api.conftest import finished, submit
from tests.api.workflows import approval, echoing
from tests.results.samples import inline, metrics_file, trial

LONG = "3544790567247868102"
MARKUP = "<img src=x onerror=alert(1)>"
PROBING_PAGE = """<body><script>
  function note(text) { document.body.append(text + ";"); }
  try { document.cookie; note("cookies read"); } catch { note("no cookies"); }
  fetch("/api/v1/me").then(() => note("fetched"), () => note("no network"));
</script>"""


def test_results_are_drawn_and_a_task_s_html_is_confined(studio):
    outputs = [
        inline("confusion_matrix", f"猫,猫,3\n猫,{MARKUP},1\n{MARKUP},{MARKUP},4", labels=["猫", MARKUP]),
        inline("roc", "0,1,0.5", title="perfect"),
        inline("roc", "0.5,0.5,0.5", title="chance"),
        inline("roc", "0,many,1"),
        inline("table", f"{LONG},{MARKUP}", header=["id", "note"]),
        inline("markdown", f"**bold** {MARKUP}"),
        inline("web-app", PROBING_PAGE, title="Probe"),
    ]
    run = submit(studio.api, trial({}, metrics_file(seed=int(LONG)), outputs), project=studio.project)
    finished(studio.api, run)
    studio.expect_error("Content Security Policy")
    page = studio.open(f"{run}?tab=results")

    expect(page.get_by_role("definition").filter(has_text=LONG)).to_be_visible()
    matrix = page.get_by_role("table", name="Confusion matrix")
    expect(matrix.locator("tbody td")).to_have_text(["3", "1", "0", "4"])
    page.get_by_text("% of row").click()
    expect(matrix.locator("tbody td")).to_have_text(["75%", "25%", "0%", "100%"])
    expect(page.get_by_role("img", name="perfect AUC 1.0000; chance AUC 0.5000")).to_be_visible()
    expect(page.get_by_text("the tpr 'many' is not a finite number")).to_be_visible()
    for card in ("Table", "Notes"):
        expect(page.get_by_role("region", name=card, exact=True)).to_contain_text(MARKUP)
    frame = page.locator("iframe[title=Probe]")
    frame.scroll_into_view_if_needed()
    expect(frame.content_frame.locator("body")).to_contain_text("no cookies;no network;", use_inner_text=True)
    page.goto(frame.get_attribute("src"))
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("no cookies;no network;", use_inner_text=True)


def test_runs_are_filtered_moved_stopped_and_compared(studio):
    api, project = studio.api, studio.project
    for rate, loss in (("0.1", 0.4), ("0.01", 0.2)):
        document = trial({"rate": rate, "seed": LONG}, metrics_file(loss=loss), [inline("roc", f"0,{1 - loss},1")])
        finished(api, submit(api, document, project=project))
    submit(api, approval(), project=project)
    page = studio.open("/runs?phase=Succeeded")
    rows = page.locator("tr[data-row-key]")
    expect(rows).to_contain_text(["loss0.2", "loss0.4"])

    page.get_by_role("checkbox", name="Select all").check()
    page.get_by_role("button", name="Move").click()
    page.get_by_role("dialog").get_by_label("Experiment").fill("调参")
    page.keyboard.press("Enter")
    expect(rows).to_contain_text(["调参", "调参"])

    page.get_by_role("button", name="Clear filters").click()
    expect(rows).to_have_count(3)
    rows.first.get_by_role("checkbox").check()
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("tooltip").get_by_role("button", name="Stop").click()
    expect(rows.first).to_contain_text("Failed")

    rows.first.locator("xpath=following-sibling::tr[1]").get_by_role("link", name="调参").click()
    expect(rows).to_have_count(2)
    page.get_by_role("checkbox", name="Select all").check()
    page.get_by_role("button", name="Compare").click()
    loss = page.get_by_role("row", name="loss")
    expect(loss.get_by_role("cell")).to_have_text(["0.2Best", "0.4"])
    loss.get_by_role("button", name="Lower is better").click()
    expect(loss.get_by_role("cell")).to_have_text(["0.2", "0.4Best"])
    expect(page.get_by_role("img", name=re.compile(r"AUC 0\.9000;.* AUC 0\.8000"))).to_be_visible()
    expect(page.get_by_role("row", name="seed")).to_contain_text(LONG)
    page.get_by_label("Only differences").click()
    expect(page.get_by_role("row", name="seed")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    text = Path(download.value.path()).read_bytes().decode()
    assert text.startswith("\ufeff")
    assert [row["parameter:rate"] for row in csv.DictReader(text[1:].splitlines())] == ["0.01", "0.1"]


def test_an_experiment_is_made_and_a_file_submitted_to_it(studio):
    studio.expect_refusal(400)
    page = studio.open("/experiments")
    page.get_by_role("button", name="New experiment").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("a/b")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("cannot hold a slash")
    expect(dialog.get_by_label("Name")).to_have_value("a/b")
    dialog.get_by_label("Name").fill("100% 新")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="100% 新").click()
    expect(page.get_by_text("This experiment has no runs yet")).to_be_visible()

    def upload(document):
        file = {"name": "w.json", "mimeType": "application/json", "buffer": json.dumps(document).encode()}
        dialog.locator("input[type=file]").set_input_files(file)
        expect(dialog).to_contain_text(document["metadata"]["generateName"])
        dialog.get_by_role("button", name="Run", exact=True).click()

    page.get_by_role("button", name="Submit YAML").click()
    broken = echoing()
    broken["spec"]["entrypoint"] = "mian"
    upload(broken)
    expect(dialog.get_by_role("alert")).to_contain_text("mian")
    upload(echoing())
    page.wait_for_url(re.compile("/runs/[0-9a-f-]{36}"))
    assert studio.api.get("/runs", params={"project": studio.project}).json()["items"][0]["experiment"] == "100% 新"
