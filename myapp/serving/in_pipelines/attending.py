"""One look at each waiting step. It is safe to repeat, also in two processes at once."""

import logging
import time
from datetime import datetime, timedelta

from sqlalchemy.exc import OperationalError

from cubeyard.workflow.duties import REGISTER, Duty
from myapp.database import utc_now
from myapp.errors import RefusedError, UnavailableError
from myapp.home import Installation
from myapp.runs.attending import TaskKey, fail_step, locked_step
from myapp.serving.in_pipelines.finding import TOPICS, steps_waiting_for
from myapp.storage import StorageUnavailableError

log = logging.getLogger(__name__)

_LOOK_AGAIN, _AFTER_AN_OUTAGE = timedelta(seconds=0.5), timedelta(seconds=5)


def attend(installation: Installation, duty: Duty) -> datetime | None:
    """Gives the time of the next look, if any step still waits."""
    with installation.database.read() as session:
        steps = steps_waiting_for(session, duty)
    pauses = [pause for key in steps if (pause := _attend_to(installation, duty, key))]
    return utc_now() + min(pauses) if pauses else None


def _attend_to(installation: Installation, duty: Duty, key: TaskKey) -> timedelta | None:
    if duty is REGISTER:  # a worker without such steps never loads them
        from myapp.serving.in_pipelines.registering import advance
    else:
        from myapp.serving.in_pipelines.deploying import advance
    try:
        return None if advance(installation, key) else _LOOK_AGAIN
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
            fail_step(session, node, cause if cause[1:2].isupper() else cause[0].lower() + cause[1:])
    return None


class StandIn:
    """Lets a command that follows a run attend to these steps, for as long as no worker does."""

    def __init__(self, installation: Installation) -> None:
        self._installation, self._next_look = installation, time.monotonic() + _LOOK_AGAIN.total_seconds()

    def look(self) -> None:
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _LOOK_AGAIN.total_seconds()
        for duty, topic in TOPICS.items():
            if not self._installation.wake.has_listeners(topic):
                attend(self._installation, duty)
