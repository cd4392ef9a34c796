"""The three programs, and whether this machine has them for processes of the local cluster."""

import sys
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Literal

from myapp.compute.kubernetes.manifests.names import NOTEBOOK_IMAGE
from myapp.engine.diagnosis import SetupError
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.settings import Settings

ProgramName = Literal["jupyterlab", "vscode", "tensorboard"]


@dataclass(frozen=True)
class Program:
    name: ProgramName
    """Also its kind's, and for a Python package its module's and its extra's."""
    title: str
    requirement: str | None
    """What pip is asked for, as in the extra. None if pip does not have it."""

    @property
    def advice(self) -> str:
        if self.requirement:
            return f"An admin can install it on the Notebooks page, or with `cubeyard notebook install {self.name}`."
        return (
            "Install code-server, as with `conda install -c conda-forge code-server` or `brew install code-server`. "
            "Then restart Cubeyard with it on PATH, or with its path in CUBEYARD_CODE_SERVER."
        )


PROGRAMS: dict[str, Program] = {
    each.name: each
    for each in (
        Program("jupyterlab", "JupyterLab", "jupyterlab>=4.2,<5"),
        Program("vscode", "VS Code", None),
        Program("tensorboard", "TensorBoard", "tensorboard>=2.21,<3"),
    )
}


def default_image(settings: Settings) -> str:
    return settings.notebook_image or NOTEBOOK_IMAGE


def find_program(installation: Installation, program: Program) -> str | None:
    """Its `installed_at` for the script: empty if the tasks' interpreter has it. None if it is missing."""
    if program.requirement is None:
        return str(found) if (found := installation.settings.code_server_program) else None
    PathFinder.invalidate_caches()  # pip may have been at work since
    found_spec = PathFinder.find_spec(program.name, _interpreter(installation.settings.local_python)[1])
    if found_spec and found_spec.origin:
        return ""
    return str(folder) if (folder := folder_of(installation, program)).is_dir() else None


def require_program(installation: Installation, program: Program) -> str:
    if (found := find_program(installation, program)) is None:
        raise SetupError("ProgramMissing", f"{program.title} is not installed on this machine", program.advice)
    return found


def folder_of(installation: Installation, program: Program) -> Path:
    """Compiled packages suit only one version of Python."""
    return installation.home.programs / f"{program.name}-{_interpreter(installation.settings.local_python)[0]}"


@cache
def _interpreter(python: Path | None) -> tuple[str, list[str]]:
    """Its version, and where it looks for modules."""
    if python is None:
        return f"{sys.version_info[0]}.{sys.version_info[1]}", sys.path
    from myapp.compute.local.interpreter import find_interpreter
    from myapp.compute.local.runner.faults import TaskError

    try:
        found = find_interpreter(python)
    except TaskError as error:
        raise ConflictError(f"{error.fault['cause']}. {error.fault['next_step']}") from None
    return found.version, found.search_path
