"""Lineage on the pages of a model, a run and a dataset."""

from playwright.sync_api import expect

from tests.browser.test_models import client_of
from tests.lineage.stories import tell


def test_a_model_leads_to_its_run_and_its_data(studio, tmp_path):
    cleaned, trained = tell(client_of(studio), tmp_path)
    cleaned.delete()
    page = studio.open("/models/churn/versions/1")
    graph = page.get_by_role("list", name="Lineage").filter(has_text="Feature view")
    expect(graph.get_by_role("listitem")).to_have_count(8)
    expect(graph.get_by_role("listitem").first).to_have_text("Datasetraw@1")
    expect(graph.get_by_text("Run · deleted")).to_be_visible()
    expect(graph.get_by_role("link", name=cleaned.name)).to_have_count(0)

    graph.get_by_role("link", name=trained.name).click()
    page.get_by_title("Datasets used").get_by_role("link", name="set@1").click()
    page.wait_for_url("**/datasets/set/versions/1")
    page.get_by_role("tab", name="Lineage").click()
    expect(page.get_by_role("list", name="Lineage").get_by_role("link", name="churn@1")).to_be_visible()
