"""Lets a command drive one run for as long as no `watch` does."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from myapp.home import Installation
from myapp.wake import CHANGES, WATCH

_WATCH_CHECK_SECONDS = 1.0


@contextmanager
def standing_in(installation: Installation, run_id: int) -> Iterator[Future[None]]:
    """Works in a thread until the block ends. The future ends earlier only by an error, and wakes `CHANGES` then."""
    loop = asyncio.new_event_loop()
    work = loop.create_task(_stand_in(installation, run_id))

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


async def _stand_in(installation: Installation, run_id: int) -> None:
    while True:
        while installation.wake.has_listeners(WATCH):
            await asyncio.sleep(_WATCH_CHECK_SECONDS)
        from myapp.runs.driving.driver import drive  # a command that only follows never loads the backend

        await drive(installation, only=run_id)
