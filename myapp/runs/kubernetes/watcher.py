"""A thread for one cluster, so that one that is slow or out of reach delays no other."""

import logging
import threading
from contextlib import closing, suppress

from sqlalchemy.exc import OperationalError

from myapp.clusters.connecting import connect_or_refuse
from myapp.clusters.models import Cluster
from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.runs.driving.ownership import RunFaultError, drop
from myapp.runs.kubernetes.following import Following
from myapp.runs.kubernetes.inbox import Inbox

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 2
_FAREWELL_SECONDS = 3


class ClusterWatcher:
    def __init__(self, installation: Installation, cluster: Cluster, driver: str) -> None:
        self.cluster = cluster
        self._installation, self._driver = installation, driver
        self._inbox = Inbox()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name=f"cluster-{cluster.id}", daemon=True)
        self._thread.start()

    def poke(self) -> None:
        self._inbox.poke()

    def stop(self) -> None:
        """Its runs go on in the cluster."""
        self._stopping.set()
        self._inbox.close()

    def join(self) -> None:
        self._thread.join(_FAREWELL_SECONDS)

    def _work(self) -> None:
        with suppress(DeposedError):
            while not self._stopping.is_set():
                try:
                    self._follow()
                except DeposedError:
                    raise
                except OperationalError as error:
                    log.error("Cluster %s waits for the database: %s", self.cluster.name, error.orig)
                    self._stopping.wait(_PAUSE_SECONDS)
                except Exception:  # what was not stored is found again in the next lists
                    log.exception("Following cluster %s starts over", self.cluster.name)
                    self._stopping.wait(_PAUSE_SECONDS)
                self._inbox = Inbox()

    def _follow(self) -> None:
        installation = self._installation
        with closing(connect_or_refuse(self.cluster, installation.cipher)) as api:
            try:
                Following(installation, api, self.cluster, self._driver, self._inbox).run()
            except RunFaultError as fault:
                drop(installation.database, fault, lambda *_: None)  # its Workflow is then removed as a stray
