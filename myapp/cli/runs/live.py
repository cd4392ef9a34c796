"""The task tree that redraws itself at the foot of a terminal, while logs scroll above it."""

import threading

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import Segment, Segments
from rich.text import Text

from myapp.cli.runs.text import elapsed, harmless, width_of
from myapp.cli.runs.tree import Row, Tree
from myapp.runs.views import RunSummary, RunUpdate

_STYLES = {"Pending": "yellow", "Running": "cyan", "Succeeded": "green", "Failed": "red", "Error": "red"}


class LiveDisplay:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._lock = threading.Lock()  # Live draws from a thread of its own
        self._tree = Tree()
        self._run: RunSummary | None = None
        self._fitted: tuple[int, list[Row]] | None = None
        self._live = Live(console=self._console, get_renderable=self._draw, refresh_per_second=4, redirect_stdout=False)
        self._live.start()

    def show(self, update: RunUpdate, text: str) -> None:
        with self._lock:
            self._run = update.run
            if update.nodes:
                self._tree.update(update.nodes)
                self._fitted = None
        if text:
            self._console.print(Segments([Segment(text)]), crop=False)  # as it is: no wrapping, and no time lost

    def close(self) -> None:
        self._live.stop()

    def _draw(self) -> RenderableType:
        with self._lock:
            if self._run is None:
                return Text()
            height = max(self._console.height * 2 // 3 - 3, 2)  # the rest is for the logs
            if self._fitted is None or self._fitted[0] != height:
                self._fitted = height, self._tree.fitted(height)
            run, rows = self._run, self._fitted[1]
        names = [harmless(f"{row.indent}{row.mark} {row.name}") for row in rows]
        width = min(max(map(width_of, names), default=0), self._console.width // 2)
        lines = [Text(), _heading(run), *(_line(row, width) for row in rows)]
        if run.next_step and not run.finished_at:
            lines.append(Text(harmless(run.next_step if run.cause_node_id else f"{run.cause} {run.next_step}"), "dim"))
        return Group(*lines)


def _heading(run: RunSummary) -> Text:
    ending = {"Stop": "Stopping", "Terminate": "Terminating"}.get(run.shutdown or "")
    state = run.phase if run.finished_at else ending or ("Suspended" if run.suspended else run.phase)
    progress = f"  {run.progress.ended:,}/{run.progress.total:,} tasks  {elapsed(run.started_at, run.finished_at)}"
    parts = ((harmless(run.name), "bold"), "  ", (state, _STYLES[run.phase]), (progress, "dim"))
    return Text.assemble(*parts, no_wrap=True, overflow="ellipsis")


def _line(row: Row, width: int) -> Text:
    style = _STYLES.get(row.phase, "dim")
    name = Text.assemble(row.indent, (row.mark, style), " ", harmless(row.name))
    name.truncate(width, overflow="ellipsis", pad=True)
    note = (harmless(row.note), style if row.phase in ("Failed", "Error", "Pending") else "dim")
    return Text.assemble(name, (f"  {row.took:>7}  ", "dim"), note, no_wrap=True, overflow="ellipsis")
