import re
import uuid
from contextlib import closing

import httpx
from playwright.sync_api import expect

from tests.browser.studio import Studio
from tests.harness import ADMIN_PASSWORD, Cli, Server
from tests.people.oauth_provider import Provider

PASSWORD = "a first password"
CONFIG = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: training\n%s:\n  epochs: '10'\n"


def choose(page, select, option):
    select.click()
    page.locator(".ant-select-dropdown:visible .ant-select-item", has_text=option).click()


def test_an_admin_adds_a_user_who_joins_a_project_and_looks_after_their_account(studio, new_window):
    name, project, page = f"<b>训练-{uuid.uuid4().hex[:6]}", f"视觉 {uuid.uuid4().hex[:6]}", studio.page

    page.goto("/users/add")
    page.get_by_label("User name").fill(name)
    page.get_by_label("Email").fill("nowhere")
    expect(page.get_by_label("User", exact=True)).to_be_checked()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Email")).to_have_accessible_description(re.compile("looks like"))
    expect(page.get_by_label("User name")).to_have_value(name)
    page.get_by_label("Email").fill(f"{uuid.uuid4().hex}@example.org")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Done.")

    page.goto("/projects")
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("a/b")
    expect(page.get_by_text("cannot hold a slash")).to_be_visible()
    page.get_by_label("Name").fill(project)
    expect(page.get_by_label("Let this project use local")).to_be_checked()
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("/projects/."))
    page.get_by_role("link", name="Settings", exact=True).click()
    expect(page.get_by_role("switch")).to_be_checked()
    page.get_by_role("switch").click()
    expect(page.get_by_text("This project cannot run anything yet")).to_be_visible()

    page.get_by_role("tab", name="Members").click()
    page.get_by_role("combobox", name="User").fill(name[:-2])
    page.locator(".ant-select-item", has_text=name).click()
    page.get_by_role("button", name="Add member").click()
    choose(page, page.get_by_role("combobox", name=f"Role of {name}"), "Viewer")
    expect(page.get_by_role("row").filter(has_text=name)).to_contain_text("Viewer")

    page.get_by_role("tab", name="Stored objects").click()
    page.get_by_role("button", name="Add from YAML").click()
    studio.expect_refusal(400)
    for field in ("dota", "data"):
        file = {"name": "config.yaml", "mimeType": "text/yaml", "buffer": (CONFIG % field).encode()}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_label("YAML or JSON")).to_contain_text(field)
        page.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(page.get_by_text("Line 5" if field == "dota" else "Saved 1 object")).to_be_visible()

    page.get_by_role("link", name="Audit log").click()
    choose(page, page.get_by_role("combobox", name="Kind of change"), "Member")
    expect(page.locator(".ant-table-row")).to_have_count(2)
    expect(page.locator(".ant-table-row").first).to_contain_text(f"Member changed{name}role developer → viewer")
    with page.expect_download() as export:
        page.get_by_role("link", name="Export CSV").click()
    assert len(export.value.path().read_text("utf-8").splitlines()) == 3

    page = new_window(locale="zh-CN", color_scheme="dark", permissions=["clipboard-read", "clipboard-write"]).page
    page.goto(f"/projects/{project}/settings")
    page.get_by_label("用户名").fill(name)
    page.get_by_label("密码").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("用户名或密码错误。")
    page.get_by_label("语言").select_option("en")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("An admin must grant it a cluster")).to_be_visible()
    expect(page.get_by_label("Description")).not_to_be_editable()
    page.get_by_role("button", name="Leave project").click()
    page.get_by_role("dialog").get_by_role("button", name="Leave project").click()
    expect(page.get_by_text("You are in no project yet")).to_be_visible()

    page.goto("/account")
    page.get_by_label("Current password").fill(PASSWORD)
    for label in ("New password", "New password again"):
        page.get_by_label(label, exact=True).fill("a second password")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Password changed")).to_be_visible()
    page.get_by_role("button", name="New token").click()
    page.get_by_role("dialog").get_by_label("Name").fill("laptop")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Copy", exact=True).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    token = page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_text(token)).to_have_count(0)

    def me():
        return httpx.get(
            f"{studio.server.url}/api/v1/me", headers={"Authorization": f"Bearer {token}"}, trust_env=False
        )

    assert me().json()["username"] == name
    page.get_by_role("button", name="Revoke laptop").click()
    page.get_by_role("button", name="Revoke", exact=True).click()
    expect(page.get_by_text("No tokens yet")).to_be_visible()
    assert me().status_code == 401


def test_a_dialog_outlasts_the_session_and_the_keyboard_keeps_its_place(studio):
    studio.expect_refusal(401)
    page = studio.open("/secrets")
    (add := page.get_by_role("button", name="Add a secret").first).press("Enter")
    (dialog := page.get_by_role("dialog")).get_by_label("Name").press("Escape")
    expect(add).to_be_focused()

    add.press("Enter")
    dialog.get_by_label("Name").fill("KEPT")
    dialog.get_by_label("Value").fill("typed before the end")
    studio.context.clear_cookies()
    dialog.get_by_role("button", name="Save").click()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in").click()
    opened.value.get_by_label("User name").fill("admin")
    opened.value.get_by_label("Password").fill(ADMIN_PASSWORD)
    opened.value.keyboard.press("Enter")
    opened.value.wait_for_url(re.compile("/projects"), wait_until="commit")
    opened.value.close()
    page.evaluate("dispatchEvent(new Event('focus'))")  # Playwright's pages never lose it
    expect(page.get_by_text("Your session has ended")).to_have_count(0)
    dialog.get_by_role("button", name="Save").click()

    (delete := page.get_by_role("row", name="KEPT").get_by_role("button", name="Delete")).press("Enter")
    expect(page.get_by_role("tooltip").get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(delete).to_be_focused()


def test_the_console_takes_a_component_s_file_and_shows_its_faults_at_the_field(studio):
    page = studio.page
    page.goto("/admin/job-templates/add")
    text = "name: <b>\nimplementation:\n  container: {imag: alpine, command: [ls]}\n"
    page.get_by_label("Choose a file").set_input_files({"name": "c.yaml", "mimeType": "", "buffer": text.encode()})
    expect(field := page.get_by_label("component.yaml")).to_have_value(text)
    page.get_by_role("button", name="Save").click()
    expect(field).to_have_accessible_description(re.compile("Line 3: 'imag'"))
    expect(field).to_have_value(text)


def test_the_browser_goes_to_the_oauth_provider_and_back(chromium, tmp_path):
    with closing(Provider()) as provider, closing(Cli(tmp_path / "home")) as cli:
        provider.claims = {"sub": "1", "preferred_username": "member"}
        settings = provider.settings | {"self_registration": "true", "oauth_label": "Example ID"}
        server = Server(cli, env={f"CUBEYARD_{name.upper()}": value for name, value in settings.items()})
        window = Studio(chromium, server, "default")
        with closing(window.context):
            window.page.goto("/account")
            window.page.get_by_role("link", name="Continue with Example ID").click()
            expect(window.page.get_by_text("You sign in through your organisation")).to_be_visible()
    assert [fault.partition("?")[0] for fault in window.faults] == [
        f"request to another host: {provider.url}/authorize"
    ]
