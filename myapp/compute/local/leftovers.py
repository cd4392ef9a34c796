"""Ends a task whose supervisor died."""

import fcntl
import logging
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from myapp.compute.local.engines import engine_at
from myapp.compute.local.runner import journal
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.runner.plan import ENGINE_LOCK, MARK_VARIABLE

_START_TIME_TOLERANCE = 2.0  # Linux gives the time of boot in whole seconds
_GIVE_UP_SECONDS = 10

_log = logging.getLogger(__name__)


def finish_lost(folder: str, records: Sequence[journal.Record]) -> journal.Finished:
    """Kill what is left of it, and record the loss. Blocks."""
    if created := [record for record in records if record["kind"] == "created"]:
        _remove_containers(folder, created)
    marks = {record["mark"] for record in records if record["kind"] == "claimed"}
    leaders = {record["pid"]: record["at"] for record in records if record["kind"] == "running"}
    deadline = time.monotonic() + _GIVE_UP_SECONDS
    while (found := _find(marks, leaders)) and time.monotonic() < deadline:
        for process in found:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)
    error = TaskError(
        "TaskLost",
        "the process that supervised it is gone, as after a restart of the machine, so its result is unknown",
        "Retry the run, or give the template a `retryStrategy` with `retryPolicy: Always`.",
        message="the task was lost with its supervisor",
    )
    finished = journal.Finished(kind="finished", at=time.time(), fault=error.fault)
    journal.finish_abandoned(folder, finished)
    return finished


def _remove_containers(folder: str, created: Sequence[journal.Created]) -> None:
    """With the engine that made them, whatever the settings say now."""
    from myapp.compute.local.runner.contained.client import Client
    from myapp.compute.local.runner.contained.ownership import reclaim

    deadline = time.monotonic() + _GIVE_UP_SECONDS
    with suppress(FileNotFoundError), open(f"{folder}/{ENGINE_LOCK}", "rb") as lock:
        while time.monotonic() < deadline:  # a command that outlived the supervisor may still be creating one
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.02)
    client = Client(engine_at(created[0]["engine"], created[0]["program"]), folder)
    if complaint := client.remove([record["name"] for record in created]):
        _log.warning("The containers of the lost task in %s could not be removed: %s", folder, complaint)
    reclaim(client, created[0]["image_id"], [folder], since=0)  # or the folder could not be removed


def _find(marks: set[str], leaders: dict[int, float]) -> set[psutil.Process]:
    """A container's first process is known by its id and start time, and the others by descent or by the mark."""
    found = set()
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            is_leader = pid in leaders and abs(process.create_time() - leaders[pid]) < _START_TIME_TOLERANCE
            if process.status() != psutil.STATUS_ZOMBIE and (
                is_leader or process.environ().get(MARK_VARIABLE) in marks
            ):
                found |= {process, *process.children(recursive=True)}
    return found
