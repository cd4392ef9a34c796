"""The leader's thread for workloads. It loads the rest only when there is one, or a cluster."""

import time
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from myapp.clusters.finding import KUBERNETES_CLUSTERS
from myapp.compute.local.runner.files import remove_tree
from myapp.compute.local.scratch import SPARES
from myapp.home import Installation
from myapp.wake import ACCESS, DRIVERS
from myapp.workloads.leading.turns import Turns
from myapp.workloads.leading.unsettled import UNSETTLED

if TYPE_CHECKING:
    from myapp.workloads.leading.reconciler import Reconciler

_RIGHTS_SECONDS = 30


def keeping_workloads(installation: Installation) -> AbstractContextManager[None]:
    """Until the block ends, after which they go on unattended. The installation must be a leader's."""
    return _Loop(installation).running()


class _Loop(Turns):
    def __init__(self, installation: Installation) -> None:
        super().__init__(installation, "workloads", DRIVERS, ACCESS)
        self._reconciler: Reconciler | None = None
        self._has_swept = False
        self._rights_at = 0.0

    def take_turn(self, woken_by: Collection[str], *, is_thorough: bool) -> None:
        now = time.monotonic()
        if checks_rights := ACCESS in woken_by or now >= self._rights_at:
            self._rights_at = now + _RIGHTS_SECONDS
        if reconciler := self._reconciler or self._load():
            reconciler.take_turn(is_thorough=is_thorough, checks_rights=checks_rights)

    def close(self) -> None:
        if self._reconciler:
            self._reconciler.close()

    def _load(self) -> "Reconciler | None":
        with self._installation.database.read() as session:
            unsettled = {row.uid for row in session.execute(UNSETTLED)}
            has_kubernetes = session.scalar(KUBERNETES_CLUSTERS.limit(1)) is not None
        if not self._has_swept:
            self._has_swept = True
            for folder in self._installation.home.workloads.iterdir():  # left by a crash just after an end was stored
                if folder.name not in (SPARES, *unsettled):
                    remove_tree(str(folder))
        if unsettled or has_kubernetes:
            from myapp.workloads.leading.reconciler import Reconciler

            self._reconciler = Reconciler(self._installation, self.poke)
        return self._reconciler
