"""A study from its form to its charts, and one from a file."""

import json
import re

from playwright.sync_api import expect

from tests.browser.studio import pick
from tests.harness import eventually

MARKUP = "<img/src/onerror/alert>"
REPORTS = """sh -c 'for step in 1 2 3; do echo "::metrics:: step=$step loss=$(($1 * 10 - step))"; done' sh"""


def wait_for_trials(studio, state, count):
    """The worker has a low priority, and may need longer than a page is given."""

    def reached():
        studies = studio.api.get(f"/projects/{studio.project}/studies").json()["items"]
        return studies and studies[0]["counts"][state] == count

    eventually(reached, f"{count} trials to be {state}")


def test_a_study_runs_from_the_form_to_its_charts_and_its_best_runs_again(studio):
    page = studio.open("/studies")
    page.get_by_role("button", name="New study").first.click()
    page.get_by_label("Name", exact=True).first.fill("深度 search")
    depth = page.get_by_role("group", name="Parameter 1")
    depth.get_by_label("Name", exact=True).fill("depth")
    pick(depth.get_by_label("Type"), "Whole number")
    depth.get_by_label("Min", exact=True).fill("6")
    depth.get_by_label("Max", exact=True).fill("1")
    page.get_by_role("button", name="Add a parameter").click()
    mark = page.get_by_role("group", name="Parameter 2")
    mark.get_by_label("Name", exact=True).fill("mark")
    pick(mark.get_by_label("Type"), "Choice")
    mark.get_by_label("Values").fill(f"{MARKUP}, 1.0")
    page.get_by_label("Command line").fill(REPORTS)
    page.get_by_role("group", name="Insert a parameter").get_by_role("button", name="depth").click()
    page.get_by_label("Metric", exact=True).fill("loss")
    pick(page.get_by_label("Sampler"), "Grid search")
    page.get_by_label("Trials", exact=True).fill("10")
    page.get_by_label("Trials at once").fill("2")

    expect(depth.locator("[aria-invalid=true]")).to_have_count(1)
    depth.get_by_label("Min", exact=True).fill("1")
    depth.get_by_label("Max", exact=True).fill("6")
    expect(page.get_by_text("It is ready to start.")).to_be_visible()
    page.get_by_role("button", name="Start the study").click()

    state = page.get_by_role("status", name="State of the study")
    wait_for_trials(studio, "succeeded", 10)
    expect(page.get_by_text("Grid search")).to_be_visible()
    expect(state).to_have_text("Succeeded")
    page.get_by_role("button", name="Extend").click()
    page.get_by_role("dialog").get_by_label("Trials", exact=True).fill("12")
    page.keyboard.press("Enter")
    wait_for_trials(studio, "succeeded", 12)
    expect(page.get_by_text("12 of 12 trials")).to_be_visible()
    expect(state).to_have_text("Succeeded")

    expect(page.get_by_role("img", name=re.compile("loss by trial. The best is 7,"))).to_be_visible()
    curves = page.get_by_role("img", name="loss by step, of 12 trials")
    expect(curves.locator("path[stroke-width='1.25']")).to_have_count(11)
    expect(page.get_by_role("list", name="Parameter importance").get_by_role("listitem").first).to_contain_text("depth")
    coordinates = page.get_by_role("group", name="Parallel coordinates of 12 trials")
    expect(coordinates).to_contain_text(MARKUP)

    rows = page.get_by_role("table").locator("tbody tr[data-row-key]")
    expect(rows).to_have_count(12)
    coordinates.get_by_label("Range of depth").press("ArrowUp")
    expect(rows).to_have_count(4)
    page.get_by_role("searchbox").fill("depth>5")
    expect(rows).to_have_count(2)
    page.get_by_role("columnheader", name="mark").click()
    page.wait_for_url(re.compile("sort=parameters.mark"))
    page.reload()
    expect(rows).to_contain_text([re.compile(r"576\s*1\.0"), MARKUP])

    rows.first.get_by_role("link", name="Run of trial").click()
    page.get_by_role("link", name=re.compile(r"Trial \d+ of a study")).click()
    expect(page.get_by_role("dialog", name=re.compile(r"Trial \d+"))).to_contain_text("1.0")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Run the best again").click()
    expect(page.get_by_role("status", name="State of the run")).to_have_text("Succeeded")
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_role("img", name=re.compile("loss by step.* 7 at step 3"))).to_be_visible()


def test_a_search_space_of_nni_is_opened_in_the_form_and_its_study_is_steered(studio):
    space = {"rate": {"_type": "loguniform", "_value": [0.001, 0.1]}}
    page = studio.open("/studies")
    page.get_by_role("button", name="Import").first.click()
    file = {"name": "space.json", "mimeType": "application/json", "buffer": json.dumps(space).encode()}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Open in the form").click()
    expect(page.get_by_role("group", name="Parameter 1").get_by_label("Log scale")).to_be_checked()
    page.get_by_label("Name", exact=True).first.fill("held")
    page.get_by_role("button", name="Start the study").click()
    expect(page.get_by_label("Command line")).to_be_focused()
    page.keyboard.type("sleep 600")
    page.get_by_role("button", name="Start the study").click()

    state = page.get_by_role("status", name="State of the study")
    wait_for_trials(studio, "total", 1)
    expect(page.get_by_role("link", name="Run of trial 0")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("region", name="Current cause")).to_contain_text("paused the study")
    page.get_by_role("button", name="Resume").click()
    expect(state).to_have_text("Running")
    page.get_by_role("button", name="Stop", exact=True).click()
    page.get_by_role("button", name="Stop the study").click()
    expect(state).to_have_text("Stopped")

    studio.expect_refusal(404)  # of a reading that is under way
    page.get_by_role("button", name="More for held").click()
    page.get_by_role("menuitem", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No studies yet")).to_be_visible()
