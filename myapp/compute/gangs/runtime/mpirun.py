"""Stand in front of mpirun and horovodrun, and add what no variable can tell them."""

from __future__ import annotations

import os
import subprocess
import sys

from .mpi_hosts import HOSTFILE, read_hosts
from .mpi_logs import TO_OWN_LOG
from .place import read_place
from .programs import changed_variables, own_folder, shadowed
from .starting import become

LAUNCHERS_LOG = "CUBEYARD_LAUNCHER_LOG"
"""In the launcher: what `identity_of_output` gave before the command could redirect it."""
INTERFACE, HOST = "CUBEYARD_LAUNCHER_INTERFACE", "CUBEYARD_LAUNCHER_HOST"

_VALUES_AFTER = {
    **dict.fromkeys(("l", "prepend-rank", "genvall", "genvnone", "envall", "envnone", "print-all-exitcodes"), 0),
    **dict.fromkeys(("allow-run-as-root", "tag-output", "timestamp-output", "oversubscribe", "report-bindings"), 0),
    **dict.fromkeys(("use-hwthread-cpus", "display-map", "merge-stderr-to-stdout", "v", "verbose", "q", "quiet"), 0),
    **dict.fromkeys(("n", "np", "c", "N", "ppn", "npernode", "H", "host", "hosts", "f", "hostfile", "machinefile"), 1),
    **dict.fromkeys(
        ("bind-to", "map-by", "rank-by", "wdir", "wd", "x", "genvlist", "envlist", "iface", "localhost"), 1
    ),
    **dict.fromkeys(("display", "output", "output-filename", "timeout", "stdin", "prepend-pattern", "tune"), 1),
    **dict.fromkeys(("mca", "gmca", "prtemca", "pmixmca", "omca", "genv", "env"), 2),
}
_TAGGING = ("-l", "--tag-output")  # horovodrun gives these, and a tag would hide rank 0's `::metrics::` lines
_HYDRAS_ON_VARIABLES = {"genvall", "genvnone", "genvlist", "envall", "envnone", "envlist"}


def identity_of_output() -> str:
    status = os.fstat(1)
    return f"{status.st_dev}:{status.st_ino}"


def mpirun(name: str, arguments: list[str]) -> int:
    if not (real := shadowed(name)):
        print(f"{name} is not installed. Use an image that has MPICH or Open MPI.", file=sys.stderr)
        return 127
    options = _options_in(arguments)
    if not arguments or arguments[0].lstrip("-") in ("version", "V", "help", "h", "info"):
        become([real, *arguments])
    if identity_of_output() == os.environ.get(LAUNCHERS_LOG):
        arguments = _logging_in_workers(arguments)
    changed = sorted(name for name in changed_variables() if name.isidentifier())
    if _is_open_mpi(real):
        passed = [word for name in changed for word in ("-x", name)]
        become([real, *passed, *_without_unchanged(arguments, changed)])
    added = [] if options & {"localhost", "iface"} else ["-localhost", os.environ[HOST]]
    if not options & _HYDRAS_ON_VARIABLES:
        added += ["-genvlist", ",".join(changed)] if changed else ["-genvnone"]
    if options & {"f", "hostfile", "machinefile", "host", "hosts", "hostlist"}:
        os.environ.pop("HYDRA_HOST_FILE", None)
    return become([real, *added, *arguments])


def _logging_in_workers(arguments: list[str]) -> list[str]:
    if not (places := _places_of_programs(arguments)):
        return arguments
    words = []
    for at, word in enumerate(arguments):
        if at in places:
            words += ["sh", "-c", TO_OWN_LOG]
        if at >= places[0] or word not in _TAGGING:
            words.append(word)
    return words


def _is_open_mpi(program: str) -> bool:
    said = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True).stdout
    return any(name in said for name in (b"Open MPI", b"OpenRTE", b"Spectrum MPI"))


def _options_in(arguments: list[str]) -> set[str]:
    """Those before the first program, as far as that can be told."""
    end = next(iter(_places_of_programs(arguments)), None)
    return {word.lstrip("-").partition("=")[0] for word in arguments[:end] if word.startswith("-")}


def _places_of_programs(arguments: list[str]) -> list[int]:
    """There are several if colons separate them. There is none after an option whose values are not known."""
    places, at = [], 0
    while at < len(arguments):
        name = arguments[at].lstrip("-")
        if not arguments[at].startswith("-"):
            places.append(at)
            at = [*arguments, ":"].index(":", at) + 1
        elif "=" in name:
            at += 1
        elif name in ("genv", "env") and "=" in "".join(arguments[at + 1 : at + 2]):
            at += 2
        elif name in _VALUES_AFTER:
            at += 1 + _VALUES_AFTER[name]
        else:
            break
    return places


def _without_unchanged(arguments: list[str], changed: list[str]) -> list[str]:
    """horovodrun passes every variable on, and the launcher's would replace a worker's own."""
    end = next(iter(_places_of_programs(arguments)), 0)
    own = set(os.environ).difference(changed)
    dropped = {
        at + step for at in range(end - 1) if arguments[at] == "-x" and arguments[at + 1] in own for step in (0, 1)
    }
    return [word for at, word in enumerate(arguments) if at not in dropped]


def horovodrun(name: str, arguments: list[str]) -> int:
    """Of an option that is given twice, horovodrun takes the last."""
    if not (real := shadowed(name)):
        print(f"{name} is not installed. Use an image that has Horovod.", file=sys.stderr)
        return 127
    plain = [not word.startswith("-") for word in arguments]  # two such in a row are past horovodrun's own options
    end = next((at for at in range(len(plain)) if plain[at] and (at == 0 or plain[at - 1])), None)
    given = {word.partition("=")[0] for word in arguments[:end]}
    added = ["-np", str(len(read_hosts(own_folder())) * read_place().processes)]
    if not given & {"-H", "--hosts", "-hostfile", "--hostfile", "--host-discovery-script"}:
        added += ["--hostfile", str(own_folder() / HOSTFILE)]
    if os.environ.get(INTERFACE) and not given & {"--network-interface", "--network-interfaces"}:
        added += ["--network-interface", os.environ[INTERFACE]]  # it would start a server in each worker to find one
    return become([real, *added, *arguments])
