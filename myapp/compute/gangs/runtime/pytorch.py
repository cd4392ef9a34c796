"""The variables of `torch.distributed` and of torchrun, so that a script works with torchrun and without."""

from __future__ import annotations

import os

from .place import Place, wait_for
from .starting import become


def launch(place: Place, command: list[str]) -> None:
    first, size = place.everyone[0], len(place.everyone)
    wait_for(first, listening=False)
    meeting = {"MASTER_ADDR": first.host, "MASTER_PORT": first.port}
    of_torchrun = {**meeting, "NNODES": size, "NODE_RANK": place.rank, "NPROC_PER_NODE": place.processes}
    variables = {
        **meeting,
        **{"RANK": place.rank, "NODE_RANK": place.rank, "WORLD_SIZE": size, "LOCAL_RANK": 0},
        **{f"PET_{name}": value for name, value in of_torchrun.items()},
    }
    os.environ.update({name: str(value) for name, value in variables.items()})
    if place.is_one_machine and os.path.exists("/sys/class/net/lo"):
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")  # Gloo would look up HOSTNAME, or listen to the network
    become(command)
