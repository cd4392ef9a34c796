"""The pages of the model registry."""

import re

from playwright.sync_api import expect

from cubeyard import Client
from tests.serving.registry.training import train
from tests.serving.samples import corrupt_onnx, linear_onnx

MARKUP = "<img src=x onerror=alert(1)>"


def client_of(studio):
    return Client(studio.server.url, studio.server.token, project=studio.project)


def test_a_model_is_uploaded_given_an_alias_compared_and_deleted(studio, tmp_path):
    studio.expect_refusal(400)
    studio.expect_refusal(409)
    page, name = studio.open("/models"), "流失 #1"
    dialog = page.get_by_role("dialog")
    expect(page.get_by_text("No models yet")).to_be_visible()
    page.get_by_role("button", name="Register a model").last.click()
    dialog.get_by_label("Model file").set_input_files(linear_onnx(tmp_path / "first.onnx"))
    dialog.get_by_label("Name").fill("a@b")
    dialog.get_by_label("Description").fill(MARKUP)
    dialog.get_by_role("button", name="Register").click()
    expect(dialog).to_contain_text("cannot hold an @")
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_role("button", name="Register").click()

    expect(page.get_by_role("list", name="Inputs")).to_have_text("xFP32 [-1, 4]")
    expect(page.get_by_text(MARKUP)).to_be_visible()
    models = client_of(studio).models
    expect(page.get_by_text(models.version(name).checksum)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="first.onnx").click()
    assert download.value.path().read_bytes() == (tmp_path / "first.onnx").read_bytes()

    models.register(name, corrupt_onnx(tmp_path / "cut.onnx"), aliases=["production"], metrics={"f1": 0.5})
    page.get_by_role("button", name="Aliases").click()
    dialog.get_by_role("combobox").fill("production,")
    expect(dialog).to_contain_text("“production” moves here from v2.")
    dialog.get_by_text("Aliases of").click()
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    assert models.get(name).aliases == {"production": 1}
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(dialog).to_contain_text("the alias production names version 1")
    dialog.get_by_role("button", name="Cancel").click()

    page.get_by_role("link", name=name).click()
    page.get_by_role("checkbox", name="Choose v1").click()
    expect(page.get_by_role("button", name="Compare 1")).to_be_disabled()
    page.get_by_role("checkbox", name="Choose v2").click()
    page.get_by_role("button", name="Compare 2").click()
    expect(page.get_by_role("row").filter(has=page.get_by_text("f1", exact=True)).get_by_role("cell")).to_have_text(
        ["–", "0.5"]
    )
    page.get_by_role("link", name="v2").click()
    expect(page.get_by_text("cut.onnx seems damaged")).to_be_visible()
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.locator("tr[data-row-key]")).to_have_text([re.compile("^v1production")])


def test_a_run_s_output_is_registered_and_leads_back_to_its_task(studio, tmp_path):
    run = train(client_of(studio), tmp_path)
    page = studio.open(f"/runs/{run.id}?task=fit&view=values")
    page.get_by_role("button", name="Register model in the registry").click()
    dialog = page.get_by_role("dialog", name="Register a model")
    dialog.get_by_label("Name").fill("churn")
    dialog.get_by_role("button", name="Register").click()

    expect(page.get_by_label("Metrics", exact=True)).to_contain_text("accuracy0.75")
    lineage = page.get_by_role("list", name="Lineage")
    expect(lineage.get_by_role("heading")).to_contain_text(["model", "fit", "prepare", run.name])
    expect(lineage.get_by_role("link", name="fit")).to_have_attribute("href", re.compile(rf"/runs/{run.id}\?task="))

    run.delete()
    studio.open("/models/churn/versions/latest")
    expect(page).to_have_url(re.compile("/versions/1$"))
    expect(lineage).to_contain_text("since deleted")
    expect(lineage.get_by_role("link")).to_have_count(0)

    page.get_by_role("link", name="churn").click()
    page.get_by_role("button", name="New version").click()
    page.get_by_text("From a workspace").click()
    page.get_by_label("File or folder").fill("/workspaces/shared/start.onnx")
    page.get_by_role("dialog").get_by_role("button", name="Register").click()
    expect(lineage).to_have_text("Copied from/workspaces/shared/start.onnx")
