"""The options with which a container is created."""

import os
import re
import resource
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ..faults import TaskError
from ..plan import Container, Engine

_LEAST_MEMORY = 6 * 1024 * 1024  # Docker takes no lower limit
_LONGEST_LINE = 60_000  # both read a file of variables with a buffer of 64 KiB
_VARIABLE_NAME = re.compile(r"[^\s=#*\0]+")
_HEEDED_BY_ENGINES = re.compile(
    r"(_|LD_|DYLD_|GO[A-Z]*$|XDG_|DOCKER|CONTAINER|PODMAN|BUILDAH|STORAGE_|REGISTR|OTEL_|SSL_CERT_(FILE|DIR)$).*"
    r"|PATH|HOME|TMPDIR|.*_PROXY",
    re.IGNORECASE,
)


class Variables(NamedTuple):
    """No value is in a command line, where every user of the machine could read it."""

    file: bytes
    inherited: dict[str, str]
    """Those that no such file can hold. The engine's command has them itself, and passes them on by name."""


def split_variables(variables: Mapping[str, str], engine: Engine) -> Variables:
    lines, inherited = [], {}
    for name, value in variables.items():
        if not _VARIABLE_NAME.fullmatch(name):
            raise _invalid(f"a container cannot have a variable with the name {name!r}")
        _require_text(f"{name}={value}", f"the variable {name}")
        if len(line := f"{name}={value}".encode()) <= _LONGEST_LINE and "\n" not in value and "\r" not in value:
            lines.append(line + b"\n")
        elif name in engine["environment"] or _HEEDED_BY_ENGINES.fullmatch(name):
            raise _invalid(f"the variable {name} has a line break or is very long, and the engine would heed it itself")
        else:
            inherited[name] = value
    return Variables(b"".join(lines), inherited)


def check_arguments(argv: list[str]) -> None:
    for index, text in enumerate(argv):
        _require_text(text, f"argument {index}")


def _require_text(text: str, subject: str) -> None:
    if re.search("[\0\ud800-\udfff]", text):
        raise _invalid(f"{subject} holds a NUL or is not UTF-8, so no container can be given it")


def _invalid(cause: str) -> TaskError:
    return TaskError("InvalidCommand", cause, "Rename it, or pass the value as an artifact or a mounted Secret.")


def mount_option(path: str, source: str, *, read_only: bool) -> str:
    """Its value is a row of CSV."""
    fields = ('"' + field.replace('"', '""') + '"' for field in (f"source={source}", f"target={path}"))
    return ",".join(["--mount=type=bind", *fields, *(["readonly"] if read_only else [])])


def resource_options(container: Container, engine: Engine) -> Iterator[str]:
    image, limit = container["image"], container["memory_limit"]
    if limit:
        yield from (f"--{name}={max(limit, _LEAST_MEMORY)}" for name in ("memory", "memory-swap"))
    if cpus := image["cpu_limit"]:
        yield f"--cpus={min(max(cpus, 0.01), os.cpu_count() or 1):.3f}"
    # The engines' 64 MiB are too few for a data loader.
    yield f"--shm-size={limit or os.sysconf('SC_PHYS_PAGES') * os.sysconf('SC_PAGE_SIZE') // 2}"
    if engine["kind"] == "podman":
        yield from (f"--device=nvidia.com/gpu={index}" for index in image["gpus"])
        yield from _process_limits()
    elif image["gpus"]:
        yield f'--gpus="device={",".join(map(str, image["gpus"]))}"'


def _process_limits() -> Iterator[str]:
    """Podman asks for more than it has, which fails wherever root may not raise its limits."""
    with suppress(FileNotFoundError), open("/proc/sys/kernel/pid_max") as file:
        ceilings = {"nofile": 2**20, "nproc": int(file.read())}  # to which Podman lowers its own
        for name, number in (("nofile", resource.RLIMIT_NOFILE), ("nproc", resource.RLIMIT_NPROC)):
            hard = resource.getrlimit(number)[1]
            most = ceilings[name] if hard == resource.RLIM_INFINITY else min(hard, ceilings[name])
            yield f"--ulimit={name}={most}:{most}"
