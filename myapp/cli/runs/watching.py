"""Shows a run on standard error until it ends."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import partial
from itertools import dropwhile
from typing import NoReturn, Protocol

from cubeyard.narration import Lines, narrate
from cubeyard.wording import shortened
from myapp.cli.runs.gateway import Gateway
from myapp.cli.runs.text import elapsed, print_json, remark
from myapp.runs.views import EventView, Part, RunSummary, RunUpdate, StreamQuery

_OUTPUT_CHARACTERS = 500


class Display(Protocol):
    def show(self, update: RunUpdate, text: str) -> None: ...

    def close(self) -> None: ...


class _PlainDisplay:
    def show(self, update: RunUpdate, text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()

    def close(self) -> None:
        pass


def watch(gateway: Gateway, run: RunSummary, *, logs: bool, after: Collection[str] = ()) -> RunSummary:
    """With `after`, events are told only from the first of one of these types."""
    terminal = sys.stderr.isatty()
    live = terminal and os.environ.get("TERM", "dumb") not in ("dumb", "unknown")
    wanted: dict[Part, bool] = {"events": True, "nodes": live, "logs": logs}
    query = StreamQuery(include=[part for part in wanted if wanted[part]], attempt=run.attempt)
    lines = Lines(terminal=terminal, styled=live and not os.environ.get("NO_COLOR"))
    with closing(_display(live)) as display, closing(gateway.follow(run.id, query)) as updates:
        for update in updates:
            events = list(dropwhile(partial(_is_none_of, after), update.events)) if after else update.events
            after = () if events else after
            text = "".join(narrate(lines, events, update.logs, live=live))
            display.show(update, text + (lines.end_line() if live else ""))
            run = update.run
        display.show(RunUpdate(run=run, nodes=[], events=[], logs=[]), lines.end())
    return run


def conclude(gateway: Gateway, run: RunSummary, *, as_json: bool) -> NoReturn:
    if as_json:
        print_json(gateway.workflow(run.id))
    if run.phase == "Succeeded" and not as_json:
        outputs = gateway.run(run.id).outputs.parameters
        remark(*(f"{each.name} = {shortened(each.value or '', _OUTPUT_CHARACTERS)}" for each in outputs))
    remark(*closing_words(run))
    raise SystemExit(0 if run.phase == "Succeeded" else 1)


def closing_words(run: RunSummary) -> Iterator[str]:
    took = f" after {elapsed(run.started_at, run.finished_at)}" if run.started_at else ""
    outcome = {"Succeeded": "succeeded", "Failed": "failed"}.get(run.phase, f"ended as {run.phase}")
    yield f"Run {run.name} {outcome}{took}."
    yield from filter(None, (run.cause, None if run.reason == "Stopped" else run.next_step))
    if run.phase != "Succeeded":
        yield f"To run it again and keep what succeeded: cubeyard retry {short_id(run)}"


def short_id(run: RunSummary) -> str:
    """Names may repeat, so suggested commands use this."""
    return run.id[:8]


def _display(live: bool) -> Display:
    if not live:
        return _PlainDisplay()
    from myapp.cli.runs.live import LiveDisplay

    return LiveDisplay()


def _is_none_of(types: Collection[str], event: EventView) -> bool:
    return event.type not in types
