"""The loop that moves one study on, and what it does when something fails."""

import logging
import time
from contextlib import closing

from sqlalchemy.exc import OperationalError

from myapp.database import utc_now
from myapp.errors import OutdatedError
from myapp.home import Installation
from myapp.storage import StorageUnavailableError
from myapp.tuning.changing import finish, touch, wind_up
from myapp.tuning.conductor import Conductor
from myapp.tuning.endings import Ending
from myapp.tuning.finding import lock_study
from myapp.tuning.topics import NEWS

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_MOST_FAULTS = 3


def conduct(installation: Installation, study_id: int) -> None:
    """Until the study needs no tuner. After any failure it drops its memory, and goes on as after a crash."""
    conductor, faults = Conductor(installation, study_id), 0
    with closing(installation.wake.listen(NEWS)) as news:
        while True:
            try:
                if (seconds := conductor.turn()) is None:
                    return
                faults = 0 if seconds else faults
                news.wait(seconds)
                continue
            except OutdatedError:
                pass
            except (OperationalError, StorageUnavailableError) as error:
                log.warning("Study %d waits for a server: %s", study_id, getattr(error, "orig", error))
                time.sleep(_RETRY_SECONDS)
            except Exception as error:
                log.exception("The tuner failed on study %d", study_id)
                if (faults := faults + 1) == _MOST_FAULTS:
                    _give_up(installation, study_id, error)
                    return
            conductor = Conductor(installation, study_id)


def _give_up(installation: Installation, study_id: int, error: Exception) -> None:
    cause = f"Cubeyard could not go on with the study: {type(error).__name__}: {ascii(str(error))[1:-1][:500]}"
    ending = Ending("internal_error", cause, "Resume it. If this happens again, report it with the worker's log.")
    with installation.database.write() as session:
        if study := lock_study(session, study_id):
            touch(session, study)
            study.needs_tuner = False
            if study.finished_at is None and not study.outside:
                wind_up(session, study, ending, utc_now())
                finish(session, study, utc_now())
