"""The process that moves studies on, each in a thread. `launching` starts it. It may be killed anywhere."""

import logging
import os
import pickle
import select
import sys
import threading
import time
from contextlib import closing, suppress

from sqlalchemy.exc import OperationalError

from myapp.home import Installation, open_home
from myapp.subjects import subject_modules
from myapp.tuning.conducting import conduct
from myapp.tuning.finding import studies_in_need
from myapp.tuning.topics import TEND

_LOOK_SECONDS = 1.0
_LINGER_SECONDS = 5.0
"""A study often follows another, and Optuna takes a second to load."""


def tune(installation: Installation, only: int | None) -> None:
    """Returns once no study has needed it for a while, or whoever started it has closed its standard input."""
    threads: dict[int, threading.Thread] = {}
    listener = installation.wake.listen(TEND) if only is None else None
    last_needed = time.monotonic()
    while time.monotonic() - last_needed < _LINGER_SECONDS:
        threads = {study_id: thread for study_id, thread in threads.items() if thread.is_alive()}
        with suppress(OperationalError), installation.database.read() as session:
            for study_id in set(studies_in_need(session, only)) - set(threads):
                threads[study_id] = threading.Thread(target=_conduct_alone, args=(installation, study_id), daemon=True)
                threads[study_id].start()
        last_needed = time.monotonic() if threads else last_needed
        sources = [sys.stdin.fileno(), *([listener.fileno()] if listener else [])]
        if sys.stdin.fileno() in select.select(sources, [], [], _LOOK_SECONDS)[0]:
            break
        if listener:
            listener.drain()
    if listener:
        listener.close()


def _conduct_alone(installation: Installation, study_id: int) -> None:
    """The lock only spares work. Tuners of other machines do not see it, and the study's revision keeps them apart."""
    name = f"study-{study_id}"
    with suppress(BlockingIOError), installation.home.lock(name, wait=False):
        conduct(installation, study_id)
        (installation.home.locks / name).unlink(missing_ok=True)


def main() -> None:
    settings, only = pickle.load(sys.stdin.buffer)
    logging.basicConfig(format="tuner: %(message)s", level=logging.WARNING)
    subject_modules("models")
    with closing(open_home(settings)) as installation:
        tune(installation, only)
        os._exit(0)  # threads may be deep in a sampler, and nothing of theirs counts until it is committed


if __name__ == "__main__":
    main()
