"""How the runs of the SDK and of Kubeflow's clients read in the studio, and deleting a run."""

import re

from playwright.sync_api import expect

from cubeyard import dsl
from tests.api.conftest import finished, submit
from tests.api.workflows import echoing


@dsl.task(cache=True)
def choose(notes: dsl.OutputPath) -> list[float]:
    notes.write_text("why")
    return [0.5, 0.25]


@dsl.task(cache=True)
def train(rate: float, notes: dsl.InputPath) -> None:
    for step in range(3):
        dsl.log_metric("loss", rate**step, step=step)


@dsl.pipeline
def sweep():
    chosen = choose()
    with dsl.ParallelFor(chosen.outputs["output"], parallelism=2) as rate:
        train(rate, chosen.outputs["notes"])


def test_a_cached_sdk_run_shows_its_hits_its_values_and_the_curves_that_it_was_spared(studio):
    for _ in range(2):
        run = submit(studio.api, dsl.compile(sweep), project=studio.project)
        assert finished(studio.api, run)["phase"] == "Succeeded"
    page = studio.open(f"{run}?task=choose&view=values")
    expect(page.get_by_title("Progress")).to_contain_text("3 from the cache")
    panel = page.get_by_role("complementary", name="Task")
    expect(panel.get_by_text("[0.5, 0.25]", exact=True)).to_be_visible()
    expect(panel).not_to_contain_text("notes--digest")
    panel.get_by_role("button", name=re.compile("internal")).last.click()
    expect(panel).to_contain_text("notes--digest")

    page.get_by_role("button", name="train: Succeeded").click()
    items = ["train(0:0.5)From the cache", "train(1:0.25)From the cache"]
    panel.get_by_role("tab", name="Items").click()
    expect(panel.get_by_role("button", name=re.compile(r"^train\("))).to_have_text(items)
    panel.get_by_role("tab", name="Charts and metrics").click()
    lines = ["train(0:0.5) (cached)0.25", "train(1:0.25) (cached)0.0625"]
    expect(panel.get_by_role("region", name="loss").get_by_role("button")).to_have_text(lines)


def test_a_kubeflow_link_leads_to_the_run_under_its_given_name_and_it_can_be_deleted(studio):
    document = echoing()
    document["metadata"]["annotations"] = {"pipelines.kubeflow.org/run_name": "训练 / try 3"}
    run = submit(studio.api, document, project=studio.project)
    uid, page = finished(studio.api, run)["id"], studio.page
    page.goto(f"/kfp/#/runs/details/{uid}")
    expect(page.get_by_role("heading", level=1)).to_have_text("训练 / try 3")
    studio.expect_refusal(404)  # of a request that was under way
    page.get_by_role("button", name="Delete the run").click()
    page.get_by_role("dialog", name="Delete 训练 / try 3?").get_by_role("button", name="Delete").click()
    page.wait_for_url(re.compile("/runs$"))
    assert studio.api.get(run).status_code == 404
