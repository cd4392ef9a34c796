"""The container engine, as tasks are to use it."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.runner.plan import Engine, EngineKind

_OWN_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "LD_LIBRARY_PATH", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK"),
    *(
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "NO_PROXY",
        "http_proxy",
        "https_proxy",
        "no_proxy",
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
    ),
    *("REGISTRY_AUTH_FILE", "STORAGE_DRIVER", "STORAGE_OPTS"),
)
_OWN_PREFIXES = ("XDG_", "CONTAINER_", "CONTAINERS_", "DOCKER_", "PODMAN_")
_SYSTEM_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
_SOCKETS = ("/run/docker.sock", "/var/run/docker.sock", "/run/docker", "/run/podman", "/run/containerd", "/run/crio")


def find_engine(kind: EngineKind, visible: Sequence[Path] = ()) -> Engine:
    if not (program := shutil.which(kind)):
        raise TaskError(
            "EngineNotFound",
            f"this machine is set to run tasks in their images, but `{kind}` is not on Cubeyard's PATH",
            f"Ask an admin to install {kind.title()}, or to unset CUBEYARD_LOCAL_CONTAINERS.",
        )
    return engine_at(kind, os.path.abspath(program), visible)


def engine_at(kind: EngineKind, program: str, visible: Sequence[Path] = ()) -> Engine:
    variables = {
        name: value for name, value in os.environ.items() if name in _OWN_VARIABLES or name.startswith(_OWN_PREFIXES)
    }
    folders = [*variables.get("PATH", "").split(":"), *_SYSTEM_PATH]
    variables["PATH"] = ":".join(dict.fromkeys(filter(os.path.isabs, folders)))
    shown = [os.path.abspath(path) for path in visible if os.path.exists(path)]
    return Engine(kind=kind, program=program, environment=variables, sockets=_sockets(), visible=shown)


def _sockets() -> list[str]:
    """Where an engine may listen, now or later."""
    runtime, home = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.geteuid()}", os.path.expanduser("~")
    addresses = (os.environ.get(name, "") for name in ("DOCKER_HOST", "CONTAINER_HOST"))
    return [
        *_SOCKETS,
        *(f"{runtime}/podman", f"{runtime}/docker.sock", f"{home}/.docker"),
        *(address.removeprefix("unix://") for address in addresses if address.startswith("unix://")),
    ]
