"""The studio in Chromium: opening and dragging a graph of 500 tasks, and scrolling a log of 100,000 lines."""

import random
import statistics
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.server import Server, running_server
from tests.chromium import launch

TASKS, TASKS_ABREAST, LOG_LINES, REPEATS = 500, 20, 100_000, 5
MOST_SECONDS_TO_OPEN = 2.0
MOST_FRAME_MS = 34.0  # at the 95th percentile: no more than one frame of a 60 Hz screen is missed
_PROJECT = "/projects/default"
_NEXT_PAINT = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_RECORD_FRAMES = """() => {
    const frames = (window.recordedFrames = []);
    const note = (at) => { frames.push(at); if (window.recordedFrames === frames) requestAnimationFrame(note); };
    requestAnimationFrame(note);
}"""


class Figure(NamedTuple):
    what: str
    shown: str
    met: bool


def large_graph() -> dict[str, Any]:
    """Rows of shell tasks. Each follows one task of the row before, and reads the output of another."""
    chance, tasks = random.Random(0), []
    for index in range(TASKS):
        column, row = divmod(index, TASKS_ABREAST)
        task: dict[str, Any] = {
            "id": f"task-{index}",
            "name": f"task {index}",
            "template": {"scope": "builtin", "name": "shell", "version": 1},
            "position": {"x": column * 300, "y": row * 170},
        }
        if column:
            first, second = (f"task-{(column - 1) * TASKS_ABREAST + n}" for n in chance.sample(range(TASKS_ABREAST), 2))
            task |= {"after": [first], "inputs": {"input": {"kind": "output", "task": second, "output": "output"}}}
        tasks.append(task)
    return {"tasks": tasks}


def large_run(graph: dict[str, Any]) -> dict[str, Any]:
    tasks = [
        {
            "name": task["id"],
            "template": "step",
            "dependencies": [*task.get("after", []), *(value["task"] for value in task.get("inputs", {}).values())],
        }
        for task in graph["tasks"]
    ]
    step = {"name": "step", "container": {"image": "busybox", "command": ["true"]}}
    return {"entrypoint": "main", "templates": [{"name": "main", "dag": {"tasks": tasks}}, step]}


def long_log() -> dict[str, Any]:
    source = f"for n in range({LOG_LINES}): print(f'step {{n}} loss={{1 / (n + 1):.6f}} lr=0.001 tokens={{n * 4096}}')"
    script = {"image": "python", "command": ["python"], "source": source}
    return {"entrypoint": "print", "templates": [{"name": "print", "script": script}]}


class Visitor:
    def __init__(self, browser: Browser, server: Server) -> None:
        self._browser, self._url = browser, str(server.api.base_url.join("/"))
        context = browser.new_context(base_url=self._url)
        page = context.new_page()
        page.goto("/login/")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", server.environment["CUBEYARD_ADMIN_PASSWORD"])
        page.keyboard.press("Enter")
        page.wait_for_url("**/projects/**")
        self._signed_in = context.storage_state()
        context.close()

    def open(self, what: str, path: str, ready: str) -> tuple[Figure, Page]:
        """From typing the address into an open tab, with an empty cache, until `ready` holds and has been painted."""
        seconds = []
        for _ in range(REPEATS):
            for context in self._browser.contexts:
                context.close()
            page = self._browser.new_page(
                base_url=self._url, storage_state=self._signed_in, viewport={"width": 1440, "height": 900}
            )
            page.goto("/healthz")  # so that the tab's own process exists
            time.sleep(2.5)  # Chromium is busy with its new window for a second or two
            start = time.monotonic()
            page.goto(_PROJECT + path, wait_until="commit")
            page.wait_for_function(f"() => {ready}")
            page.evaluate(_NEXT_PAINT)
            seconds.append(time.monotonic() - start)
        middle = statistics.median(seconds)
        shown = f"{middle:.2f} s (slowest {max(seconds):.2f} s)"
        page.wait_for_timeout(1000)
        return Figure(what, shown, middle < MOST_SECONDS_TO_OPEN), page


def frames_during(what: str, page: Page, act: Callable[[], None], position: str) -> Figure:
    """`position` is an expression that the act must change, so that a missed target cannot pass as smooth."""
    before = page.evaluate(position)
    page.evaluate(_RECORD_FRAMES)
    act()
    times = page.evaluate("() => { const frames = window.recordedFrames; window.recordedFrames = []; return frames }")
    if page.evaluate(position) == before:
        raise RuntimeError(f"{what}: nothing moved")
    gaps = [later - earlier for earlier, later in pairwise(times)]
    slow = statistics.quantiles(gaps, n=20)[-1]
    return Figure(what, f"{statistics.median(gaps):.0f} ms a frame (p95 {slow:.0f} ms)", slow <= MOST_FRAME_MS)


def middle_of(page: Page, selector: str) -> tuple[float, float]:
    box = page.locator(selector).first.bounding_box()
    if box is None:
        raise RuntimeError(f"{selector} is not on the page")
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag_task(what: str, page: Page, name: str) -> Figure:
    selector = f'[data-task="{name}"]'
    x, y = middle_of(page, selector)

    def drag() -> None:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 150, y + 120, steps=150)
        page.mouse.up()

    return frames_during(what, page, drag, f"document.querySelector('{selector}').parentElement.style.transform")


def scroll_log(page: Page) -> Figure:
    scroller = "[role=log] .cm-scroller"
    page.mouse.move(*middle_of(page, scroller))

    def scroll() -> None:
        for _ in range(150):
            page.mouse.wheel(0, -400)

    return frames_during("Scroll that log", page, scroll, f"document.querySelector('{scroller}').scrollTop")


def measure(server: Server, visitor: Visitor) -> list[Figure]:
    graph = large_graph()
    made = server.api.post(f"{_PROJECT}/pipelines", json={"name": "large", "graph": graph}).raise_for_status().json()
    _, wide = server.run(large_run(graph))
    _, printing = server.run(long_log())

    drawn = f"document.querySelectorAll('[data-task]').length === {TASKS}"
    opening, page = visitor.open(f"Open {TASKS} tasks in the editor", f"/pipelines/{made['id']}/edit", drawn)
    figures = [opening, drag_task("Drag a task, with all in view", page, "task 250")]
    page.mouse.move(*middle_of(page, '[data-task="task 270"]'))
    for _ in range(8):
        page.get_by_role("button", name="Zoom in").click()
        page.wait_for_timeout(100)
    page.wait_for_timeout(1000)
    figures.append(drag_task("Drag a task, zoomed in", page, "task 249"))

    ended = f"document.querySelector('[data-nodes=\"{TASKS}\"] [data-step][data-state=Succeeded]')"
    figures.append(visitor.open(f"Open a run of {TASKS} tasks", f"/runs/{wide['id']}", ended)[0])
    loaded = f"document.querySelector('[role=log]')?.dataset.lines >= {LOG_LINES}"
    path = f"/runs/{printing['id']}?task={printing['name']}"
    opening, page = visitor.open(f"Open a log of {LOG_LINES:,} lines", path, loaded)
    return [*figures, opening, scroll_log(page)]


def main() -> int:
    with running_server() as server, sync_playwright() as playwright:
        figures = measure(server, Visitor(launch(playwright), server))
    print("| What | Measured |\n|---|---|")
    for what, shown, met in figures:
        print(f"| {what} | {shown}{'' if met else ', which misses the target'} |")
    return 0 if all(figure.met for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
