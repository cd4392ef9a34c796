"""Works the pipeline editor as a user does, by mouse and keyboard. Tasks and ports go by their shown names."""

import json
import re

from playwright.sync_api import expect

from tests.browser.studio import click_option

MOUSE_STEPS = 4


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


class Editor:
    def __init__(self, page):
        self.page = page
        self.canvas = page.locator("[data-canvas]")
        self.panel = page.locator("[data-side-panel]")
        self.problems = page.locator("[data-problems]")
        self.tasks = page.locator("[data-task]")

    def task(self, name):
        return self.page.locator(f"[data-task={quoted(name)}]")

    def edges(self, kind=None):
        """Those in view. The kinds are `order`, `file` and `value`."""
        return self.canvas.locator(f".react-flow__edge [data-link{f'={kind}' if kind else ''}]")

    def field(self, field):
        """A field of the side panel, with its label and its problems, such as `arguments.script`."""
        return self.panel.locator(f"[data-field={quoted(field)}]")

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=MOUSE_STEPS)
        self.page.mouse.up()

    def on_canvas(self, x, y):
        box = self.canvas.bounding_box()
        return box["x"] + x, box["y"] + y

    def add(self, template, x, y, name=None):
        """Drags a template, such as `split-data`, so that the middle of its header is at this point of the canvas.

        A node is 208 pixels wide, and the canvas about 820 by 800 in a window of 1440 by 900.
        """
        item = self.page.locator(f"[data-template={quoted(template)}]")
        item.scroll_into_view_if_needed()
        before = self.tasks.count()
        self.drag(middle(item), self.on_canvas(x, y))
        expect(self.tasks).to_have_count(before + 1)
        if name:
            self.panel.get_by_label("Task name").fill(name)

    def select(self, name, *, adding=False):
        self.task(name).click(modifiers=["Shift"] if adding else [])

    def deselect(self):
        self.page.mouse.click(*self.on_canvas(self.canvas.bounding_box()["width"] - 8, 8))

    def port(self, task, side, label):
        return self.task(task).locator(f"[data-port={side}][data-label={quoted(label)}] .react-flow__handle")

    def wire(self, source, output, target, input=None):
        """Draws from an output's port to an input's port, or without `input` onto the target's body."""
        end = self.port(target, "input", input) if input else self.task(target).locator("header")
        self.drag(middle(self.port(source, "output", output)), middle(end))

    def order(self, first, second):
        start = self.task(first).locator('[data-handleid="@order"].source')
        self.drag(middle(start), middle(self.task(second).locator("header")))

    def tab(self, name):
        self.panel.get_by_role("tab", name=name).click()

    def fill(self, field, text):
        """Replaces the text of a text, number or code field of the selected task."""
        self.field(field).locator("[data-control]").get_by_role("textbox").first.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def choose(self, field, option):
        self.field(field).get_by_role("combobox").click()
        self.pick(option)

    def pick(self, option):
        """From the list that is open."""
        click_option(self.page.locator(".ant-select-dropdown:visible").get_by_title(option, exact=True))

    def take_from(self, field, source):
        """Switches a field to `Constant`, `Parameter`, `Upstream output`, `Loop item` or `Workspace file`."""
        self.field(field).locator("[data-source]").click()
        self.page.get_by_role("menuitem", name=source).click()

    def expect_no_problems(self):
        expect(self.problems).to_have_attribute("aria-busy", "false")
        expect(self.problems).to_contain_text("No problems")

    def save(self, name=None):
        """A new pipeline needs a name. Returns the pipeline's id."""
        self.page.get_by_role("button", name="Save", exact=True).click()
        if name:
            self.page.get_by_role("dialog").get_by_label("Name").fill(name)
            self.page.keyboard.press("Enter")
        expect(self.page).to_have_url(re.compile(r"/pipelines/\d+/edit"))
        expect(self.page.locator("[data-save-state]")).to_have_attribute("data-save-state", "saved")
        return int(self.page.url.split("/")[-2])

    def run(self):
        """Runs a pipeline that has been saved once, with its defaults. Returns the run's id, on the run's page."""
        self.page.get_by_role("button", name="Run", exact=True).click()
        self.page.get_by_role("dialog").locator("[type=submit]").click()
        self.page.wait_for_url(re.compile("/runs/"))
        return re.search(r"/runs/([^/?]+)", self.page.url)[1]
