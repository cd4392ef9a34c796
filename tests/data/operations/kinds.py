"""Kinds that misbehave to order, and a dispatcher that knows them."""

import os
import signal
import time
from pathlib import Path

from myapp.data.operations import dispatcher
from myapp.data.operations.failures import OperationError
from myapp.data.operations.work import operation_kind


@operation_kind("test.echo", quick=True, private=True, role="viewer")
def echo(work):
    (work.scratch / "left").write_text("behind")
    return {"said": work.arguments["say"], "by": work.actor.username, "pid": os.getpid()}


@operation_kind("test.hold")
def hold(work):
    """Until its folder has `go`. It heeds no cancellation, as a library's long call would not."""
    folder = Path(work.arguments["folder"])
    (work.scratch / "left").write_text("behind")
    work.progress("Holding", 1, 2, "files")
    with work.on_cancel((folder / "hooked").touch):
        (folder / f"pid-{os.getpid()}").touch()
        while not (folder / "go").exists():
            time.sleep(0.02)
    with work.installation.database.write():
        (folder / "effect").write_text(work.key)
    return {}


@operation_kind("test.die")
def die(work):
    os.kill(os.getpid(), signal.SIGKILL)


@operation_kind("test.fail")
def fail(work):
    if work.arguments.get("by_a_bug"):
        raise KeyError("for-no-eyes")
    choices = [{"label": "Day first", "options": {"date_order": "dmy"}}]
    raise OperationError("It is ambiguous.", "Choose.", choices=choices, details={"line": 3})


if __name__ == "__main__":
    dispatcher.main()
