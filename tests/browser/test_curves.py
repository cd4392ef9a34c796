"""Metrics by step: live on a run's page and in a task's panel, and overlaid in a comparison."""

import re

from playwright.sync_api import expect

from tests.api.conftest import finished, submit
from tests.api.workflows import shell, workflow

MARKUP = "<img/src/onerror/alert>"
GATE = 'until [ -e "$CUBEYARD_SHARED_WORKSPACE/go" ]; do sleep 0.02; done'


def points(name, *values, start=0):
    return "; ".join(f"echo '::metrics:: step={step} {name}={value}'" for step, value in enumerate(values, start))


def drawn_points(chart):
    return chart.locator("path[stroke-width='2'][fill=none]").first.get_attribute("d").count("L") + 1


def test_a_chart_grows_while_its_task_runs_and_the_log_stays_readable(studio):
    script = f"echo warming up; {points('loss', 9, 5)}; {GATE}; {points('loss', 3, 0.25, start=2)}; sleep 600"
    run = submit(studio.api, workflow(shell(script)), project=studio.project)
    page = studio.open(run)
    page.get_by_role("button", name="See the live charts").click()
    assert drawn_points(page.get_by_role("img", name="loss by step. main: 5 at step 1")) == 2

    submit(studio.api, workflow(shell('touch "$CUBEYARD_SHARED_WORKSPACE/go"')), project=studio.project)
    assert drawn_points(page.get_by_role("img", name="loss by step. main: 0.25 at step 3")) == 4
    expect(page.get_by_role("status", name="State of the run")).to_have_text("Running")

    panel = studio.open(f"{run}?task=main").get_by_role("complementary", name="Task")
    expect(panel.get_by_role("log")).to_contain_text("warming up")
    expect(panel.get_by_role("log")).not_to_contain_text("loss")
    panel.get_by_role("tab", name="Charts and metrics").click()
    expect(panel.get_by_role("img", name="loss by step. 0.25 at step 3")).to_be_visible()
    expect(panel.get_by_text("Live", exact=True)).to_be_visible()
    studio.api.post(f"{run}/terminate").raise_for_status()
    expect(panel.get_by_text("Live", exact=True)).to_be_hidden()


def test_a_comparison_has_a_line_for_each_run_which_can_be_hidden(studio):
    scripts = points(MARKUP, "50%", "75%"), points(MARKUP, "40%", "60%", "nan%")
    runs = [finished(studio.api, submit(studio.api, workflow(shell(each)), project=studio.project)) for each in scripts]
    page = studio.open("/runs/compare?" + "&".join(f"run={run['id']}" for run in runs))
    card = page.get_by_role("region", name=MARKUP)
    expect(card.get_by_role("button")).to_have_text([f"{runs[0]['name']}75%", f"{runs[1]['name']}NaN"])
    expect(card).to_contain_text("Gaps are values that are NaN or infinite.")
    lines = card.locator("path[stroke-width='2'][fill=none]")
    expect(lines).to_have_count(2)
    card.get_by_role("button", name=re.compile(runs[0]["name"])).click()
    expect(lines).to_have_count(1)
