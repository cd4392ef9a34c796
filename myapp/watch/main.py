"""Drives every run of the installation until told to stop."""

import asyncio
import signal
from contextlib import closing, suppress

from myapp.home import Installation
from myapp.runs.driving.driver import drive
from myapp.wake import DRIVERS, WATCH


async def watch_runs(installation: Installation) -> None:
    driving = asyncio.create_task(drive(installation))
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, driving.cancel)
    with closing(installation.wake.listen(WATCH)), suppress(asyncio.CancelledError):
        installation.wake.notify(DRIVERS)  # commands that drive their own runs hand them over
        await driving
