"""Ends a process the moment its parent has gone, even by `kill -9`, so that no orphan keeps a port or a lock."""

import os
import signal
import threading

VARIABLE = "CUBEYARD_LIFELINE"
"""Names the reading end of a pipe that only the supervisor could write to."""


def hold_lifeline() -> bool:
    """Tie this process to its supervisor, and say whether it has one."""
    descriptor = os.environ.pop(VARIABLE, None)
    if descriptor is not None:
        die_when_closed(int(descriptor))
    return descriptor is not None


def die_when_closed(descriptor: int) -> None:
    def wait() -> None:
        # Signals belong to the main thread, which may be asleep in a system call that only they would end.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        os.read(descriptor, 1)
        os.kill(os.getpid(), signal.SIGKILL)  # every process is built to survive this, and a successor may be waiting

    os.set_inheritable(descriptor, False)
    threading.Thread(target=wait, name="lifeline", daemon=True).start()
