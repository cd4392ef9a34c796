"""The real JupyterLab, VS Code and TensorBoard, from the studio's first click and through the proxy."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.api.conftest import finished, submit
from tests.api.workflows import shell, workflow
from tests.browser.workloads import from_menu, new_tab, stopping_workloads, workloads_of
from tests.harness import eventually
from tests.notebooks.programs import needs_code_server, needs_jupyterlab, needs_tensorboard

pytestmark = pytest.mark.notebooks

TRAINING = """
import os, time
from cubeyard import dsl
from tensorboard.summary import Writer

folder = os.environ["CUBEYARD_SHARED_WORKSPACE"] + "/logs"
writer = Writer(folder)
for step, loss in enumerate((3.0, 2.0, 0.625)):
    writer.add_scalar("falling_loss", loss, step)
writer.flush()
dsl.log_tensorboard(folder)
time.sleep(600)
"""


@pytest.fixture
def studio(studio):
    with stopping_workloads(studio):
        yield studio


@needs_jupyterlab
def test_a_cell_writes_a_file_which_a_pipeline_reads(studio):
    page, word = studio.open("/notebooks"), uuid.uuid4().hex
    lab = new_tab(studio, page.get_by_role("button", name="Open JupyterLab"))
    lab.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    # The toolbar's indicator is idle also before there is a kernel, when JupyterLab drops a request to run a cell.
    expect(lab.locator("#jp-main-statusbar")).to_contain_text("(ipykernel) | Idle")
    cell = lab.locator(".jp-Notebook .jp-CodeCell").first
    path = "os.environ['CUBEYARD_SHARED_WORKSPACE'] + '/note.txt'"
    cell.get_by_role("textbox").fill(f"import os, pathlib; pathlib.Path({path}).write_text('{word}')")
    lab.keyboard.press("Shift+Enter")
    expect(cell.locator(".jp-OutputArea-output")).to_have_text(str(len(word)))

    run = submit(studio.api, workflow(shell('cat "$CUBEYARD_SHARED_WORKSPACE/note.txt"')), project=studio.project)
    assert finished(studio.api, run)["phase"] == "Succeeded"
    expect(studio.open(f"{run}?task=main").get_by_role("log")).to_contain_text(word)


@needs_code_server
def test_vs_code_edits_a_file_of_the_shared_workspace(studio):
    studio.expect_error("vsda")  # Microsoft's own signing module, which VS Code looks for and code-server lacks
    studio.expect_error("Canceled: Canceled")  # a call between its own parts that it gave up
    files = f"/projects/{studio.project}/files"
    studio.api.put(f"{files}/content", params={"path": "plan.txt"}, content="draft").raise_for_status()
    code = new_tab(studio, studio.open("/notebooks").get_by_role("button", name="Open VS Code"))
    code.get_by_role("treeitem", name="shared").click()
    code.get_by_role("treeitem", name="plan.txt").click()
    editor = code.locator(".editor-instance .view-lines")
    expect(editor).to_have_text("draft")
    editor.click()
    code.keyboard.press("End")
    code.keyboard.type("-2")
    code.keyboard.press("Control+s")
    eventually(lambda: [each["size"] for each in studio.api.get(files).json()["items"]] == [7], "the saved file")
    assert studio.api.get(f"{files}/content", params={"path": "plan.txt"}).text == "draft-2"


@needs_tensorboard
def test_tensorboard_opens_from_a_task_that_still_runs_and_from_its_folder(studio):
    studio.expect_error("/font-roboto/")  # TensorBoard asks for its fonts without its path prefix, and does without
    training = {"name": "main", "script": {"image": "python", "command": ["python"], "source": TRAINING}}
    run = submit(studio.api, workflow(training), project=studio.project)
    try:
        page = studio.open(f"{run}?tab=results")
        board = new_tab(studio, page.get_by_role("button", name="Open TensorBoard"))
        card = board.locator("scalar-card", has_text="falling_loss")
        expect(card).to_contain_text("0.625")
        expect(page.get_by_role("status", name="State of the run")).to_have_text("Running")
    finally:
        studio.api.post(f"{run}/terminate").raise_for_status()

    studio.open("/files?area=shared&path=logs")
    again = new_tab(studio, page.get_by_role("button", name="TensorBoard"))
    expect(again.locator("scalar-card", has_text="falling_loss")).to_be_visible()
    assert len(workloads_of(studio)) == 1


@needs_jupyterlab
def test_a_notebook_says_why_it_failed_and_is_mended_renewed_and_deleted(studio):
    page, name = studio.page, "<b>分析 1"
    page.add_init_script("window.open = () => null")  # as a pop-up blocker does
    dialog, state = page.get_by_role("dialog"), page.get_by_role("status", name="State")
    studio.open("/notebooks").get_by_role("button", name="New notebook").click()
    expect(dialog).to_contain_text("it needs no image")
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_label("Memory").fill("lots")
    studio.expect_refusal(400)
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("not a quantity")
    dialog.get_by_label("Memory").fill("900Ti")
    page.keyboard.press("Enter")
    expect(state).to_have_text("Failed")
    expect(page.get_by_role("region", name="Current cause")).to_contain_text("memory")
    expect(page.get_by_role("list", name="Timeline")).to_contain_text("admin asked for a start")

    from_menu(page, name, "Edit")
    dialog.get_by_label("Memory").clear()
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    # JupyterLab itself would add to the history, and complain of being left while it loads.
    page.route("**/open/*/", lambda route: route.fulfill(content_type="text/html", body="<h1>Arrived</h1>"))
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Arrived")).to_be_visible()
    page.go_back()
    row = page.get_by_role("row").filter(has_text=name)
    expect(row).to_contain_text("Stops in 2 h if idle")
    from_menu(page, name, "Keep for a day")
    expect(row).to_contain_text("Stops in 24 h if idle")

    row.get_by_role("button", name="Stop").click()
    dialog.get_by_role("button", name="Stop").click()
    expect(row).to_contain_text("It was stopped by admin.")
    row.get_by_role("link", name=name).click()
    expect(page.get_by_role("log")).to_contain_text("Jupyter Server")
    from_menu(page, name, "Delete")
    dialog.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("button", name="Open JupyterLab")).to_be_visible()
