"""One task that is a gang. Each container of its plan is a member."""

import shutil
from collections.abc import Callable

from .. import journal
from ..contained.execution import ContainedExecution
from ..execution import Execution
from ..faults import stopped_before_start
from ..files import is_real_folder
from ..group import Group
from ..isolation import RootMaker
from ..member import Member
from ..plan import PORT_MARK, Plan
from .group import GangGroup
from .merging import GangCapture
from .ports import reserved_ports


class GangExecution(Execution):
    def __init__(self, plan: Plan, maker: RootMaker, wakeup: int, note: Callable[[journal.Record], None]) -> None:
        super().__init__(plan, maker, wakeup, note)
        names = [container["name"] for container in plan["containers"]]
        self._capture = self._gang_capture = GangCapture(plan["masked"], plan["folder"], names)

    def _execute(self) -> None:
        with reserved_ports(len(self._plan["containers"])) as ports:
            _fill_in(self._plan, ports)
            super()._execute()

    def _group_of(self, members: list[Member]) -> Group:
        if members[0].container["role"] != "main":
            return super()._group_of(members)
        return GangGroup(self._plan, members, self._gang_capture, self._meter, self._wakeup, self._note)

    def _share_out(self, inputs: dict[str, str]) -> dict[str, dict[str, str]]:
        """Each gets a copy, as it would in a pod of its own, since it may change its inputs."""
        shares = super()._share_out(inputs)
        for name in (container["name"] for container in self._plan["containers"][1:]):
            shares[name] = {path: _copy(staged, f"{staged}.{name}") for path, staged in inputs.items()}
            if journal.stop_requested(self._plan["folder"]):
                raise stopped_before_start()
        return shares


class ContainedGangExecution(GangExecution, ContainedExecution):
    pass


def _fill_in(plan: Plan, ports: list[int]) -> None:
    marked = addresses = plan["gang"]["addresses"]
    for port in ports:
        addresses = addresses.replace(PORT_MARK, str(port), 1)
    for container in plan["containers"]:
        container["argv"] = [word.replace(marked, addresses) for word in container["argv"]]
        for variables in (container["env"], container["fixed_env"]):
            variables.update({name: text.replace(marked, addresses) for name, text in variables.items()})


def _copy(source: str, target: str) -> str:
    if is_real_folder(source):
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
    return target
