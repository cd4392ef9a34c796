"""What the tests of services' pages share."""

import json
import os
import subprocess

from playwright.sync_api import expect

from tests.harness import PATIENCE


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def shown_json(editor, key):
    """An editor gets its text a moment after the page around it."""
    expect(editor).to_contain_text(f'"{key}"')
    return json.loads("\n".join(editor.locator(".cm-line").all_text_contents()))[key]


def curl_line(page):
    return page.locator("section", has=button(page, "Copy the curl line")).locator("code").first


def run_curl_line(page, key):
    """In a real shell, as if it were pasted there."""
    environment = {"PATH": os.environ["PATH"], "CUBEYARD_SERVICE_KEY": key}
    command = ["sh", "-c", curl_line(page).text_content()]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE, check=True).stdout
