"""A browser window on the studio, which notes what no page may do."""

import re
from urllib.parse import quote

from tests.harness import ADMIN_PASSWORD

PATIENCE_MS = 45_000  # only a hang takes this long


class Studio:
    """`page` is Playwright's, `api` an admin's HTTP client, and `project` the name of a project of the test's own."""

    def __init__(self, browser, server, project, **context_options):
        self.server, self.api, self.project = server, server.api, project
        options = {"base_url": server.url, "viewport": {"width": 1440, "height": 900}, "locale": "en-US"}
        # An animated menu shows whole for a moment, collapses and then unfolds, so a click can end beside its item.
        options["reduced_motion"] = "reduce"
        self.context = browser.new_context(**options | context_options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.faults = []
        self._expected = []
        self.context.on("console", self._note_console)
        self.context.on("weberror", lambda failure: self.faults.append(f"uncaught: {failure.error}"))
        self.context.on("request", self._note_request)
        self.page = self.context.new_page()

    def sign_in(self, username="admin", password=ADMIN_PASSWORD):
        self.page.goto("/login/")
        self.page.locator("[name=username]").fill(username)
        self.page.locator("[name=password]").fill(password)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(re.compile("/projects"))

    def open(self, path=""):
        """A page of the project, such as `/runs`."""
        self.page.goto(f"/projects/{quote(self.project, safe='')}{path}")
        return self.page

    def expect_refusal(self, status):
        """Chromium logs an error for each refused request, also for one that the test provokes."""
        self._expected.append(f"the server responded with a status of {status}")

    def expect_error(self, text):
        self._expected.append(text)

    def _note_console(self, message):
        fault = f"console: {message.text} ({message.location['url']})"
        if message.type == "error" and not any(text in fault for text in self._expected):
            self.faults.append(fault)

    def _note_request(self, request):
        if not request.url.startswith((f"{self.server.url}/", "data:", "blob:")):
            self.faults.append(f"request to another host: {request.url}")


def pick(select, option):
    """From a list that draws only the options on the screen, whose elements with the role `option` are hidden."""
    select.click()
    own_list = select.page.locator(f"[id='{select.get_attribute('id')}_list']")  # another may still be closing
    click_option(select.page.locator(".ant-select-dropdown", has=own_list).locator(".ant-select-item", has_text=option))


def click_option(item):
    """A form's late verdict can move its list between a press and the release, and a click is then lost unnoticed."""
    item.click(trial=True)
    item.dispatch_event("click")
