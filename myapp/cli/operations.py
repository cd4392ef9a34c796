"""Follows an operation to its end. On a home without a worker, the command does the work itself."""

import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import select

from myapp.cli.calling import AtHome, Routes
from myapp.cli.runs.text import remark
from myapp.data.operations import api
from myapp.data.operations.models import Operation
from myapp.data.operations.performing import perform
from myapp.data.operations.topics import DUE
from myapp.data.operations.views import OperationFailure, OperationView
from myapp.errors import InvalidInputError

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.02, 1.0


def result_of(
    opened: Routes, operation: OperationView, advice: Callable[[OperationFailure], list[str]] = lambda failure: []
) -> dict[str, Any]:
    """A failure is told, with the lines of `advice`, and exits: with 2 if the input was refused. Ctrl-C cancels."""
    pause, told = _FIRST_PAUSE_SECONDS, None
    try:
        while operation.finished_at is None:
            if isinstance(opened, AtHome) and not opened.installation.wake.has_listeners(DUE):
                with opened.installation.database.read() as session:
                    own = session.scalars(select(Operation.id).filter_by(uid=operation.id)).one()
                perform(opened.installation, own)
            else:
                time.sleep(pause := min(pause * 1.3, _LONGEST_PAUSE_SECONDS))
            operation = opened.call(api.read_operation, operation.project, operation.id)
            if (waiting := operation.waiting) and waiting != told:
                remark(f"{waiting.cause} {waiting.next_step or ''}".rstrip())
            told = waiting
    except KeyboardInterrupt:
        opened.call(api.cancel_operation, operation.project, operation.id)
        raise
    if failure := operation.failure:
        remark(f"{failure.message} {failure.next_step or ''}".rstrip(), *advice(failure))
        raise SystemExit(2 if failure.code == InvalidInputError.code else 1)
    return operation.result or {}
