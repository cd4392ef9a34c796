"""A module of ours in a process of its own, so that its memory is given back and its work holds up nobody."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

from myapp.home import Installation

_REST_AFTER_A_CRASH_SECONDS = 1


class BackgroundProcess:
    """It unpickles the settings and `argument` from its standard input, and must leave when that is closed.

    The topic is woken when it has left, since work may have come just then.
    """

    def __init__(
        self, module: str, topic: str, argument: object = None, environment: Mapping[str, str] | None = None
    ) -> None:
        self._module, self._topic, self._argument, self._environment = module, topic, argument, environment or {}
        self._process: subprocess.Popen[bytes] | None = None

    def keep_running(self, installation: Installation) -> None:
        if self._process and self._process.returncode is None:
            return
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", self._module],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            env={**self._environment, **os.environ},
            start_new_session=True,  # Ctrl-C is meant for the command, which then stops its work in good order
        )
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps((installation.settings, self._argument)))
        threading.Thread(target=self._see_off, args=(installation, self._process), daemon=True).start()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _see_off(self, installation: Installation, process: subprocess.Popen[bytes]) -> None:
        has_crashed = process.wait() != 0
        assert process.stdin
        process.stdin.close()
        if has_crashed:
            time.sleep(_REST_AFTER_A_CRASH_SECONDS)
        installation.wake.notify(self._topic)
