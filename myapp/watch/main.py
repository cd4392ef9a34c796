"""Drives every run, workload and service of the installation for as long as this process leads, until told to stop."""

import asyncio
import logging
import signal
from contextlib import closing, suppress

from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.leases.leading import Leadership
from myapp.leases.terms import elected
from myapp.runs.driving.driver import drive
from myapp.runs.driving.reserve import spend_reserve
from myapp.runs.kubernetes.fleet import watching_clusters
from myapp.serving.control.loop import keeping_services
from myapp.wake import DRIVERS, WATCH
from myapp.workloads.leading.loop import keeping_workloads

log = logging.getLogger(__name__)

_LOSS_CHECK_SECONDS = 1.0


async def watch_runs(installation: Installation) -> None:
    standing = asyncio.create_task(_stand_for_election(installation))
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, standing.cancel)
    with closing(installation.wake.listen(WATCH)), suppress(asyncio.CancelledError):
        installation.wake.notify(DRIVERS)  # commands that drive their own runs hand them over
        await standing


async def _stand_for_election(installation: Installation) -> None:
    leadership = Leadership(installation)

    def stands_again() -> bool:
        if leadership.is_failing:
            spend_reserve(installation.home.reserve)  # the disk may be full
        return True

    while await elected(leadership, installation.wake, stands_again):
        try:
            leading = leadership.installation
            with (
                watching_clusters(leading),
                keeping_workloads(leading),
                keeping_services(leading),
                suppress(DeposedError),
            ):
                await _drive_for_a_term(leadership)
        finally:
            leadership.release()
        log.warning("Another process leads now. This one stands by.")


async def _drive_for_a_term(leadership: Leadership) -> None:
    driving = asyncio.create_task(drive(leadership.installation))
    try:
        while not leadership.lost.is_set() and not driving.done():
            await asyncio.wait([driving], timeout=_LOSS_CHECK_SECONDS)
    finally:
        driving.cancel()
        await asyncio.wait([driving])
    if not driving.cancelled():
        driving.result()
