"""The workers as MPI's launchers know them."""

from __future__ import annotations

import ipaddress
from pathlib import Path

from .daemons import numeric
from .place import Place

HOSTFILE, HYDRAS_HOSTFILE = "hostfile", "hostfile.hydra"


def write_hosts(folder: Path, place: Place) -> None:
    """Launchers start a local host's processes themselves, so on one machine each worker gets an alias of loopback."""
    workers = place.members["worker"]
    if place.is_one_machine:
        hosts = [str(ipaddress.ip_address("127.0.8.1") + index) for index in range(len(workers))]
    else:
        hosts = [numeric(worker).host for worker in workers]
    (folder / HOSTFILE).write_text("".join(f"{host} slots={place.processes}\n" for host in hosts))
    (folder / HYDRAS_HOSTFILE).write_text("".join(f"{host}:{place.processes}\n" for host in hosts))


def read_hosts(folder: Path) -> list[str]:
    """In the order of the workers."""
    return [line.split()[0] for line in (folder / HOSTFILE).read_text().splitlines()]
