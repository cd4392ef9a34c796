"""A member's place in its gang, as its variables tell it."""

from __future__ import annotations

import json
import os
import socket
import sys
import time
from typing import NamedTuple

RANK = "CUBEYARD_RANK"
WORLD_SIZE = "CUBEYARD_WORLD_SIZE"
ROLE = "CUBEYARD_ROLE"
ROLE_INDEX = "CUBEYARD_ROLE_INDEX"
MEMBERS = "CUBEYARD_MEMBERS"
"""JSON: for each role, in the order of the ranks, the `host:port` of each member."""
BIND_ADDRESS = "CUBEYARD_BIND_ADDRESS"
"""Where a member listens: loopback on the local backend, and every address in a pod."""
TOKEN = "CUBEYARD_GANG_TOKEN"
"""Known only to the members of one attempt."""
PACKAGES = "CUBEYARD_GANG_PACKAGES"
"""From the template, in JSON: what pip installs before the framework is set up."""
ARGUMENTS = "CUBEYARD_GANG_ARGUMENTS"
"""From the template, in JSON: further words for its command, since a shell cannot read a list."""
PROCESSES = "CUBEYARD_PROCESSES_PER_WORKER"
"""From the template. Without it there is one for each GPU, or one."""
RESOURCES = "CUBEYARD_GANG_RESOURCES"
"""JSON: for each role, the `cpu`, the `memory` in bytes and the `gpu` of each member, where they are declared."""
_MEETING_SECONDS = 1800  # another member may first have to pull a large image and install its packages


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class Place(NamedTuple):
    rank: int
    role: str
    index_in_role: int
    members: dict[str, list[Address]]
    bind_address: str
    token: str
    processes: int

    @property
    def own(self) -> Address:
        return self.members[self.role][self.index_in_role]

    @property
    def everyone(self) -> list[Address]:
        """By rank."""
        return [address for addresses in self.members.values() for address in addresses]

    @property
    def is_one_machine(self) -> bool:
        return self.bind_address == "127.0.0.1"


def read_place() -> Place:
    variables = os.environ
    members = {
        role: [Address(host, int(port)) for host, _, port in (each.rpartition(":") for each in addresses)]
        for role, addresses in json.loads(variables[MEMBERS]).items()
    }
    gpus = json.loads(variables[RESOURCES]).get("worker", {}).get("gpu", 0)
    processes = variables.get(PROCESSES, "").strip() or str(max(1, gpus))
    if not processes.isdecimal() or int(processes) < 1:
        sys.exit(f"{PROCESSES} must be a whole number above 0, but is {processes!r}.")
    rank, index = int(variables[RANK]), int(variables[ROLE_INDEX])
    return Place(rank, variables[ROLE], index, members, variables[BIND_ADDRESS], variables[TOKEN], int(processes))


def wait_for(address: Address, *, listening: bool = True) -> None:
    """A pod's name resolves only some time after it has started, and several frameworks try just once."""
    began, is_told = time.monotonic(), False
    while True:
        try:
            if listening:
                socket.create_connection(address, timeout=5).close()
            else:
                socket.getaddrinfo(address.host, address.port)
            return
        except OSError as error:
            waited = time.monotonic() - began
            if waited > _MEETING_SECONDS:
                sys.exit(f"The member at {address} could not be reached in {_MEETING_SECONDS} s: {error}")
            if waited > 10 and not is_told:
                print(f"Waiting for the member at {address}.", file=sys.stderr, flush=True)
                is_told = True
            time.sleep(min(1.0, 0.02 + waited / 10))
