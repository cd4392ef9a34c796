"""What a person sees inside, in a real browser."""

import re

import pytest
from playwright.sync_api import sync_playwright

from tests.chromium import find_chromium, launch
from tests.harness import ADMIN_PASSWORD, PATIENCE, eventually
from tests.notebooks.conftest import direct_url, running
from tests.notebooks.kernels import Jupyter
from tests.notebooks.programs import needs_code_server, needs_jupyterlab

pytestmark = [pytest.mark.notebooks, pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")]
CELL = """
from cubeyard import Client, dsl

@dsl.task
def one() -> int:
    return 1

@dsl.task
def double(number: int) -> int:
    return 2 * number

@dsl.pipeline
def doubling():
    double(number=one().output)

Client().run(doubling).wait()
"""


@pytest.fixture
def page(site):
    asked = []

    def refuse(route):
        asked.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        context = launch(playwright).new_context()
        context.set_default_timeout(PATIENCE * 1000)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), refuse)
        page = context.new_page()
        page.goto(f"{site.server.url}/login/")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", ADMIN_PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: "/login" not in url)
        yield page
        assert asked == []


def warn_until_shown(server, page):
    """As the platform does, since what the page still does after loading may take a warning back."""
    notice = page.get_by_text("This notebook is idle").first
    for _ in range(PATIENCE):
        server.request("POST", "cubeyard/warning", json={"seconds": 600})
        page.wait_for_timeout(1000)
        if notice.is_visible():
            return notice
    raise AssertionError("the warning never showed")


@needs_jupyterlab
def test_jupyterlab_draws_a_run_with_its_link_and_shows_the_warning_until_a_key_is_pressed(site, lab, page, tmp_path):
    jupyter = site.through_proxy(lab)
    cell = {"cell_type": "code", "id": "a", "source": CELL, "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    content = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    jupyter.request("PUT", "api/contents/private/run.ipynb", json={"type": "notebook", "content": content})
    page.goto(f"{lab.url}lab/tree/private/run.ipynb")
    page.get_by_text("| Idle").wait_for()
    page.click(".jp-Cell .cm-content")
    page.keyboard.press("Shift+Enter")
    result = page.locator(".jp-OutputArea-executeResult")
    assert result.locator("a").get_attribute("href") == site.client.runs.list()[0].url
    assert {"one", "double"} <= set(result.locator("svg text").all_text_contents())

    notice = warn_until_shown(jupyter, page)
    page.screenshot(path=tmp_path / "jupyterlab.png")
    page.keyboard.press("Shift")
    notice.wait_for(state="hidden")
    assert jupyter.request("GET", "cubeyard/warning").json() == {"seconds": None}


@needs_code_server
def test_vs_code_shows_the_warning_and_takes_a_click_for_work(site, page, tmp_path):
    with running(site.client.notebooks.create(kind="vscode")) as notebook:
        target = site.target(notebook)
        server = Jupyter(f"{direct_url(target)}/", target.token)
        page.goto(notebook.url)
        warn_until_shown(server, page)
        page.screenshot(path=tmp_path / "vscode.png")
        page.get_by_role("button", name="Keep it running").click()
        eventually(lambda: server.request("GET", "cubeyard/warning").json() == {"seconds": None}, "its withdrawal")
