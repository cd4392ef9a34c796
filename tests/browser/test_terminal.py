import re

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.browser.test_editor import shell_task
from tests.harness import eventually
from tests.terminals.workflows import ended_run, workflow


def enter(page, line):
    page.keyboard.insert_text(line)
    page.keyboard.press("Enter")


def leave_shell(studio):
    enter(studio.page, "exit")
    path = f"/workloads/{studio.page.url.rpartition('/')[2]}"
    eventually(lambda: studio.api.get(path).json()["phase"] == "Stopped", "the terminal's end")


def test_a_failed_task_and_an_unsaved_one_are_debugged_and_the_shell_outlasts_its_connection(studio):
    container = {"image": "busybox", "command": ["sh", "-c", "echo tried-$((6 * 7)); exit 1"]}
    run = ended_run(studio.api, workflow({"name": "train", "container": container}), project=studio.project)
    page, sockets = studio.page, []
    page.route_web_socket(re.compile("/terminal$"), lambda socket: sockets.append((socket, socket.connect_to_server())))
    terminal = page.get_by_role("region", name="Terminal")

    studio.open(f"/runs/{run}").get_by_role("button", name="Debug shell").first.click()
    expect(terminal).to_contain_text("Type `rerun`")
    enter(page, "rerun; kept=$(stty size)")
    expect(terminal).to_contain_text("tried-42")
    page.set_viewport_size({"width": 1100, "height": 700})
    enter(page, 'until [ "$(stty size)" != "$kept" ]; do sleep 0.05; done; echo resized-$((6 * 7))')
    expect(terminal).to_contain_text("resized-42")

    sockets[0][0].close()
    eventually(lambda: page.wait_for_timeout(20) or len(sockets) > 1, "a new connection")
    expect(terminal.get_by_role("status")).to_have_text("Connected")
    enter(page, "echo ${kept:+same-$((6 * 7))}")
    expect(terminal).to_contain_text("same-42")
    assert terminal.inner_text().count("tried-42") == 1
    leave_shell(studio)

    word = {"arguments": {"script": {"kind": "parameter", "name": "script"}}}
    graph = {"parameters": [{"name": "script", "required": True}], "tasks": [shell_task("Try", **word)]}
    made = studio.api.post(f"/projects/{studio.project}/pipelines", json={"name": "Edited", "graph": graph}).json()
    Editor(studio.open(f"/pipelines/{made['id']}/edit")).select("Try")
    page.get_by_label("Task name").fill("Unsaved")
    studio.expect_refusal(400)
    page.get_by_role("button", name="Debug shell").click()
    page.get_by_role("dialog").get_by_label("script").fill("echo typed-$((6 * 7))")
    page.get_by_role("button", name="Open the shell").click()
    expect(terminal).to_contain_text("This is the environment of Unsaved of the pipeline Edited.")
    enter(page, "rerun")
    expect(terminal).to_contain_text("typed-42")
    leave_shell(studio)
