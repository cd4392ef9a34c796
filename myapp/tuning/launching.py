"""Starts the tuner: a process of its own, so that Optuna's memory is given back and its work holds up nobody."""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress

from myapp.home import Installation
from myapp.tuning.topics import TEND

_REST_AFTER_A_CRASH_SECONDS = 1
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # its matrices are small, and trials need the cores


class TunerProcess:
    """The tuner leaves when no study needs it, and the moment that this process has gone."""

    def __init__(self, only: int | None = None) -> None:
        self._only = only
        self._process: subprocess.Popen[bytes] | None = None

    def keep_running(self, installation: Installation) -> None:
        if self._process and self._process.returncode is None:
            return
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "myapp.tuning.tuner"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            env=_ONE_THREAD | dict(os.environ),
            start_new_session=True,  # Ctrl-C is meant for the command, which then stops the study in good order
        )
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps((installation.settings, self._only)))
        threading.Thread(target=_see_off, args=(installation, self._process), name="tuner", daemon=True).start()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def _see_off(installation: Installation, process: subprocess.Popen[bytes]) -> None:
    """A study may have come just as it left."""
    has_crashed = process.wait() != 0
    assert process.stdin
    process.stdin.close()
    if has_crashed:
        time.sleep(_REST_AFTER_A_CRASH_SECONDS)
    installation.wake.notify(TEND)
