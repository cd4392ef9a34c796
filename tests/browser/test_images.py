"""The pages of images, with Podman and a real registry."""

import re
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.browser.studio import Studio
from tests.browser.workloads import from_menu, stopping_workloads
from tests.harness import Server
from tools.testcluster.registry import serving


@pytest.fixture
def registry():
    if not shutil.which("docker-registry"):
        pytest.skip("docker-registry is not installed")
    with serving() as registry:
        yield registry


@pytest.fixture
def workshop(chromium, cli, podman, registry):
    """A window on a server whose local cluster runs containers."""
    server = Server(cli, env=podman.settings)
    try:
        login = {"username": "pusher", "password": "any"}
        body = {"name": "main", "host": registry.host, "plain_http": True, "all_projects": True, "push_login": login}
        server.api.post("/registries", json=body).raise_for_status()
        studio = Studio(chromium, server, "default")
        with closing(studio.context), stopping_workloads(studio):
            studio.sign_in()
            yield studio
        assert studio.faults == []
    finally:
        server.stop()


def run_in_shell(page, command, answer):
    terminal = page.get_by_role("region", name="Terminal")
    expect(terminal.get_by_role("status")).to_have_text("Connected")
    terminal.locator(".xterm").click()
    page.keyboard.insert_text(command)
    page.keyboard.press("Enter")
    expect(terminal).to_contain_text(answer)


def test_without_containers_the_page_says_what_is_lacking_and_forms_offer_the_catalogue(studio):
    page = studio.open("/images")
    expect(page.get_by_text("Nothing here runs containers")).to_be_visible()
    expect(page.get_by_role("link", name="Register a registry")).to_be_visible()
    expect(page.get_by_role("button", name="Build an image")).to_be_disabled()
    page.get_by_role("button", name="Add an image").first.click()
    page.get_by_label("Description").fill("<b>for training</b>")
    page.get_by_role("textbox", name="Image").fill("registry.invalid/team/trainer:7")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row").filter(has_text="trainer:7")).to_contain_text("<b>for training</b>")

    def choose_from_catalogue():
        (field := page.get_by_role("combobox", name=re.compile(r"^Image\W*$"))).click()
        page.get_by_title("registry.invalid/team/trainer:7").click()
        expect(field).to_have_value("registry.invalid/team/trainer:7")

    studio.open("/templates/new")
    choose_from_catalogue()
    page.on("dialog", lambda leaving: leaving.accept())
    Editor(studio.open("/pipelines/new/edit")).add("custom-image", 300, 200)
    choose_from_catalogue()


def test_an_image_is_debugged_saved_and_built_on_and_shows_its_parents(workshop, podman, registry):
    podman.run("push", podman.busybox, base := f"{registry.host}/bases/busybox:1")
    page = workshop.open("/images")
    dialog, state = page.get_by_role("dialog"), page.get_by_role("status", name="State")
    page.get_by_role("button", name="Debug an image").click()
    dialog.get_by_label("Base image").fill(base)
    dialog.get_by_role("button", name="Start the shell").click()
    run_in_shell(page, "echo from-the-shell > /first; echo done-$((6*7))", "done-42")

    page.get_by_role("button", name="Stop").click()
    expect(dialog).to_contain_text("Unsaved: 1 added")
    dialog.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Save as an image").click()
    dialog.get_by_text("Unsaved: 1 added").click()
    expect(dialog.get_by_role("list", name="Unsaved changes")).to_contain_text("/first")
    dialog.get_by_label("Name of the new image").fill("tools")
    dialog.get_by_label("Tag").fill("v1")
    page.keyboard.press("Enter")
    saved = page.get_by_role("region", name="Latest save")
    expect(saved).to_contain_text("Saved as tools:v1. The next debugging starts from it.")
    saved.get_by_role("link", name="Show the image").click()

    def build(last_line):
        dockerfile = dialog.get_by_role("textbox", name="Dockerfile")
        dockerfile.fill(f"{dockerfile.inner_text().splitlines()[0]}\n{last_line}")
        dialog.get_by_role("button", name="Build", exact=True).click()

    from_menu(page, "tools:v1", "Build on it")
    dialog.get_by_text("A Dockerfile").click()
    dialog.get_by_label("Name of the new image").fill("more")
    workshop.expect_refusal(400)
    build("RNU true")
    expect(dialog.get_by_role("alert")).to_contain_text("Line 2")
    build("RUN echo slow-$((6*7)); sleep 600")
    expect(page.get_by_role("log")).to_contain_text("slow-42")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Cancel it").click()
    expect(state).to_have_text("Cancelled")

    page.get_by_role("button", name="Edit and build again").click()
    build("RUN echo boom-$((6*7)); exit 3")
    expect(state).to_have_text("Failed")
    expect(page.get_by_role("region", name="Progress")).to_contain_text("boom-42")
    page.get_by_role("button", name="Edit and build again").click()
    dialog.get_by_label("Tag").fill("v2")
    build("RUN echo from-the-build > /second")
    page.get_by_role("link", name="Show the image").click()
    parents = page.get_by_role("list", name="History").get_by_role("listitem")
    expect(parents).to_contain_text(["more:v2", "tools:v1", "bases/busybox"])

    page.get_by_role("button", name="Debug").click()
    run_in_shell(page, "echo $(cat /first /second)", "from-the-shell from-the-build")
