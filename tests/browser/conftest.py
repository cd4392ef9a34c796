import uuid
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.studio import PATIENCE_MS, Studio
from tests.chromium import find_chromium, launch
from tests.serving.rig import Rig, Served

expect.set_options(timeout=PATIENCE_MS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="package")  # no wider: Playwright holds the thread's event loop, which other tests need
def chromium():
    if not find_chromium():
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def admin_cookies(chromium, shared_server):
    studio = Studio(chromium, shared_server, "default")
    studio.sign_in()
    cookies = studio.context.cookies()
    studio.context.close()
    return cookies


@pytest.fixture
def new_window(chromium, shared_server):
    """Opens windows that are not signed in. The test fails if one logs an error or calls another host."""
    project = f"project-{uuid.uuid4().hex[:8]}"
    shared_server.api.post("/projects", json={"name": project}).raise_for_status()
    shared_server.api.put(f"/clusters/local/projects/{project}").raise_for_status()
    opened = []

    def open_window(**context_options):
        opened.append(Studio(chromium, shared_server, project, **context_options))
        return opened[-1]

    yield open_window
    for window in opened:
        window.context.close()
    assert [fault for window in opened for fault in window.faults] == []


@pytest.fixture
def studio(new_window, admin_cookies):
    """A window signed in as the admin."""
    window = new_window()
    window.context.add_cookies(admin_cookies)
    return window


@pytest.fixture
def rig(studio):
    """It ends the project's services afterwards, since their replicas would outlive the server."""
    rig = Rig(studio.server, studio.project)
    yield rig
    for page in studio.context.pages:
        page.close()
    for each in rig.do("GET", "/services")["items"]:
        Served(rig, each | {"key": None}).delete()
