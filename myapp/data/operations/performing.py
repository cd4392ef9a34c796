"""Carries out one attempt in this process."""

import errno
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session, joinedload, undefer

from myapp.accounts.actors import find_actor
from myapp.accounts.models import User
from myapp.data.operations import leasing
from myapp.data.operations.failures import OperationError, failure_of
from myapp.data.operations.leasing import Attempt
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.scratch import remove_scratch, scratch_of
from myapp.data.operations.work import KINDS, Kind, Work
from myapp.database import utc_now
from myapp.errors import ConflictError, DeposedError, RefusedError
from myapp.home import Installation
from myapp.projects.access import require_project
from myapp.storage import StorageUnavailableError
from myapp.subjects import subject_modules

log = logging.getLogger(__name__)

_BEAT_SECONDS = 0.25
"""How soon progress shows and a cancellation is noticed."""


def perform(installation: Installation, operation_id: int) -> Operation:
    """Gives it once it has ended, having done it here unless another process does. Call it outside a transaction."""
    subject_modules("models")
    subject_modules("operations")
    while True:
        with installation.database.write() as session:
            for lapsed in leasing.lapsed_attempts(session, utc_now()):
                leasing.note_lapse(session, lapsed)
            attempt = leasing.claim(session, operation_id)
        if attempt:
            carry_out(installation, attempt)
        with installation.database.read() as session:
            whole = [undefer("*"), joinedload(Operation.project), joinedload(Operation.creator)]
            operation = session.get_one(Operation, operation_id, options=whole)
        if operation.phase not in UNFINISHED:
            return operation
        time.sleep(_BEAT_SECONDS)


def perform_pending(installation: Installation) -> list[Operation]:
    """All that wait, oldest first, with those that they start."""
    done: list[Operation] = []
    while True:
        with installation.database.read() as session:
            oldest = session.scalar(select(Operation.id).filter_by(phase="Pending").order_by(Operation.id).limit(1))
        if oldest is None:
            return done
        done.append(perform(installation, oldest))


def carry_out(installation: Installation, attempt: Attempt) -> None:
    try:
        kind, work = _prepare(installation, attempt)
        with _heartbeat(installation, attempt, work):
            result = kind.handler(work)
        with installation.database.write() as session:
            if leasing.holds(session, attempt):
                for write in work.on_success:
                    write(session)
                leasing.succeed(session, attempt, result)
    except KeyboardInterrupt:
        with installation.database.write() as session:
            leasing.give_back(session, attempt)
        raise
    except OperationalError:  # the database is away, which is no fault of the operation: it is done again
        raise
    except Exception as error:
        with installation.database.write() as session:
            if leasing.holds(session, attempt):  # what a cancelled one raises says nothing
                leasing.fail(session, attempt, _explain(error))
    finally:
        remove_scratch(installation.home, attempt)


def _prepare(installation: Installation, attempt: Attempt) -> tuple[Kind, Work]:
    def guard(session: Session) -> None:
        if not leasing.holds(session, attempt):
            raise DeposedError("The operation was cancelled, or is done elsewhere")

    with installation.database.read() as session:
        operation = session.get_one(Operation, attempt.operation_id)
        if (kind := KINDS.get(operation.kind)) is None:
            raise ConflictError(f"This worker does not know operations of the kind {operation.kind}. Upgrade it.")
        if (actor := find_actor(session, User.id == operation.creator_id)) is None:
            raise ConflictError("Whoever asked for it is no longer an active user.")
        project = require_project(session, actor, operation.project.name, kind.role)
        run_id, number = operation.run_id, operation.node_number
        step = None if run_id is None or number is None else (run_id, number)
        fenced = replace(installation, database=installation.database.guarded(guard))
        work = Work(fenced, actor, project, operation.arguments, operation.key, scratch_of(fenced.home, attempt), step)
    work.scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    return kind, work


@contextmanager
def _heartbeat(installation: Installation, attempt: Attempt, work: Work) -> Iterator[None]:
    has_ended = threading.Event()

    def beat() -> None:
        stored, renewed_at = None, time.monotonic()
        while not has_ended.wait(_BEAT_SECONDS):
            progress = work.latest_progress
            is_due = progress != stored or time.monotonic() - renewed_at > installation.settings.lease_seconds / 2
            with suppress(OperationalError):  # the next beat tries again
                with installation.database.write() if is_due else installation.database.read() as session:
                    holds = leasing.renew(session, attempt, progress) if is_due else leasing.holds(session, attempt)
                if not holds:
                    work.cancel()
                    return
                if is_due:
                    stored, renewed_at = progress, time.monotonic()

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()


def _explain(error: Exception) -> dict[str, Any]:
    if isinstance(error, OperationError):
        return error.failure
    if isinstance(error, RefusedError):
        return failure_of(error.code, str(error))
    if isinstance(error, StorageUnavailableError):
        return failure_of("unavailable", str(error), "Try again when the storage is back.")
    if isinstance(error, MemoryError):
        return failure_of("killed", "It ran out of memory.", "Give the worker more memory, or use less data.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return failure_of("disk_full", "The worker's disk is full.", "Free some space, and try again.")
    log.error("An operation met a fault", exc_info=error)
    message = f"Cubeyard itself failed ({type(error).__name__})."
    return failure_of("internal", message, "The log of `worker` has the details.")
