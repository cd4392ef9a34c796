import json
import uuid
from contextlib import closing

from playwright.sync_api import expect
from werkzeug.security import generate_password_hash

from myapp.accounts.models import User
from myapp.home import open_home
from myapp.settings import Settings
from tests.browser.editing import Editor, middle
from tests.harness import eventually
from tests.platform.conftest import add_user

AWKWARD = ["10:30", "no", "1e3", "0148", 'echo "foo" \\ $(HOME) {{x}}\nnext line']


def shell_task(name, x=0, **rest):
    template = {"scope": "builtin", "name": "shell", "version": 1}
    return {"id": name.lower(), "name": name, "template": template, "position": {"x": x, "y": 0}, **rest}


def make_pipeline(studio, *tasks):
    made = studio.api.post(f"/projects/{studio.project}/pipelines", json={"name": "Edited", "graph": {"tasks": tasks}})
    return f"/pipelines/{made.raise_for_status().json()['id']}"


def saved_graph(studio, pipeline, version):
    return studio.api.get(f"/projects/{studio.project}{pipeline}/versions/{version}").raise_for_status().json()["graph"]


def test_a_graph_is_drawn_checked_undone_pasted_and_kept(studio):
    page = studio.open("/pipelines/new/edit")
    editor = Editor(page)
    expect(editor.canvas).to_contain_text("Drag a template here to begin")
    editor.add("shell", 140, 160, "campaña")
    editor.add("split-data", 420, 160, "训练")
    expect(editor.task("训练")).to_have_attribute("data-severity", "error")
    expect(editor.field("inputs.data")).to_contain_text("is not connected")
    editor.problems.get_by_role("button", name="1 error").click()
    editor.problems.get_by_role("button", name="is not connected").click()
    expect(editor.field("inputs.data").get_by_role("combobox")).to_be_focused()

    editor.wire("campaña", "Output", "训练")
    editor.expect_no_problems()
    expect(editor.task("训练")).not_to_have_attribute("data-severity", "error")
    editor.order("训练", "campaña")
    expect(page.get_by_text("would close a cycle: campaña → 训练 → campaña")).to_be_visible()
    expect(editor.edges()).to_have_count(1)

    page.mouse.click(*middle(editor.edges("file")))
    page.keyboard.press("Delete")
    expect(editor.edges()).to_have_count(0)
    page.keyboard.press("Control+z")
    expect(editor.edges("file")).to_have_count(1)

    editor.select("campaña")
    editor.select("训练", adding=True)
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+v")
    expect(editor.edges("file")).to_have_count(2)
    editor.order("campaña", "训练 2")
    before = editor.task("训练").bounding_box()
    x, y = middle(editor.task("训练"))
    editor.drag((x, y), (x + 200, y))
    assert editor.task("训练").bounding_box()["x"] > before["x"] + 100
    page.keyboard.press("Control+z")
    eventually(lambda: editor.task("训练").bounding_box() == before, "the whole drag to be undone")

    page.reload()
    expect(page.get_by_text("are back")).to_be_visible()
    expect(editor.tasks).to_have_count(4)
    tasks = {task["name"]: task for task in saved_graph(studio, f"/pipelines/{editor.save('Drawn')}", 1)["tasks"]}
    assert tasks["训练 2"]["inputs"]["data"]["task"] == tasks["campaña 2"]["id"]
    assert tasks["训练 2"]["after"] == [tasks["campaña"]["id"]]
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.includes('draft'))") == []


def test_typed_values_reach_the_task_unchanged(studio):
    script = "import json, sys; print(json.dumps(sys.argv[1:]))"
    names = [f"value{index}" for index in range(len(AWKWARD))]
    spec = {
        "name": "show",
        "image": "python:3.11",
        "command": ["python", "-c", script, *({"inputValue": name} for name in names)],
        "arguments": [{"name": name} for name in names],
    }
    studio.api.post(f"/projects/{studio.project}/job-templates", json={"spec": spec}).raise_for_status()
    page = studio.open("/pipelines/new/edit")
    editor = Editor(page)
    page.get_by_role("searchbox").fill("show")
    page.keyboard.press("Enter")
    for name, text in zip(names, AWKWARD, strict=True):
        editor.fill(f"arguments.{name}", text)

    editor.take_from("arguments.value3", "Parameter")
    editor.pick("+ New parameter from this field")
    editor.deselect()
    editor.panel.get_by_role("button", name="1 use").click()
    editor.fill("parameters.0.name", "no good")
    expect(editor.field("parameters.0.name")).to_contain_text("Start with a letter")
    editor.fill("parameters.0.name", "code")
    pipeline = f"/pipelines/{editor.save('Values')}"
    assert saved_graph(studio, pipeline, 1)["tasks"][0]["arguments"]["value3"] == {"kind": "parameter", "name": "code"}

    stream = studio.api.get(f"/runs/{editor.run()}/stream", params={"include": "logs"}).text
    updates = [json.loads(line[5:]) for line in stream.splitlines() if line.startswith("data:")]
    printed = "".join(chunk["text"] for update in updates for chunk in update.get("logs", []))
    assert json.dumps(AWKWARD) in printed.splitlines()


def test_nobodys_work_is_overwritten_unasked(studio):
    pipeline = make_pipeline(studio, shell_task("First"))

    def save_elsewhere(base, name):
        body = {
            "base_version": base,
            "note": "From elsewhere",
            "graph": {"tasks": [shell_task("First") | {"name": name}]},
        }
        studio.api.post(f"/projects/{studio.project}{pipeline}/versions", json=body).raise_for_status()

    page = studio.open(f"{pipeline}/edit")
    editor, dialog = Editor(page), page.get_by_role("dialog")
    studio.expect_refusal(409)
    editor.select("First")
    editor.panel.get_by_label("Task name").fill("Mine")
    save_elsewhere(1, "Theirs")
    page.keyboard.press("Control+s")
    expect(dialog).to_contain_text("admin saved version 2")
    dialog.get_by_role("button", name="See the difference").click()
    expect(dialog.get_by_role("cell")).to_have_text(["Theirs", "Mine"])
    dialog.get_by_role("button", name="Take theirs").click()
    expect(editor.task("Theirs")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(editor.task("Mine")).to_be_visible()

    save_elsewhere(2, "Newer")
    page.reload()
    expect(dialog).to_contain_text("You have a draft of an older version")
    expect(editor.task("Newer")).to_be_visible()
    dialog.get_by_role("button", name="Continue the draft").click()
    page.get_by_role("button", name="Save with a note").click()
    dialog.get_by_label("Note").fill("Mine after all")
    page.keyboard.press("Enter")
    dialog.get_by_role("button", name="Save mine on top").click()
    expect(page.locator("[data-save-state=saved]")).to_contain_text("v4")
    assert [saved_graph(studio, pipeline, number)["tasks"][0]["name"] for number in (3, 4)] == ["Newer", "Mine"]
    assert studio.api.get(f"/projects/{studio.project}{pipeline}").json()["latest"]["note"] == "Mine after all"


def test_a_viewer_looks_but_changes_nothing(studio, new_window):
    pipeline = make_pipeline(studio, shell_task("First"), shell_task("Second", 3000, after=["first"]))
    name = f"viewer-{uuid.uuid4().hex[:8]}"
    with closing(open_home(Settings(home=studio.server.cli.home))) as served, served.database.write() as session:
        session.get(User, add_user(session, name).id).password = generate_password_hash("looking only")
    studio.api.put(f"/projects/{studio.project}/members/{name}", json={"role": "viewer"}).raise_for_status()
    viewer = new_window()
    viewer.sign_in(name, "looking only")
    page = viewer.open(f"{pipeline}/edit")
    editor = Editor(page)

    editor.select("Second")
    page.keyboard.press("Delete")
    page.keyboard.press("Control+d")
    expect(editor.field("arguments.script")).to_contain_text("Hello from Cubeyard")
    expect(editor.tasks).to_have_text(["First", "Second"])  # zoomed far out, a node is only its name
    expect(editor.edges("order")).to_have_count(1)
    expect(editor.panel.get_by_label("Task name")).to_be_disabled()
    for action in ("Save", "Run", "Debug this task"):
        expect(page.get_by_role("button", name=action, exact=True)).to_be_disabled()
    expect(page.locator("[data-palette]")).to_have_count(0)


def test_a_value_becomes_a_loop_that_is_copied_cut_restored_and_debugged(studio):
    script = {"script": {"kind": "text", "text": 'echo "[$1]"; echo \'["a"]\' > "$CUBEYARD_VALUE"'}}
    pipeline = make_pipeline(studio, shell_task("List", arguments=script), shell_task("Each", 300, arguments=script))
    page = studio.open(f"{pipeline}/edit")
    editor = Editor(page)
    editor.wire("List", "Value", "Each")
    page.get_by_role("menuitem", name="Loop items").click()
    editor.select("Each")
    editor.take_from("arguments.arguments", "Loop item")
    editor.save()

    editor.select("Each")
    page.keyboard.press("Control+d")
    expect(editor.edges("value")).to_have_count(2)
    editor.deselect()
    page.keyboard.down("Shift")
    editor.drag(editor.on_canvas(800, 80), middle(editor.task("Each 2")))
    page.keyboard.up("Shift")
    expect(editor.panel).to_contain_text("2 tasks selected")
    page.keyboard.press("Control+x")
    expect(editor.tasks).to_have_count(1)
    editor.save()

    page.get_by_role("button", name="History").click()
    page.get_by_role("button", name="Version 2").click()
    page.get_by_role("button", name="Restore", exact=True).click()
    page.get_by_role("button", name="Yes, restore").click()
    expect(editor.edges("value")).to_have_count(1)
    editor.select("List")
    page.get_by_role("button", name="Run from here").click()
    expect(page.get_by_role("button", name="Start run")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("[]")  # the chosen task's, unasked
    expect(page.get_by_role("status", name="State of the run")).to_contain_text("Succeeded")

    studio.api.delete(f"/projects/{studio.project}{pipeline}").raise_for_status()
    studio.expect_refusal(404)
    page.reload()
    expect(page.get_by_text("Its pipeline was deleted")).to_be_visible()
