"""One turn of the leader: it plans for every service, and locks only those for which something is to be done."""

import logging
from collections import defaultdict
from copy import deepcopy
from datetime import datetime

from sqlalchemy.exc import OperationalError

from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.serving.control.deciding import decide
from myapp.serving.control.facts import Situation
from myapp.serving.control.fleets import Fleets, MakeFleet, make_fleet
from myapp.serving.control.plans import Memory
from myapp.serving.control.reading import read_situations
from myapp.serving.control.writing import carry_out, remove_deleted
from myapp.serving.revisions import lock_service

log = logging.getLogger(__name__)


class Controller:
    def __init__(self, installation: Installation, make: MakeFleet = make_fleet) -> None:
        self._database = installation.database
        self._fleets = Fleets(installation, make)
        self._memories: defaultdict[int, Memory] = defaultdict(Memory)

    def take_turn(self, now: datetime) -> None:
        self._fleets.refresh(now)
        with self._database.read() as session:
            situations = read_situations(session, now, self._fleets.troubles)
        for service_id in self._memories.keys() - situations.keys():
            del self._memories[service_id]
        for service_id, situation in situations.items():
            try:
                self._step(service_id, situation)
            except (OperationalError, DeposedError):
                raise
            except Exception:  # the others go on, and its next step starts from the database
                log.exception("The service with the id %d could not be moved on", service_id)
        self._fleets.look()
        remove_deleted(self._database)

    def close(self) -> None:
        self._fleets.close()

    def _step(self, service_id: int, glimpse: Situation) -> None:
        """What was read without the lock only tells whether to take it. A plan that is not stored leaves no memory."""
        memory = deepcopy(self._memories[service_id])
        if not decide(glimpse, memory).is_empty:
            memory = deepcopy(self._memories[service_id])
            with self._database.write() as session:
                lock_service(session, service_id)
                if found := read_situations(session, glimpse.now, self._fleets.troubles, service_id):
                    carry_out(session, decide(found[service_id], memory), glimpse.now)
        self._memories[service_id] = memory
