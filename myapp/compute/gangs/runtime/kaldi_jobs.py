"""Takes the place of Kaldi's run.pl and queue.pl, and runs the jobs in the workers. Kaldi's scripts parse its logs."""

from __future__ import annotations

import collections
import contextlib
import os
import re
import resource
import sys
import threading
import time
from pathlib import Path

from .amounts import amounts_of
from .kaldi_options import Jobs, UsageError, read_jobs
from .kaldi_slots import Seat, Slots
from .place import PROCESSES, Place, read_place
from .programs import changed_variables, own_folder
from .remote import Request, run_in

_SHOWN_LINES = 10


def run_jobs(program: str, arguments: list[str]) -> int:
    try:
        jobs = read_jobs(arguments)
    except UsageError as error:
        print(f"{program}: {error}.", file=sys.stderr)
        return 1
    if not (failed := _run_all(program, jobs)):
        return 0
    _show_end(jobs.filled(jobs.log, failed[0]))
    if (total := len(jobs.numbers)) == 1:
        print(f"{program}: job failed, log is in {jobs.filled(jobs.log, failed[0])}", file=sys.stderr)
    else:
        print(f"{program}: {len(failed)} / {total} failed, log is in {jobs.filled(jobs.log, '*')}", file=sys.stderr)
    return 1


def _show_end(log: str) -> None:
    """The task's log is at hand, and a job's is in a workspace."""
    with contextlib.suppress(OSError), open(log, errors="replace") as file:
        for line in collections.deque((line for line in file if not line.startswith("#")), _SHOWN_LINES):
            print(f"{log}: {line.rstrip()}", file=sys.stderr)


def _run_all(program: str, jobs: Jobs) -> list[int]:
    """Returns the numbers of those that failed."""
    place, amounts, variables = read_place(), amounts_of("worker"), changed_variables()
    cores = place.processes if os.environ.get(PROCESSES, "").strip() else max(amounts.cores, amounts.gpus)
    slots = Slots(own_folder() / "slots", len(place.members["worker"]), cores, amounts.gpus)
    with contextlib.suppress(ValueError, OSError):  # a job holds a connection, its log and its locks
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    room = threading.Semaphore(jobs.at_once or len(jobs.numbers))
    succeeded: set[int] = set()

    def run(number: int, seat: Seat) -> None:
        try:
            with seat.locks:
                if _run_one(place, jobs, number, seat, variables):
                    succeeded.add(number)
        except OSError as error:
            print(f"{program}: the log {jobs.filled(jobs.log, number)} cannot be written: {error}.", file=sys.stderr)
        finally:
            room.release()

    threads = []
    for number in jobs.numbers:
        earlier = None if jobs.pick == "all" else _earlier_success(Path(jobs.filled(jobs.log, number)))
        if earlier:
            succeeded.add(number)
        elif earlier is None or jobs.pick == "failed":
            room.acquire()
            threads.append(threading.Thread(target=run, args=(number, slots.take(jobs.threads, jobs.gpus))))
            threads[-1].start()
    for thread in threads:
        thread.join()
    return [number for number in jobs.numbers if number not in succeeded]


def _earlier_success(log: Path) -> bool | None:
    """None if the job never ended."""
    try:
        codes = re.findall(rb"# Ended \(code ([^)\n]*)\)", log.read_bytes())
    except OSError:
        return None
    return codes[-1] == b"0" if codes else None


def _run_one(place: Place, jobs: Jobs, number: int, seat: Seat, variables: dict[str, str]) -> bool:
    path, command = Path(jobs.filled(jobs.log, number)), jobs.filled(jobs.command, number)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(f"# {command}\n# Running on worker-{seat.worker}\n# Started at {_date()}\n#\n"))
    words = ["bash", "-c", f"exec 2>&1; ( {command}\n)"]
    request = Request(words, variables, os.getcwd(), seat.gpus or None, note=f"Running the job with the log {path}")
    began = int(time.time())
    with open(path, "ab", buffering=0) as log:
        try:
            status = run_in(place.members["worker"][seat.worker], place.token, request, lambda _, data: log.write(data))
        except OSError as error:
            log.write(f"# The job was lost: {error}\n".encode())
            status = 255
        seconds = int(time.time()) - began
        outcome = f"code {status}" if status >= 0 else f"code 0; signal {-status}"
        log.write(f"# Accounting: time={seconds} threads={jobs.threads}\n".encode())
        log.write(f"# Ended ({outcome}) at {_date()}, elapsed time {seconds} seconds\n".encode())
    return status == 0


def _date() -> str:
    return time.strftime("%a %b %e %H:%M:%S %Z %Y")
