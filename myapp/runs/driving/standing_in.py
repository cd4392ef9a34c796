"""Lets a command drive its own runs for as long as no `watch` does."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING

from myapp.clusters.models import KUBERNETES
from myapp.home import Installation
from myapp.leases.status import watch_is_running
from myapp.runs.models import Run
from myapp.wake import CHANGES, WATCH

if TYPE_CHECKING:
    from myapp.runs.driving.driver import Chosen

_WATCH_CHECK_SECONDS = 1.0
_RELIEF_CHECK_SECONDS = 0.2


def standing_in(installation: Installation, run: Run) -> AbstractContextManager[Future[None]]:
    return standing_in_for(installation, run.id, on_kubernetes=run.cluster.kind == KUBERNETES)


@contextmanager
def standing_in_for(installation: Installation, runs: "int | Chosen", *, on_kubernetes: bool) -> Iterator[Future[None]]:
    """Works in a thread until the block ends. The future ends earlier only by an error, and wakes `CHANGES` then."""
    loop = asyncio.new_event_loop()
    work = loop.create_task(_stand_in(installation, runs, on_kubernetes))

    def run_loop() -> None:
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(work)

    with ThreadPoolExecutor(1, "driver") as thread:
        outcome = thread.submit(run_loop)
        outcome.add_done_callback(lambda _: installation.wake.notify(CHANGES))
        try:
            yield outcome
        finally:
            loop.call_soon_threadsafe(work.cancel)
    loop.close()


async def _stand_in(installation: Installation, runs: "int | Chosen", on_kubernetes: bool) -> None:
    while True:
        while watch_is_running(installation):
            await asyncio.sleep(_WATCH_CHECK_SECONDS)
        if on_kubernetes:
            await _lead(installation)
        else:
            from myapp.runs.driving.driver import drive  # a command that only follows never loads the backend

            await drive(installation, only=runs)


async def _lead(installation: Installation) -> None:
    """The queue and the watches serve all runs at once, so commands take turns at keeping them."""
    from myapp.leases.leading import Leadership
    from myapp.leases.terms import elected
    from myapp.runs.kubernetes.fleet import watching_clusters

    leadership = Leadership(installation, stands_in=True)
    try:
        if await elected(leadership, installation.wake, lambda: not watch_is_running(installation)):
            with watching_clusters(leadership.installation):
                while not leadership.lost.is_set() and not installation.wake.has_listeners(WATCH):
                    await asyncio.sleep(_RELIEF_CHECK_SECONDS)
    finally:
        leadership.release()
