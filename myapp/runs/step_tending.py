"""One look at each step that waits for the platform. It is safe to repeat, also in two processes at once."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from cubeyard.workflow.duties import Duty, duty_of
from myapp.database import utc_now
from myapp.engine.state import NodeType
from myapp.errors import RefusedError, UnavailableError
from myapp.home import Installation
from myapp.runs.attending import TaskKey, fail_step, locked_step
from myapp.runs.models import Run, RunNode
from myapp.storage import StorageUnavailableError

log = logging.getLogger(__name__)

LOOK_AGAIN, _AFTER_AN_OUTAGE = timedelta(seconds=0.5), timedelta(seconds=5)
Advance = Callable[[Installation, TaskKey], bool]
"""Says whether it is done with the step. A RefusedError fails the step."""

_WAITING = (
    select(RunNode)
    .join(Run, Run.id == RunNode.run_id)
    .where(Run.finished_at.is_(None), RunNode.type == str(NodeType.SUSPEND), RunNode.finished_at.is_(None))
    .where(RunNode.resume_with.is_(None), RunNode.replaced.is_(False))
    .order_by(RunNode.run_id, RunNode.number)
)


def tend_steps(installation: Installation, is_ours: Callable[[Duty], bool], advance: Advance) -> datetime | None:
    """Gives the time of the next look, if any step still waits."""
    with installation.database.read() as session:
        duties = {(node.run_id, node.number): duty_of(node.details.get("inputs")) for node in session.scalars(_WAITING)}
    steps = [key for key, duty in duties.items() if duty and is_ours(duty)]
    pauses = [pause for key in steps if (pause := _tend(installation, advance, key))]
    return utc_now() + min(pauses) if pauses else None


def _tend(installation: Installation, advance: Advance, key: TaskKey) -> timedelta | None:
    try:
        return None if advance(installation, key) else LOOK_AGAIN
    except (OperationalError, StorageUnavailableError, UnavailableError) as error:
        log.warning("Task %s of run %s waits for a server that is away: %s", key[1], key[0], error)
        return _AFTER_AN_OUTAGE
    except RefusedError as error:
        cause = str(error)
    except Exception as error:  # another try would meet the same, and the run would wait for ever
        log.exception("Task %s of run %s met a fault", key[1], key[0])
        cause = f"Cubeyard itself failed ({type(error).__name__}). The log of `worker` has the details"
    with installation.database.write() as session:
        if node := locked_step(session, key):
            is_a_name = cause[1:2].isupper() or cause.startswith("Cubeyard")
            fail_step(session, node, cause if is_a_name else cause[0].lower() + cause[1:])
    return None
