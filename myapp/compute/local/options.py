"""How a local backend is set up."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from myapp.compute.tasks import Login


@dataclass(frozen=True)
class LocalOptions:
    scratch: Path
    """Holds a folder for each task. Several backends may share it."""
    volumes: Path
    """Holds a folder for each claim."""
    workspaces: Path | None = None
    """Holds the workspaces, of which a task sees only its own. Without it, each task gets empty ones."""
    packages: Path | None = None
    """Holds a cache of installed packages for each project. Without it, no task can use what another installed."""
    hidden: Sequence[Path] = ()
    """What tasks must not see, besides those four."""
    visible: Sequence[Path] = ()
    """Host folders that tasks may read, besides the system's, the interpreter's and those on PATH."""
    isolation: Literal["auto", "namespaces", "rewrite"] = "auto"
    passed_environment: Sequence[str] = ()
    """Variables of this process that tasks get, besides the built-in list."""
    python: Path | None = None
    """The tasks' interpreter, if it is not this process's."""
    containers: Literal["off", "podman", "docker"] = "off"
    """The engine that runs new tasks in their images."""
    mounted: Sequence[Path] = ()
    """Host folders that tasks in images may read."""
    logins: Callable[[int], Mapping[str, Login]] | None = None
    """Gives a project's, by the registry's host. It is called in a thread."""
    max_starting: int = 2 * (os.cpu_count() or 1)
    """How many tasks may be on their way to a first process. Running ones do not count."""


@dataclass(frozen=True)
class Isolation:
    way: Literal["namespaces", "rewrite", "unavailable"]
    """`unavailable` means that every task will end in Error."""
    reason: str
