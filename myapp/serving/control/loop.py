"""The leader's thread for services. It loads the rest only when there is one."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from sqlalchemy import column, select, table

from myapp.database import utc_now
from myapp.home import Installation
from myapp.serving.topics import CONTROL
from myapp.workloads.leading.turns import Turns

if TYPE_CHECKING:
    from myapp.serving.control.controller import Controller

_ANY_SERVICE = select(table("service", column("id"))).limit(1)  # by name, so that no model is loaded for it


def keeping_services(installation: Installation) -> AbstractContextManager[None]:
    """Until the block ends, after which their replicas go on unattended. The installation must be a leader's."""
    return _Loop(installation).running()


class _Loop(Turns):
    def __init__(self, installation: Installation) -> None:
        super().__init__(installation, "services", CONTROL)
        self._controller: Controller | None = None

    def take_turn(self, woken_by: Collection[str], *, is_thorough: bool) -> None:
        if controller := self._controller or self._load():
            controller.take_turn(utc_now())

    def close(self) -> None:
        if self._controller:
            self._controller.close()

    def _load(self) -> "Controller | None":
        with self._installation.database.read() as session:
            if session.scalar(_ANY_SERVICE) is None:
                return None
        from myapp.serving.control.controller import Controller

        self._controller = Controller(self._installation)
        return self._controller
