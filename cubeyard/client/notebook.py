"""A run in a notebook: a link, what it waits for or why it failed, and its graph."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from cubeyard.client.connection import Connection
from cubeyard.client.drawing import colour_of, safe, svg_of
from cubeyard.client.errors import CubeyardError
from cubeyard.client.graph import Graph
from cubeyard.wording import elapsed

if TYPE_CHECKING:
    from cubeyard.client.run import Run

MOST_NODES = 10_000
_displays: "WeakKeyDictionary[Run, Display]" = WeakKeyDictionary()


def kernel() -> Any:
    """IPython's shell, if this is a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def html_of(run: "Run") -> str:
    """Showing a value must neither fail nor wait for a server to come back."""
    if display := _displays.pop(run, None):
        display.give_way()
    connection = Connection(run._connection.transport, 0, print)
    try:
        run._view = connection.get(run._route())
        graph = Graph(run.name, connection.get(run._route("outline")))
        nodes = list(islice(connection.items(run._route("nodes")), MOST_NODES + 1))
    except CubeyardError as error:
        return _page(run, None, f"This is how it was last seen. {error}")
    graph.add(nodes[:MOST_NODES])
    return _page(run, graph, f"The graph counts only the first {MOST_NODES:,} nodes." if nodes[MOST_NODES:] else "")


class Display:
    """An output of the present cell that is kept up to date."""

    def __init__(self, run: "Run") -> None:
        self._cell = kernel().execution_count
        self._html = _page(run, None)
        self._handle = sys.modules["IPython.display"].display(self._bundle(run), raw=True, display_id=True)
        _displays[run] = self

    def show(self, run: "Run", graph: Graph | None) -> None:
        if (html := _page(run, graph)) != self._html:
            self._html = html
            self._handle.update(self._bundle(run), raw=True)

    def give_way(self) -> None:
        """A cell that ends in `run.wait()` shows the run as its value, and one graph is enough."""
        if kernel().execution_count == self._cell:
            self._handle.update({"text/html": "", "text/plain": ""}, raw=True)

    def _bundle(self, run: "Run") -> dict[str, str]:
        return {"text/html": self._html, "text/plain": repr(run)}


def headway(run: "Run") -> list[str]:
    progress = run._view["progress"]
    tasks = f"{progress['ended']:,}/{progress['total']:,} tasks" if progress["total"] else ""
    return list(filter(None, (tasks, elapsed(run.started_at, run.finished_at))))


def _page(run: "Run", graph: Graph | None, note: str = "") -> str:
    facts = "".join(f" · {safe(each)}" for each in headway(run))
    said = " ".join(filter(None, (run.cause, run.next_step)))
    lines = "".join(f'<div style="margin-top:4px">{safe(each)}</div>' for each in (said, note) if each)
    drawing = svg_of(graph.columns(), ended=run.finished) if graph else ""
    return (
        # The classes keep MathJax from reading a user's dollar signs as formulas.
        '<div class="tex2jax_ignore mathjax_ignore" style="font:13px/1.5 system-ui,sans-serif">'
        f'<div><a href="{safe(run.url)}" target="_blank" rel="noopener" '
        f'style="color:inherit;font-weight:600;text-decoration:underline">{safe(run.name)}</a> '
        f'<span style="color:{colour_of(run.phase)}">●</span> {safe(run.phase)}'
        f'<span style="opacity:0.75">{facts}</span></div>{lines}'
        f'<div style="overflow-x:auto;margin-top:8px">{drawing}</div></div>'
    )
