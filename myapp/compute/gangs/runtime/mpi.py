"""The launcher runs the command, whose mpirun or horovodrun reaches the workers' agents as if by ssh."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import socket
import struct
import sys
from pathlib import Path

from .agent import meet, serve_commands
from .daemons import numeric
from .mpi_hosts import HOSTFILE, HYDRAS_HOSTFILE, write_hosts
from .mpi_logs import ranks_logged
from .mpirun import HOST, INTERFACE, LAUNCHERS_LOG, horovodrun, identity_of_output, mpirun
from .place import Place
from .programs import install, new_folder
from .ssh import ssh
from .starting import become

_SIOCGIFADDR = 0x8915


def launch(place: Place, command: list[str]) -> None:
    launchers = {"mpirun": mpirun, "mpiexec": mpirun, "horovodrun": horovodrun}
    if not any(map(shutil.which, launchers)):
        sys.exit("There is no mpirun, mpiexec or horovodrun on PATH. Use an image that has MPICH, Open MPI or Horovod.")
    folder, host = new_folder(), numeric(place.own).host
    interface = _interface_with(host)
    for name, value in _settings(place, folder, interface).items():
        os.environ.setdefault(name, value)
    if place.role == "worker":
        with ranks_logged(folder / "log"):
            serve_commands(place)
    meet(place.members["worker"], place.token)
    write_hosts(folder, place)
    for name, value in _launchers_settings(folder).items():
        os.environ.setdefault(name, value)
    os.environ.update({HOST: host, INTERFACE: interface, LAUNCHERS_LOG: identity_of_output()})
    os.environ.update(CUBEYARD_HOSTFILE=str(folder / HOSTFILE))
    install(folder, {"ssh": ssh, **launchers})
    become(command)


def _settings(place: Place, folder: Path, interface: str) -> dict[str, str]:
    """Open MPI 4 reads OMPI_MCA, and 5 also PRTE_MCA."""
    settings = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    if place.is_one_machine:
        settings["OMPI_MCA_btl_tcp_if_include"] = interface  # for the ranks. Its daemons refuse loopback.
        settings.update(UCX_NET_DEVICES=interface, FI_TCP_IFACE=interface, FI_SOCKETS_IFACE=interface)
    if place.is_one_machine and place.role == "worker":
        # They share /dev/shm, where their files would have the same names.
        settings.update({f"OMPI_MCA_btl_{name}_backing_directory": str(folder) for name in ("sm", "vader")})
    return settings


def _launchers_settings(folder: Path) -> dict[str, str]:
    agent, hosts = str(folder / "bin" / "ssh"), str(folder / HOSTFILE)
    settings = {"HYDRA_HOST_FILE": str(folder / HYDRAS_HOSTFILE), "HYDRA_LAUNCHER": "ssh", "HYDRA_LAUNCHER_EXEC": agent}
    for prefix, runtime, shell in (("OMPI_MCA", "orte", "rsh"), ("PRTE_MCA", "prte", "ssh")):
        settings[f"{prefix}_{runtime}_default_hostfile"] = hosts
        settings[f"{prefix}_plm_{shell}_agent"] = agent
        settings[f"{prefix}_plm_{shell}_no_tree_spawn"] = "1"  # only the launcher has the stand-in for ssh
        settings[f"{prefix}_{runtime}_leave_session_attached"] = "1"  # a daemon then ends with its connection
    # Members may share a machine, and each would bind its first process to the same core.
    return {**settings, "OMPI_MCA_hwloc_base_binding_policy": "none", "PRTE_MCA_hwloc_default_binding_policy": "none"}


def _interface_with(host: str) -> str:
    if sys.platform == "darwin":
        return "lo0"
    with socket.socket() as probe:
        for _, name in socket.if_nameindex():
            with contextlib.suppress(OSError):
                if fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("256s", name.encode()))[20:24] == socket.inet_aton(
                    host
                ):
                    return name
    return ""
