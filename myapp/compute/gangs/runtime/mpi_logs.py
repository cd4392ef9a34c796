"""MPI sends all that its ranks print to mpirun. This leads it into their workers' logs instead, in whole lines."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from .remote import CHUNK

_ANNOUNCEMENTS = "CUBEYARD_WORKER_LOG"
"""In a worker: a named pipe, to which a rank writes the path of another that it will print to."""
_DRAINING_SECONDS = 2
# Rank 0's output stays with mpirun, since the task's metrics and result are read from the launcher's.
# MPICH stops the other ranks only when one dies of a signal. After an exit code, they would wait for it for ever.
TO_OWN_LOG = f"""
all=${_ANNOUNCEMENTS}
if [ "${{OMPI_COMM_WORLD_RANK:-${{PMI_RANK:-$PMIX_RANK}}}}" != 0 ] && [ -p "$all" ] && mkfifo "$all.$$"; then
  echo "$all.$$" >"$all" && exec >"$all.$$" 2>&1
fi
[ -z "$OMPI_COMM_WORLD_RANK" ] || exec "$0" "$@"
"$0" "$@" && exit
echo "MPI's rank $PMI_RANK exited with code $?." >&2
kill $$
"""


@contextlib.contextmanager
def ranks_logged(path: Path) -> Iterator[None]:
    os.mkfifo(path)
    os.environ[_ANNOUNCEMENTS] = str(path)
    copiers: list[threading.Thread] = []
    turn = threading.Lock()

    def copy(pipe: bytes) -> None:
        with open(pipe, "rb") as lines, open(1, "wb", closefd=False) as log:
            os.unlink(pipe)
            while line := lines.readline(CHUNK):
                with turn:
                    log.write(line if line.endswith(b"\n") else line + b"\n")
                    log.flush()

    def listen() -> None:
        with open(os.open(path, os.O_RDWR), "rb") as announced:  # as a writer too, so that it never ends
            for line in announced:
                (copier := threading.Thread(target=copy, args=(line[:-1],), daemon=True)).start()
                copiers.append(copier)

    threading.Thread(target=listen, daemon=True).start()
    try:
        yield
    finally:
        deadline = time.monotonic() + _DRAINING_SECONDS
        for copier in copiers:
            copier.join(max(0, deadline - time.monotonic()))
