"""What a data scientist does on the first day, with the mouse, from signing in to a mended run."""

import re

from playwright.sync_api import expect

from tests.browser.editing import Editor

WAIT_FOR_SIGNAL = (
    'echo "waiting for the signal"\nuntil [ -e /workspaces/shared/signal ]; do sleep 0.05; done\necho "got it"'
)
NEED_A_KEY = 'test -n "$API_KEY" || { echo "API_KEY is not set" >&2; exit 3; }\necho "published with $API_KEY"'


def task(page, name, state):
    return page.get_by_role("region", name="Graph of the run").get_by_role("button", name=f"{name}: {state}")


def expect_charts(page):
    expect(page.get_by_role("table", name="Confusion matrix")).to_contain_text(re.compile(r"\d"))
    expect(page.get_by_role("img", name=re.compile(r"ROC curve.*\d\.\d")).locator("path").first).to_be_attached()


def test_draw_run_watch_break_and_mend_a_pipeline(new_window):
    studio = new_window()
    studio.sign_in()
    page, project = studio.open(), f"/projects/{studio.project}"
    state, log = page.get_by_role("status", name="State of the run"), page.get_by_role("log")

    page.get_by_role("link", name="Draw a pipeline").click()
    editor = Editor(page)
    editor.add("download", 130, 100, "data")
    editor.choose("arguments.sample", "breast-cancer")
    editor.add("train-sklearn", 400, 230, "train")
    editor.add("evaluate", 670, 100, "evaluate")
    editor.add("shell", 670, 420, "publish")
    editor.fill("arguments.script", WAIT_FOR_SIGNAL)
    editor.wire("data", "Data", "train", "Training set")
    editor.wire("data", "Data", "evaluate", "Test set")
    editor.wire("train", "Model", "evaluate", "Model")
    editor.order("train", "publish")
    editor.expect_no_problems()
    editor.save("first day")
    editor.run()

    task(page, "publish", "Running").click()
    expect(log).to_contain_text("waiting for the signal")
    expect(log).not_to_contain_text("got it")
    studio.api.put(f"{project}/files/content", params={"path": "signal"}, content=b"").raise_for_status()
    expect(log).to_contain_text("got it")
    expect(state).to_contain_text("Succeeded")
    page.get_by_role("tab", name="Results").first.click()
    expect_charts(page)

    page.get_by_text("Open in editor").first.click()
    editor.select("publish")
    editor.fill("arguments.script", NEED_A_KEY)
    run = editor.run()
    cause = page.get_by_role("region", name="Current cause")
    expect(state).to_contain_text("Failed")
    expect(cause).to_contain_text(re.compile("publish.*exited with code 3"))
    expect(cause).to_contain_text("API_KEY is not set")

    studio.api.put(f"{project}/secrets/API_KEY", json={"value": "a key worth hiding"}).raise_for_status()
    page.get_by_role("button", name="Retry from the failure").click()
    expect(state).to_contain_text("Succeeded")
    task(page, "publish", "Succeeded").click()
    expect(log).to_contain_text("published with ***")
    nodes = studio.api.get(f"/runs/{run}/nodes").json()["items"]
    attempts = {node["display_name"]: node["attempt"] for node in nodes if node["type"] == "Pod"}
    assert attempts == {"data": 1, "train": 1, "evaluate": 1, "publish": 2}


def test_the_sample_ends_on_its_charts_after_one_click(studio):
    page = studio.open()
    page.get_by_role("button", name="Run the sample pipeline").click()
    expect_charts(page)


def test_language_and_theme_follow_the_browser_until_chosen(new_window, admin_cookies):
    studio = new_window(locale="zh-CN", color_scheme="dark")
    studio.context.add_cookies(admin_cookies)
    page = studio.open()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    for menu, choice in [("主题", "浅色"), ("语言", "English")]:
        page.get_by_role("button", name="账户与偏好").click()
        page.get_by_role("menuitem", name=menu).click()
        page.get_by_role("menuitem", name=choice).click()
        page.reload()
    expect(page.get_by_role("link", name="Job templates", exact=True)).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
